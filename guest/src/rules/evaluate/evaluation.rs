//! The output of an evaluator: what a session has shown about one rule.

use serde::{Deserialize, Serialize};

use super::counts::SessionCounts;
use crate::base::wit::judging::{Answer, Period};
use crate::rules::pattern::Truth;

/// What the events so far show about one rule. Of several occurrences of one thing, only the most telling is kept.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Evaluation {
    /// The rule's situation arose.
    pub situation: Option<Occurrence>,
    /// The rule was broken: a `--prevent` pattern matched, or a duty was not met.
    pub mistake: Option<Occurrence>,
    /// A `--waste` pattern matched.
    pub waste: Option<Occurrence>,
    /// Whether a `--consult` pattern matched, or the agent read the rule's file.
    pub consulted: Truth,
    /// The first part of the session that could not be read.
    pub gap: Option<Occurrence>,
    /// The index of the last call that would have broken the rule, and was blocked.
    pub blocked_call: Option<usize>,
    pub counts: SessionCounts,
}

/// One time that something happened, or may have happened, with the events that show it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Occurrence {
    pub truth: Truth,
    /// The index of the event at which it happened.
    pub event: usize,
    /// The indices of other events that explain it, such as the edit that created a duty.
    pub supporting_events: Vec<usize>,
    /// For a mistake, the numbers of the `--require` or `--then` patterns that surely were not met.
    pub missing: Vec<u32>,
    /// Whether the agent had the rule among its instructions at that event.
    pub loaded: Answer,
    pub period: Period,
}

impl Occurrence {
    /// Higher is more telling. A sure occurrence comes first, then one from after the rule was applied, then one in
    /// which the agent had the rule loaded.
    fn rank(&self) -> impl Ord + use<> {
        (
            self.truth == Truth::Yes,
            self.period == Period::After,
            self.period == Period::Apart,
            self.loaded == Answer::Yes,
        )
    }
}

/// Replaces `best` if `candidate` ranks higher. On a tie the earlier one stays, so that the evidence for a session does
/// not move as the session grows.
pub(super) fn keep_most_telling(best: &mut Option<Occurrence>, candidate: Option<Occurrence>) {
    if candidate.as_ref().map(Occurrence::rank) > best.as_ref().map(Occurrence::rank) {
        *best = candidate;
    }
}
