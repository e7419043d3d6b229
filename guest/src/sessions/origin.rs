//! When a context began, from the first lines of its transcript.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::jsonl;
use crate::time::{self, Timestamp};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    timestamp: String,
    session_id: Option<IgnoredAny>,
    uuid: Option<IgnoredAny>,
}

impl Row {
    /// None for Claude Code's bookkeeping, which has no `uuid`, and which a fork writes before it copies its history.
    fn time(&self) -> Option<Timestamp> {
        time::parse(&self.timestamp).filter(|_| self.session_id.is_none() || self.uuid.is_some())
    }
}

/// Codex's first row. Its forks copy nothing, and refer to the session that holds their history.
#[derive(Deserialize)]
struct Meta {
    payload: Fork,
}

#[derive(Deserialize)]
struct Fork {
    forked_from_id: String,
}

/// The earliest time in `head`. A fork's own rows may come before the older ones that it copied.
pub fn began(head: &str) -> Option<Timestamp> {
    let lines = || jsonl::numbered(head).map(|(_, line)| line);
    let meta = lines().next().and_then(|line| jsonl::object::<Meta>(line).ok());
    let rows = lines().filter_map(|line| jsonl::object::<Row>(line).ok()?.1.time());
    rows.chain(meta.and_then(|(_, meta)| time_in_uuid(&meta.payload.forked_from_id))).min()
}

/// A version 7 UUID starts with the millisecond at which it was made.
fn time_in_uuid(uuid: &str) -> Option<Timestamp> {
    let mut groups = uuid.split('-');
    let digits = [groups.next()?, groups.next()?].concat();
    Timestamp::from_str_radix(&digits, 16)
        .ok()
        .filter(|_| digits.len() == 12 && groups.next().is_some_and(|third| third.starts_with('7')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_codex_fork_began_with_the_session_that_it_refers_to() {
        let own = "2026-12-25T07:40:48.113Z";
        let cases = [
            ("01a2ac25-1a47-7dd3-828c-f37a4d9f0962", "2026-12-25T07:40:42.439Z"),
            ("01a2ac25-1a47-4dd3-828c-f37a4d9f0962", own),
            ("main", own),
        ];
        for (parent, expected) in cases {
            let head = format!(r#"{{"timestamp":"{own}","payload":{{"forked_from_id":"{parent}"}}}}"#);
            assert_eq!(began(&head), time::parse(expected), "{parent}");
        }
    }
}
