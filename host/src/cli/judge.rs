use std::path::PathBuf;

use super::context::{Context, Outcome};
use crate::discovery::transcripts;
use crate::failure::Result;
use crate::render::progress::ReadingBar;
use crate::{ops, render};

/// Judge each applied change on transcripts, and keep the verdicts
///
/// The exit code is 0 whatever the verdicts, and 1 when a transcript could not be read.
#[derive(clap::Args)]
pub struct Args {
    /// Transcripts, or folders of them [default: this project's, from every client and worktree]
    #[arg(value_name = "TRANSCRIPT")]
    transcripts: Vec<PathBuf>,
    /// List every session [default: a summary, if there are more than eight]
    #[arg(long)]
    all: bool,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let (found, workspace) = transcripts::find_with_workspace(&args.transcripts, &cx.environment)?;
    let judged = ops::judge::run(&workspace, &found, &ReadingBar::new())?;
    render::judge::print(cx.output, &judged, found.sessions.len(), args.all)?;
    Ok(Outcome::found_if(judged.is_incomplete))
}
