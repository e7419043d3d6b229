use std::fmt::Write;

use serde_json::json;

use super::free_text::FreeText;
use super::{Context, Outcome};
use crate::failure::Result;
use crate::render::receipt;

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

    let ids: Vec<_> = receipts.iter().map(|receipt| &receipt.id).collect();
    let body =
        json!({ "id": ids.first(), "ids": ids, "tiers": receipts.first().map(|receipt| receipt.kept().tiers()) });
    let warnings: Vec<_> = receipts.iter().flat_map(|receipt| receipt.kept().warnings()).collect();
    cx.output.report(&body, &warnings, |text| {
        receipts.iter().try_for_each(|receipt| {
            writeln!(text, "Reinstated by {}", receipt.id)?;
            receipt::write_reach(text, receipt)
        })
    })?;
    Ok(Outcome::found_if(receipts.iter().any(|receipt| receipt.kept().falls_short())))
}
