use super::context::{Context, Outcome};
use super::free_text::FreeText;
use crate::failure::Result;
use crate::ops::audience::Audience;
use crate::ops::suggest::Since;
use crate::render::progress::ReadingBar;
use crate::render::withdraw::Shown;
use crate::{ops, render};

/// List claims that were corrected but never withdrawn
///
/// These are statements that a commit corrected or deleted in an instruction file and that still stand elsewhere, and
/// messages in which an agent took back a claim. Nothing is withdrawn without `--accept`.
#[derive(clap::Args)]
pub struct Args {
    /// Only what happened after this commit
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Withdraw the statement with this number
    #[arg(long, value_name = "N", requires = "because")]
    pub accept: Option<u32>,
    /// What disproved it
    #[arg(long, value_name = "TEXT", requires = "accept", allow_hyphen_values = true, value_parser = FreeText)]
    because: Option<String>,
}

pub fn run(args: Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace_with_git()?;
    let since = args.since.as_deref().map(|revision| Since::of(&workspace, revision)).transpose()?;
    if let Some((number, because)) = args.accept.zip(args.because) {
        let draft = ops::suggest::draft(&workspace, since.as_ref(), number, because)?;
        let withdrawn = ops::withdraw::run(&cx.environment, &workspace, &draft)?;
        let audience = Audience::of(&workspace, &withdrawn.receipt);
        let shown = Shown { claim: &draft.claim, was_typed: false, dry_run: false };
        render::withdraw::print(cx.output, &withdrawn, &audience, &shown)?;
        return Ok(Outcome::found_if(withdrawn.receipt.written().is_incomplete()));
    }
    let suggested = ops::suggest::run(&workspace, since.as_ref(), &ReadingBar::new())?;
    render::suggest::print(cx.output, &suggested, args.since.as_deref())?;
    Ok(Outcome::Done)
}
