//! Notices that a record is missing, in the formats in which each record names an earlier one as its parent.

use rustc_hash::FxHashSet;

use super::timeline::Timeline;
use crate::base::text;

/// The text of the gap that stands for missing records.
pub const MISSING_RECORD: &str = "a record before this one is missing";

#[derive(Default)]
pub struct Chain {
    /// Hashes of the ids of all records so far.
    known: FxHashSet<u64>,
    /// Hashes of the ids that were named as a parent, and have not appeared.
    awaited: FxHashSet<u64>,
    /// The number of damaged records when the latest record was added.
    damaged_records: usize,
}

impl Chain {
    /// Adds the record with this `id`. Clients may write a record after its child, which closes the gap for it.
    pub fn add(&mut self, id: &str, timeline: &mut Timeline) {
        if id.is_empty() {
            return;
        }
        let hash = text::hash([id]);
        self.known.insert(hash);
        self.damaged_records = timeline.damaged_records;
        if self.awaited.remove(&hash) {
            timeline.retract(&gap_key(id));
        }
    }

    /// Whether `parent` names a record that has not appeared. An empty `parent` names none.
    pub fn lacks(&self, parent: &str) -> bool {
        !parent.is_empty() && !self.known.contains(&text::hash([parent]))
    }

    /// Proposes a gap if `parent` has not appeared. Call this before adding the child.
    pub fn expect(&mut self, parent: &str, timeline: &mut Timeline) {
        if self.lacks(parent) && !self.follows_damage(timeline) && self.awaited.insert(text::hash([parent])) {
            timeline.propose_gap(&gap_key(parent), MISSING_RECORD);
        }
    }

    /// Whether a damaged record has come since the latest record was added. Its gap also stands for missing records.
    pub fn follows_damage(&self, timeline: &Timeline) -> bool {
        self.damaged_records != timeline.damaged_records
    }
}

fn gap_key(id: &str) -> String {
    format!("record {id}")
}
