//! The output of `check`.

use std::fmt::Write;

use serde_json::json;

use super::output::Output;
use crate::failure::Result;
use crate::ops::plural::count;
use crate::runtime::wit::ledger::Listing;

/// `restored` has the ids of the rows that were written back. It is `None` without `--restore`.
pub fn print(output: Output, listing: &Listing, restored: Option<&[String]>) -> Result<()> {
    let rows = listing.withdrawals.len();
    let body = json!({ "rows": rows, "restored": restored.unwrap_or_default() });
    let when_sound = format!("The ledger is sound: {}.", count(rows, "row"));
    output.report_faults(&body, &listing.problems, &when_sound, |text| match restored {
        Some(ids) => writeln!(text, "Restored {}.", count(ids.len(), "row")),
        None => Ok(()),
    })
}
