//! Recognises an edit that takes back an earlier one, as agents do to split their work into several commits.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::event::{Action, Outcome};
use crate::base::text;

/// How many edits are remembered.
const LIMIT: usize = 64;

/// The latest edits of one session.
#[derive(Default, Serialize, Deserialize)]
pub struct RecentEdits {
    /// The [`difference`] that each edit made, oldest first.
    differences: VecDeque<u64>,
}

impl RecentEdits {
    /// Remembers `action` if it is an edit. Returns whether it puts back the lines that an earlier edit removed, and
    /// removes those that it added.
    pub fn is_undone_by(&mut self, action: &Action) -> bool {
        let Some(difference) = difference(action) else { return false };
        let is_undo = difference != 0 && self.differences.contains(&difference.wrapping_neg());
        if self.differences.len() == LIMIT {
            self.differences.pop_front();
        }
        self.differences.push_back(difference);
        is_undo
    }
}

/// The hashes of an edit's new lines, less those of its old lines. Unchanged lines cancel out, so the result does not
/// depend on how much context the edit quotes. `None` if nothing was edited, or the old text is not recorded.
fn difference(action: &Action) -> Option<u64> {
    let Action::Edit { path, change, result, .. } = action else { return None };
    if matches!(result.outcome, Outcome::Failed | Outcome::NotRun) {
        return None;
    }
    let sum = |lines: &str| text::lines(lines).map(|line| text::hash([line])).fold(0, u64::wrapping_add);
    let mut difference = 0_u64;
    for replacement in &change.replacements {
        difference = difference.wrapping_add(sum(&replacement.after)).wrapping_sub(sum(replacement.before.as_ref()?));
    }
    // An odd factor keeps different results apart, and this one keeps different files apart too.
    Some(difference.wrapping_mul(text::hash([path.as_str()]) | 1))
}
