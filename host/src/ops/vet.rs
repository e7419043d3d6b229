//! Finds faults in the wording of instructions.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::discovery::instructions;
use crate::failure::{Failure, Problem, Result};
use crate::runtime::wit::vet::Scope;
use crate::runtime::workspace::Workspace;
use crate::sys::decode;

/// Returns the faults in `files`. The name `-` stands for one proposed instruction on standard input.
pub fn run(workspace: &Workspace, files: &[PathBuf]) -> Result<Vec<Problem>> {
    let mut instance = workspace.instance()?;
    let mut faults = Vec::new();
    for path in files {
        if path == "-" {
            faults.extend(instance.vet(&read_proposal()?, Scope::Proposal)?);
            continue;
        }
        let name = path.strip_prefix(workspace.root()).unwrap_or(path);
        for fault in instance.vet(&read_instructions(path)?, Scope::File)? {
            faults.push(fault.in_file(name.display()));
        }
    }
    Ok(faults)
}

fn read_proposal() -> Result<String> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map_err(Failure::io("read", "standard input".as_ref()))?;
    let text = decode::text(&bytes);
    if text.trim_ascii().is_empty() {
        let problem = Problem::new("empty-text", "there is no proposal on standard input");
        return Err(Failure::input(problem.help("pipe one in, as in `echo 'Use pnpm.' | takeback vet -`")));
    }
    Ok(text.into_owned())
}

/// Reads an instruction file, leaving out the rule that `takeback install` put there.
pub(super) fn read_instructions(path: &Path) -> Result<String> {
    let help = "name an instruction file in UTF-8, such as AGENTS.md";
    let text = decode::exact_file(path).map_err(Failure::unreadable("read", path, help))?;
    Ok(instructions::without_own_rule(&with_plain_spacing(&text)))
}

/// `text` with a line feed for each lone carriage return, and a space for each no-break space. An agent reads them so.
fn with_plain_spacing(text: &str) -> String {
    let lines: Vec<_> = text.split("\r\n").map(|line| line.replace('\r', "\n").replace('\u{A0}', " ")).collect();
    lines.join("\r\n")
}
