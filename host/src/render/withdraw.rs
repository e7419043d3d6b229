//! The output of `withdraw` and `reinstate`: the new row's id, and whom the row reaches.

use std::fmt::{self, Write};

use serde_json::json;

use super::audience;
use super::output::Output;
use super::scan::copies_json;
use super::text::one_line;
use crate::failure::Result;
use crate::ops::audience::Audience;
use crate::ops::plural::count;
use crate::ops::scan::ClaimCopy;
use crate::ops::withdraw::Withdrawn;
use crate::runtime::wit::ledger::Receipt;

const COPIES_SHOWN: usize = 20;

/// How the command was given, as far as that changes the receipt.
pub struct Shown<'a> {
    pub claim: &'a str,
    /// Whether the claim was an argument. One that was read from elsewhere is repeated, for its author to check.
    pub was_typed: bool,
    pub dry_run: bool,
}

pub fn print(output: Output, withdrawn: &Withdrawn, audience: &Audience, shown: &Shown<'_>) -> Result<()> {
    let Withdrawn { receipt, copies, warnings } = withdrawn;
    let body = json!({
        "id": receipt.id,
        "tiers": receipt.written().tier_names(),
        "queued": receipt.queued,
        "copies": copies_json(copies),
        "claim": shown.claim,
        "audience": audience::json(audience),
        "dry_run": shown.dry_run,
    });
    output.report(&body, warnings, |text| {
        if shown.dry_run {
            writeln!(text, "This is a dry run: nothing was written. The receipt would be:")?;
        } else {
            writeln!(text, "Withdrawn as {}", receipt.id)?;
        }
        if shown.dry_run || !shown.was_typed {
            writeln!(text, "  claim:    {}", one_line(shown.claim))?;
        }
        audience::write(text, audience, receipt)?;
        write_copies(text, copies)
    })
}

/// `audiences` has one item for each of `receipts`.
pub fn print_reinstated(output: Output, receipts: &[Receipt], audiences: &[Audience]) -> Result<()> {
    let ids: Vec<_> = receipts.iter().map(|receipt| &receipt.id).collect();
    let tiers = receipts.first().map(|receipt| receipt.written().tier_names());
    let warnings: Vec<_> = receipts.iter().flat_map(|receipt| receipt.written().warnings()).collect();
    let body =
        json!({ "id": ids.first(), "ids": ids, "tiers": tiers, "audience": audiences.first().map(audience::json) });
    output.report(&body, &warnings, |text| {
        for (receipt, audience) in receipts.iter().zip(audiences) {
            writeln!(text, "Reinstated by {}", receipt.id)?;
            audience::write(text, audience, receipt)?;
        }
        Ok(())
    })
}

fn write_copies(text: &mut String, copies: &[ClaimCopy]) -> fmt::Result {
    if !copies.is_empty() {
        writeln!(text, "The claim still stands in {}, where it needs correcting:", count(copies.len(), "place"))?;
    }
    for ClaimCopy { file, copy } in copies.iter().take(COPIES_SHOWN) {
        writeln!(text, "  {}:{}", one_line(file), copy.start.line)?;
    }
    if copies.len() > COPIES_SHOWN {
        writeln!(text, "  and {} more, which `takeback scan` lists", copies.len() - COPIES_SHOWN)?;
    }
    Ok(())
}
