use super::context::{Context, Outcome};
use crate::failure::{Problem, Result};
use crate::render;

/// Show the withdrawals in force, newest first
#[derive(clap::Args)]
pub struct Args {
    /// Also show withdrawals that were reinstated, and the rows that reinstated them
    #[arg(long)]
    all: bool,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    let listing = workspace.instance()?.list_authored(&workspace.project, args.all)?;
    render::list::print(cx.output, &listing)?;
    Ok(Outcome::found_if(listing.problems.iter().any(Problem::is_store_failure)))
}
