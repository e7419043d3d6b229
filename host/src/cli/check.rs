use super::context::{Context, Outcome};
use crate::failure::Result;
use crate::{ops, render};

/// Find damaged lines among the withdrawals and the findings, ids that have two claims, and rows that went
/// with a discarded worktree; exits 1 if there are any
#[derive(clap::Args)]
pub struct Args {
    /// First write back the rows that were lost to a `git checkout .`, or with a discarded worktree
    #[arg(long)]
    restore: bool,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    let restored = if args.restore { Some(ops::check::restore(&workspace)?) } else { None };
    let listing = ops::check::run(&workspace)?;
    render::check::print(cx.output, &listing, restored.as_deref())?;
    Ok(Outcome::found_if(!listing.problems.is_empty()))
}
