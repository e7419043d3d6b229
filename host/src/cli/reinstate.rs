use super::context::{Context, Outcome};
use super::free_text::FreeText;
use crate::failure::Result;
use crate::ops::audience::Audience;
use crate::render;

/// Take back a withdrawal that was wrong, so that its claim stands again
#[derive(clap::Args)]
pub struct Args {
    /// The withdrawal's id, or the start of it
    id: String,
    /// Why the withdrawal was wrong
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = FreeText)]
    because: String,
    /// Which claim is meant, when two share the id
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = FreeText)]
    claim: Option<String>,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    let receipts =
        workspace.instance()?.reinstate(&workspace.project, &args.id, args.claim.as_deref(), &args.because)?;
    let audiences: Vec<_> = receipts.iter().map(|receipt| Audience::of(&workspace, receipt)).collect();
    render::withdraw::print_reinstated(cx.output, &receipts, &audiences)?;
    Ok(Outcome::found_if(receipts.iter().any(|receipt| receipt.written().is_incomplete())))
}
