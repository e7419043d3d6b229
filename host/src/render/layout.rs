//! The output of `layout`.

use std::fmt::Write;

use serde_json::json;

use super::output::Output;
use crate::failure::Result;
use crate::ops::plural::count;
use crate::runtime::wit::upkeep::Layout;

/// `folded` is the number of row files that were folded back. It is `None` if the layout was only asked for.
pub fn print(output: Output, layout: Layout, folded: Option<u32>) -> Result<()> {
    let (name, place) = match layout {
        Layout::Lines => ("lines", "is a line of .lisa/WITHDRAWN.jsonl or .lisa/FINDINGS.jsonl"),
        Layout::Files => ("files", "gets a file of its own in .lisa/withdrawn/ or .lisa/findings/"),
    };
    output.report(&json!({ "layout": name, "folded": folded.unwrap_or_default() }), &[], |text| {
        writeln!(text, "The layout is {name}: each new row {place}.")?;
        let Some(folded) = folded else { return Ok(()) };
        if layout == Layout::Files {
            writeln!(text, "  Lisa and older versions of takeback do not read those files")?;
        } else if folded > 0 {
            writeln!(text, "  folded {} back", count(folded as usize, "row file"))?;
        }
        writeln!(text, "  commit .lisa/ to share it")
    })
}
