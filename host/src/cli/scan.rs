use std::path::PathBuf;

use super::context::{Context, Outcome};
use crate::failure::Result;
use crate::ops::scan::{Scan, files};
use crate::render;

/// Find where withdrawn claims still stand; exits 1 if any does, and never edits
///
/// A copy is found however it is wrapped, cased or marked up, and a close rewording is shown as
/// "possibly" one, which does not change the exit code. A line that names the withdrawal's id, is
/// marked as withdrawn or says the opposite is no copy.
#[derive(clap::Args)]
pub struct Args {
    /// Files or folders, or `-` for a draft on standard input [default: the project's files that git
    /// does not ignore, and every client's instruction and memory files]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let workspace = if args.paths.is_empty() { cx.workspace_with_git()? } else { cx.workspace()? };
    let targets = match args.paths.as_slice() {
        [] => files::of_project(&cx.environment, &workspace)?,
        paths => files::of_arguments(&cx.environment, paths)?,
    };
    let scanned = Scan { workspace: &workspace, ids: &[], deadline: None }.run_with_near(&targets)?;
    render::scan::print(cx.output, &scanned)?;
    Ok(Outcome::found_if(!scanned.copies.is_empty() || scanned.has_gaps()))
}
