use std::path::PathBuf;

use super::context::{Context, Outcome};
use crate::discovery::instructions;
use crate::failure::Result;
use crate::{ops, render};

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
    let files = instructions::named_or_project(args.files, &cx.environment, &workspace);
    let faults = ops::vet::run(&workspace, &files)?;
    render::vet::print(cx.output, &files, &faults)?;
    Ok(Outcome::found_if(!faults.is_empty()))
}
