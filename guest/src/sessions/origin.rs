//! When a context began, from the first lines of its transcript.

use serde::Deserialize;

use crate::jsonl;
use crate::time::{self, Timestamp};

#[derive(Deserialize)]
struct Dated {
    timestamp: String,
}

/// The earliest time in `head`. A fork's own rows may come before the older ones that it copied.
pub fn began(head: &str) -> Option<Timestamp> {
    let rows = jsonl::numbered(head).filter_map(|(_, line)| jsonl::object::<Dated>(line).ok());
    rows.filter_map(|(_, row)| time::parse(&row.timestamp)).min()
}
