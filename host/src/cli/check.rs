use super::context::{Context, Outcome};
use crate::failure::Result;
use crate::{ops, render};

/// Find damaged lines among the withdrawals and the findings, and ids that have two claims; exits 1 if there are any
#[derive(clap::Args)]
pub struct Args {
    /// First write back the rows that this checkout's repository tier has lost, as by `git checkout .`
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
