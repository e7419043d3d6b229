use std::path::PathBuf;

use super::context::{Context, Outcome};
use crate::failure::Result;
use crate::{ops, render};

/// Show what the judge sees in transcripts: commands, reads, edits, other tools and messages
#[derive(clap::Args)]
pub struct Args {
    /// Files, folders or an opencode.db [default: this project's sessions, from every client]
    #[arg(value_name = "TRANSCRIPT")]
    transcripts: Vec<PathBuf>,
    /// Only the events that match, as in 'run:git push'; repeat it for any of several
    #[arg(long = "match", value_name = "PATTERN")]
    patterns: Vec<String>,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let listed = ops::events::run(&cx.environment, &cx.workspace()?, &args.transcripts, &args.patterns)?;
    render::events::print(cx.output, &listed)?;
    Ok(Outcome::found_if(listed.is_incomplete))
}
