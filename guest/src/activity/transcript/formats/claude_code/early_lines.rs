//! Keeps the lines about a call that Claude Code wrote before the call itself, as it sometimes does with a result.

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::Record;
use crate::base::text;

/// No more lines are kept once they add up to this many bytes. Their calls then have no result.
const MAX_BYTES: usize = 12 << 20;

#[derive(Default)]
pub struct EarlyLines {
    /// Hashes of the ids of the calls that have been read.
    known_calls: FxHashSet<u64>,
    /// For each call that has not been read, the number and the text of each line about it.
    lines: FxHashMap<String, Vec<(u32, String)>>,
    bytes: usize,
}

impl EarlyLines {
    /// Keeps `record` if `call` has not been read yet. Returns whether that is so.
    pub fn keep_if_early(&mut self, call: &str, record: Record) -> bool {
        let is_early = !self.known_calls.contains(&text::hash([call]));
        if is_early && self.bytes < MAX_BYTES {
            self.bytes += record.json.len();
            self.lines.entry(call.to_owned()).or_default().push((record.line, record.json.to_owned()));
        }
        is_early
    }

    /// Notes that `call` has been read, and returns the lines that were kept for it.
    pub fn take(&mut self, call: &str) -> Vec<(u32, String)> {
        self.known_calls.insert(text::hash([call]));
        let lines = self.lines.remove(call).unwrap_or_default();
        self.bytes -= lines.iter().map(|(_, json)| json.len()).sum::<usize>();
        lines
    }
}
