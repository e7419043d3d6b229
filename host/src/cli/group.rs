use super::context::{Context, Outcome};
use crate::failure::{Problem, Result};
use crate::render;

/// Count how often the same thing was noted, once for each pull request or commit
#[derive(clap::Args)]
pub struct Args {
    /// The fields that rows must share, such as `location` or `kind` [default: signal]
    #[arg(long, value_name = "FIELD", value_delimiter = ',')]
    by: Vec<String>,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    let grouping = workspace.instance()?.group_notes(&workspace.project, &args.by)?;
    render::group::print(cx.output, &grouping)?;
    Ok(Outcome::found_if(grouping.problems.iter().any(Problem::is_store_failure)))
}
