use std::path::PathBuf;
use std::time::Duration;

use super::context::{Context, Outcome};
use crate::failure::Result;
use crate::ops::prove::{Request, Violation};
use crate::{ops, render};

/// Show that a check can fail, and say what runs it; exits 1 unless it is proven
///
/// In a scratch copy of the working tree, uncommitted changes included, the check must pass, then fail on a violation,
/// then pass again. The copy is no sandbox: the check runs with your rights.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("violation").required(true))]
pub struct Args {
    /// The command line, as a hook or CI would run it
    #[arg(long, value_name = "COMMAND", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    check: String,
    /// A patch that makes a violation, or `-` for standard input
    #[arg(long, value_name = "PATCH", group = "violation")]
    plant: Option<PathBuf>,
    /// Leave the patch unstaged, for a check that reads `git diff` without --cached
    #[arg(long, conflicts_with = "old")]
    unstaged: bool,
    /// A commit that had a violation. It is tried with the check's scripts as they are now
    #[arg(long, value_name = "REF", group = "violation")]
    old: Option<String>,
    /// A file or folder that the check needs: it is copied even if git ignores it, and --old leaves it as it is now
    #[arg(long, value_name = "PATH")]
    keep: Vec<PathBuf>,
    /// How long each run may take
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

pub fn run(args: Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace_with_git()?;
    let violation = match &args.plant {
        Some(path) => Violation::read_patch(path, args.unstaged)?,
        None => Violation::find_commit(&workspace, &args.old.unwrap_or_default())?,
    };
    let request = Request { check: args.check, violation, keep: args.keep, timeout: Duration::from_secs(args.timeout) };
    let proof = ops::prove::run(&workspace, &request)?;
    render::prove::print(cx.output, &proof)?;
    Ok(Outcome::found_if(proof.objection.is_some()))
}
