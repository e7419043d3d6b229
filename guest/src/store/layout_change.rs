//! Changes a project's [`Layout`].

use std::collections::HashSet;

use crate::base::problem::Result;
use crate::base::text;
use crate::store::layout::{Layout, RowFolder};
use crate::store::platform::{Durability, Platform, Tier};
use crate::store::tiers::{LogKind, declare_union_merge};
use crate::store::{jsonl, pretty_printed};

/// Makes `layout` the project's, and returns the number of row files that were folded into the logs.
///
/// [`Layout::Files`] moves nothing, so that a reader who knows only the lines keeps the rows that it has.
pub fn set_layout(platform: &dyn Platform, layout: Layout) -> Result<u32> {
    let is_new = Layout::of(platform)? != layout;
    let mut folded = 0;
    if layout == Layout::Lines {
        for log in LogKind::ALL {
            folded += fold(platform, log)?;
        }
    }
    if is_new {
        layout.save(platform)?;
    }
    Ok(folded)
}

/// Appends the text of each row file to its log, damaged or not, and only then deletes the files. After a crash in
/// between, the rows are in both places, and folding again adds none of them twice.
fn fold(platform: &dyn Platform, log: LogKind) -> Result<u32> {
    let files = RowFolder::new(platform, log.row_folder()).files()?;
    if files.is_empty() {
        return Ok(0);
    }
    let target = log.file(platform, Tier::Repository);
    let present = target.read_rows()?;
    let mut seen: HashSet<_> = jsonl::numbered(&present).map(|(_, line)| line.to_owned()).collect();
    let mut lines = String::new();
    for (file, _) in &files {
        let (rows, _) = pretty_printed::join_lines(file.read_rows()?);
        let rows = text::trim_line(&rows);
        if !rows.is_empty() && seen.insert(rows.to_owned()) {
            lines.extend([rows, "\n"]);
        }
    }
    declare_union_merge(platform)?;
    if !lines.is_empty() {
        target.append_lines(&lines, Durability::Power)?;
    }
    for (file, _) in &files {
        file.remove()?;
    }
    Ok(files.len() as u32)
}
