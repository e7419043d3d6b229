use std::path::PathBuf;

use super::context::{Context, Outcome};
use crate::discovery::transcripts;
use crate::failure::Result;
use crate::render::progress::ReadingBar;
use crate::{ops, render};

/// Find the mistakes in a session, each with one change to make; edits nothing
///
/// It also judges the applied changes on that session. The exit code is 0 whatever it finds, and 1 when a transcript
/// could not be read.
#[derive(clap::Args)]
pub struct Args {
    /// Transcripts, or folders of them [default: the current session, or else this project's newest]
    #[arg(value_name = "TRANSCRIPT")]
    transcripts: Vec<PathBuf>,
    /// Every session of this project, with the findings ranked by how many sessions have them
    #[arg(long, conflicts_with = "transcripts")]
    all: bool,
    /// Also list each later prompt beside the action before it, to look for corrections in
    #[arg(long)]
    prompts: bool,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let (mut found, workspace) = transcripts::find_with_workspace(&args.transcripts, &cx.environment)?;
    if args.transcripts.is_empty() && !args.all {
        ops::retro::keep_current_session(&mut found);
    }
    let retro = ops::retro::run(&workspace, &found, &ReadingBar::new())?;
    render::retro::print(cx.output, &retro, &found, args.prompts)?;
    Ok(Outcome::found_if(retro.judged.is_incomplete))
}
