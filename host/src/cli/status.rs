use super::context::{Context, Outcome};
use crate::failure::Result;
use crate::{ops, render};

/// Show what is in effect for each recently active session and subagent of this project
#[derive(clap::Args)]
pub struct Args {
    /// Also show whether this commit exists on the default branch and in each session's checkout, and
    /// whether it is in effect: whether the session started from a commit that contains it
    #[arg(long, value_name = "COMMIT")]
    fix: Option<String>,
    /// Also show those that have not been active for a day
    #[arg(long)]
    all: bool,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let status = ops::status::run(&cx.environment, &cx.workspace()?, args.all, args.fix.as_deref())?;
    render::status::print(cx.output, &status, args.all)?;
    Ok(Outcome::found_if(status.agents.iter().any(|agent| agent.has_unread_ledger())))
}
