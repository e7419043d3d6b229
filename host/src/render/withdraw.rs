//! The output of `withdraw` and `reinstate`: the new row's id, and whom the row reaches.

use std::fmt::{self, Write};

use serde_json::json;

use super::output::Output;
use super::scan::copies_json;
use super::text::one_line;
use crate::failure::Result;
use crate::ops::plural::count;
use crate::ops::scan::ClaimCopy;
use crate::ops::withdraw::Withdrawn;
use crate::runtime::wit::ledger::{Receipt, Scope};
use crate::runtime::wit::store::Tier;

const COPIES_SHOWN: usize = 20;

pub fn print(output: Output, Withdrawn { receipt, copies, warnings }: &Withdrawn) -> Result<()> {
    let tiers = receipt.written().tier_names();
    let body = json!({ "id": receipt.id, "tiers": tiers, "queued": receipt.queued, "copies": copies_json(copies) });
    output.report(&body, warnings, |text| {
        writeln!(text, "Withdrawn as {}", receipt.id)?;
        write_reach(text, receipt)?;
        write_copies(text, copies)
    })
}

pub fn print_reinstated(output: Output, receipts: &[Receipt]) -> Result<()> {
    let ids: Vec<_> = receipts.iter().map(|receipt| &receipt.id).collect();
    let tiers = receipts.first().map(|receipt| receipt.written().tier_names());
    let warnings: Vec<_> = receipts.iter().flat_map(|receipt| receipt.written().warnings()).collect();
    output.report(&json!({ "id": ids.first(), "ids": ids, "tiers": tiers }), &warnings, |text| {
        for receipt in receipts {
            writeln!(text, "Reinstated by {}", receipt.id)?;
            write_reach(text, receipt)?;
        }
        Ok(())
    })
}

fn write_reach(text: &mut String, receipt: &Receipt) -> fmt::Result {
    if receipt.tiers.contains(&Tier::Machine) {
        let everywhere = matches!(receipt.scope, Scope::Everywhere | Scope::LocalEverywhere);
        let projects = if everywhere { "every project" } else { "this project" };
        writeln!(text, "  reaches running sessions of {projects} on this machine, at their next tool result")?;
    } else {
        writeln!(text, "  reaches running sessions in this worktree only, so far")?;
    }
    if receipt.tiers.contains(&Tier::Repository) {
        writeln!(text, "  reaches every future reader, once .lisa/ is committed")?;
    }
    Ok(())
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
