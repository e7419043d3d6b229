//! Counts how often a rule's situation arose in a session, and how often the rule was broken.

use serde::{Deserialize, Serialize};

use crate::base::wit::judging::Period;
use crate::rules::pattern::Truth;

/// An occasion is one command or tool call at which the situation surely arose, and whose outcome is sure too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    /// The occasions.
    pub met: u32,
    /// The occasions on which the rule was broken.
    pub recurred: u32,
    /// The calls that would have broken the rule, and were denied. They are not occasions.
    pub blocked: u32,
}

impl Counts {
    /// The counts for one command: an occasion, or nothing if either argument is in doubt.
    pub(super) fn of_command(situation: Truth, mistake: Truth) -> Self {
        let is_occasion = situation == Truth::Yes && !matches!(mistake, Truth::Perhaps(_));
        Self { met: is_occasion.into(), recurred: (mistake == Truth::Yes).into(), blocked: 0 }
    }

    /// Takes back the accusations, for a session in which `--unless` has matched or may have.
    fn excuse(&mut self, excused: Truth) {
        match excused {
            Truth::No => {}
            Truth::Perhaps(_) => *self = Self { met: self.met - self.recurred, ..Self::default() },
            Truth::Yes => *self = Self { met: self.met, ..Self::default() },
        }
    }
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.met = self.met.saturating_add(other.met);
        self.recurred = self.recurred.saturating_add(other.recurred);
        self.blocked = self.blocked.saturating_add(other.blocked);
    }
}

/// The counts of one period of a session.
#[derive(Clone, Serialize, Deserialize)]
pub struct PeriodCounts {
    period: Period,
    /// The index of the first event that was counted.
    pub first_event: usize,
    pub counts: Counts,
}

/// A session's counts, for each period that has any. A session that was resumed after the rule was applied has several.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SessionCounts(pub Vec<PeriodCounts>);

impl SessionCounts {
    pub fn total(&self) -> Counts {
        let mut total = Counts::default();
        for part in &self.0 {
            total += part.counts;
        }
        total
    }

    /// The counts of `period`, to which the event with the index `event` is about to add.
    pub(super) fn of_period(&mut self, period: Period, event: usize) -> &mut Counts {
        let index = self.0.iter().position(|part| part.period == period).unwrap_or(self.0.len());
        if index == self.0.len() {
            self.0.push(PeriodCounts { period, first_event: event, counts: Counts::default() });
        }
        &mut self.0[index].counts
    }

    pub(super) fn excuse(&mut self, excused: Truth) {
        for part in &mut self.0 {
            part.counts.excuse(excused);
        }
        self.0.retain(|part| part.counts != Counts::default());
    }
}
