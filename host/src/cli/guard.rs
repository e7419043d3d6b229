use std::path::PathBuf;

use super::context::{Context, Outcome};
use crate::failure::{Failure, Problem, Result};
use crate::ops::claim_guard;
use crate::ops::guard::Request;
use crate::render::progress::ReadingBar;
use crate::runtime::wit::registry::GuardMode;
use crate::{ops, render};

/// Enforce a change while agents work, or list the guards
///
/// The guard is first replayed on past sessions. From then on, a call that surely breaks the change is denied, and an
/// agent that stops with a --then unmet is sent back. A guard is no security boundary.
///
/// `guard withdrawals` stops an agent, once for each claim, that is about to write a withdrawn claim into a file, a
/// commit message or a comment.
#[derive(clap::Args)]
pub struct Args {
    /// The change's id, the start of it, or `withdrawals` [default: list the guards]
    change: Option<String>,
    /// Let the call run, and tell the agent
    #[arg(long, requires = "change")]
    warn: bool,
    /// Switch the guard off
    #[arg(long, requires = "change", conflicts_with_all = ["warn", "transcripts"])]
    off: bool,
    /// Replay the guard, and write nothing
    #[arg(long, requires = "change")]
    dry_run: bool,
    /// Replay it on this transcript or folder, in place of the project's own; may be repeated
    #[arg(long = "transcript", value_name = "PATH", requires = "change")]
    transcripts: Vec<PathBuf>,
}

impl Args {
    pub fn writes(&self) -> bool {
        self.change.is_some() && !self.dry_run
    }
}

pub fn run(args: Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    let Some(id) = args.change else {
        render::guard::print_list(cx.output, &ops::guard::list(&workspace)?)?;
        return Ok(Outcome::Done);
    };
    let mode = match (args.off, args.warn) {
        (true, _) => GuardMode::Off,
        (_, true) => GuardMode::Warn,
        _ => GuardMode::Deny,
    };
    if id == claim_guard::NAME {
        if !args.transcripts.is_empty() {
            let problem = Problem::new("no-replay", "the guard against withdrawn claims is not replayed");
            return Err(Failure::input(
                problem.help("leave out --transcript; `takeback status` shows repeated claims"),
            ));
        }
        let switched = claim_guard::switch(&cx.environment, &workspace, mode, args.dry_run)?;
        render::guard::print_claim_guard(cx.output, &switched)?;
        return Ok(Outcome::found_if(switched.is_incomplete()));
    }
    let request = Request { id, mode, transcripts: args.transcripts, dry_run: args.dry_run };
    let switched = ops::guard::switch(&cx.environment, &workspace, &request, &ReadingBar::new())?;
    render::guard::print_switched(cx.output, &switched)?;
    Ok(Outcome::found_if(switched.noted.is_some_and(|noted| noted.written().is_incomplete())))
}
