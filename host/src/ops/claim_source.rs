//! Reads a claim that its author did not type: from a line of a file, or from standard input.

use std::io::{self, Read};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::str::FromStr;

use crate::failure::{Failure, Problem, Result};
use crate::runtime::workspace::Workspace;
use crate::sys::decode;

/// How much of standard input is read. It is far more than the component accepts as a claim.
const INPUT_LIMIT: u64 = 1 << 20;

/// A place that is written `FILE:LINE`.
#[derive(Clone)]
pub struct FileLine {
    file: PathBuf,
    line: NonZeroU32,
}

impl FromStr for FileLine {
    type Err = &'static str;

    fn from_str(place: &str) -> Result<Self, Self::Err> {
        // The file's own name may have a colon, as `C:\notes.md` does.
        let (file, line) = place.rsplit_once(':').unwrap_or_default();
        match line.parse() {
            Ok(line) if !file.is_empty() => Ok(Self { file: file.into(), line }),
            _ => Err("give a file and one line, counted from 1, as in `CLAUDE.md:12`"),
        }
    }
}

pub fn on_line(workspace: &Workspace, FileLine { file, line }: &FileLine) -> Result<String> {
    // `scan` and notices name a file from the project's root, wherever the agent works.
    let path = if file.exists() { file.clone() } else { workspace.root().join(file) };
    let help = "name a file from the current folder, or from the project's root";
    let text = decode::file(&path).map_err(Failure::unreadable("read", file, help))?;
    workspace.instance()?.statement_at(&text, line.get()).and_then(legible).map_err(|mut failure| {
        (failure.problem.file, failure.problem.line) = (Some(file.display().to_string()), Some(line.get()));
        failure
    })
}

pub fn on_standard_input() -> Result<String> {
    let mut bytes = Vec::new();
    io::stdin().take(INPUT_LIMIT).read_to_end(&mut bytes).map_err(Failure::io("read", "standard input".as_ref()))?;
    legible(decode::text(&bytes).replace("\r\n", "\n"))
}

/// Refuses a claim that was damaged in decoding. It would be published in words that its author never wrote.
fn legible(claim: String) -> Result<String> {
    if claim.contains([char::REPLACEMENT_CHARACTER, '\0']) {
        let problem = Problem::new("not-text", "the claim is neither UTF-8, nor UTF-16 with a byte-order mark");
        return Err(Failure::input(problem.help("save it as UTF-8, or give the claim as an argument")));
    }
    Ok(claim)
}
