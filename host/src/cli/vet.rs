use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{Context, Outcome};
use crate::discovery::instructions;
use crate::failure::{Failure, Problem, Result};
use crate::render::output::count;
use crate::runtime::wit::vet::Scope;

/// Find wording that makes an instruction useless or costly; exits 1 if there is any
///
/// It finds a list of observed failures that does not say how to recognise another (list-without-recogniser), or that
/// blames the reader for any other (list-blames-unlisted); a fact about one session (session-only); and, in a proposal,
/// a second instruction on another subject (bundled).
///
/// This is a heuristic over English, and prefers a miss to a false alarm. To pass over a section of a file, put
/// <!-- vet-ignore --> in it.
#[derive(clap::Args)]
pub struct Args {
    /// Instruction files, or `-` for one proposal on standard input [default: this project's instruction files]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub fn run(args: Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    let mut instance = workspace.instance()?;
    let files = instructions::named_or_project(args.files, &cx.environment, &workspace);
    let mut problems = Vec::new();
    for path in &files {
        let (text, scope) = if path == "-" { (proposal()?, Scope::Proposal) } else { (read(path)?, Scope::File) };
        let found = instance.vet(&text, scope)?;
        let file = (scope == Scope::File).then(|| path.strip_prefix(workspace.root()).unwrap_or(path).display());
        problems.extend(found.into_iter().map(|it| Problem { file: file.as_ref().map(ToString::to_string), ..it }));
    }
    let summary = match &files[..] {
        [] => "This project has no instruction file.".to_owned(),
        [only] if only == "-" => "No fault found in the proposal.".to_owned(),
        _ => format!("No fault found in {}.", count(files.len(), "file")),
    };
    cx.output.findings(&(), &problems, &summary)?;
    Ok(Outcome::found_if(!problems.is_empty()))
}

fn proposal() -> Result<String> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map_err(Failure::io("read", "standard input".as_ref()))?;
    if bytes.trim_ascii().is_empty() {
        let problem = Problem::new("empty-text", "there is no proposal on standard input");
        return Err(Failure::input(problem.help("pipe one in, as in `echo 'Use pnpm.' | takeback vet -`")));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// An instruction file's text, without the rule that takeback installed.
pub fn read(path: &Path) -> Result<String> {
    let bytes =
        fs::read(path).map_err(Failure::unreadable("read", path, "name an instruction file, such as AGENTS.md"))?;
    Ok(instructions::without_own_rule(&String::from_utf8_lossy(&bytes)))
}
