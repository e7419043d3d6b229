//! The output of `group`.

use std::fmt::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::output::Output;
use super::text::one_line;
use crate::failure::Result;
use crate::runtime::wit::findings::Grouping;

#[derive(Serialize)]
struct Group<'a> {
    key: &'a str,
    count: u32,
    applied: bool,
    /// The rows, with the keys that they are stored with.
    rows: Vec<Value>,
}

pub fn print(output: Output, grouping: &Grouping) -> Result<()> {
    let mut groups = Vec::new();
    for group in &grouping.groups {
        let rows = group.rows.iter().filter_map(|row| serde_json::from_str(row).ok()).collect();
        groups.push(Group { key: &group.key, count: group.count, applied: group.applied, rows });
    }
    output.report(&json!({ "groups": groups }), &grouping.problems, |text| {
        if groups.is_empty() {
            writeln!(text, "Nothing has been noted. Start with `takeback note`.")?;
        }
        for group in &groups {
            write_group(text, group)?;
        }
        Ok(())
    })
}

fn write_group(text: &mut String, group: &Group) -> fmt::Result {
    let label = if group.applied && group.key != "applied" { "  (applied)" } else { "" };
    writeln!(text, "{}  {}{label}", group.count, one_line(group.key))?;
    for row in &group.rows {
        let fields = ["obs_id", "source_id", "location", "signal"].into_iter().filter_map(|field| row[field].as_str());
        let shown: Vec<_> = fields.filter(|&value| value != group.key).map(one_line).collect();
        writeln!(text, "   {}", shown.join("  "))?;
    }
    Ok(())
}
