//! Finds where dropped statements still stand, and which of those places matter.

use serde_json::json;

use super::revision::Dropped;
use crate::base::paths;
use crate::base::wit::ledger::Standing;
use crate::withdrawals::ledger::{Ledger, LedgerEntry, LedgerRow};
use crate::withdrawals::scan::Claims;

/// Folders and files that record the past, or hold samples. An old statement is in its right place there.
#[rustfmt::skip]
const RECORDS: &[&str] = &[
    ".changeset", ".lisa", "__fixtures__", "__snapshots__", "adr", "adrs", "archive", "archived", "changelog",
    "changelogs", "changes", "decisions", "fixtures", "history", "news", "node_modules", "plans", "postmortems",
    "release-notes", "releases", "snapshots", "testdata", "third_party", "vendor",
];
const RECORD_ENDINGS: &[&str] = &[".diff", ".patch", ".jsonl", ".log", ".snap", ".orig", ".bak"];
const PROSE_ENDINGS: &[&str] = &[".md", ".mdc", ".mdx", ".rst", ".txt", ".adoc"];

/// Searches texts for statements, as `scan` would if they had been withdrawn.
pub struct CopyFinder(Claims);

impl CopyFinder {
    pub fn new<'d>(dropped: impl Iterator<Item = &'d Dropped>) -> Self {
        let entry = |(index, dropped): (usize, &Dropped)| {
            let (id, claim) = (format!("dropped-{index}"), &dropped.statement.text);
            let json = json!({ "id": id, "claim": claim, "because": "", "instead": dropped.instead() }).to_string();
            let row: LedgerRow = serde_json::from_str(&json).expect("a statement is not blank");
            LedgerEntry { key: row.key(), row, json, copies: Default::default(), standing: Standing::InForce }
        };
        Self(Claims::new(&Ledger { entries: dropped.enumerate().map(entry).collect(), ..Ledger::default() }, &[]))
    }

    /// For each copy in `text`, the position of its statement and the line.
    pub fn find(&self, text: &str) -> Vec<(usize, u32)> {
        let index = |id: &str| id.strip_prefix("dropped-")?.parse().ok();
        self.0.find(text).iter().filter_map(|copy| Some((index(&copy.id)?, copy.start.line))).collect()
    }
}

/// Whether the project's file at `path` records the past, or is a sample.
pub fn is_record(path: &str) -> bool {
    if paths::is_absolute(path) {
        return false;
    }
    let path = path.to_lowercase();
    let names_record = |part: &str| RECORDS.contains(&part.strip_suffix(".md").unwrap_or(part));
    RECORD_ENDINGS.iter().any(|ending| path.ends_with(ending))
        || path.split('/').any(|part| names_record(part) || starts_with_date(part))
}

pub fn is_prose(path: &str) -> bool {
    PROSE_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

/// Whether two instruction files are for different parts of the project, in which the same words may mean different things.
pub fn are_for_different_folders(one: &str, other: &str) -> bool {
    if paths::is_absolute(one) || paths::is_absolute(other) {
        return false;
    }
    scope(one).zip(scope(other)).any(|(one, other)| one != other)
}

/// The folders that lead to an instruction file, as far as a client's own folder such as `.claude`.
fn scope(path: &str) -> impl Iterator<Item = &str> {
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    folder.split_terminator('/').take_while(|part| !part.starts_with('.'))
}

fn starts_with_date(name: &str) -> bool {
    let fits = |(byte, shape): (u8, u8)| if shape == b'-' { byte == b'-' } else { byte.is_ascii_digit() };
    name.len() >= 10 && name.bytes().zip("0000-00-00".bytes()).all(fits)
}
