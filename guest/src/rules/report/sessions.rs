//! Collects what counts of each session, from the given verdicts and the verdict history.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::base::wit::judging::Period;
use crate::base::wit::verdicts::UnknownSessions;
use crate::rules::evaluate::Counts;
use crate::rules::judge::{GivenVerdicts, HistoryRow, StoredVerdict, VerdictKind};
use crate::rules::registry::Rule;

/// A session that has a verdict, or that counts in the N of "broken in k of N sessions".
pub struct ReportedSession {
    pub id: String,
    pub period: Period,
    pub stored: StoredVerdict,
    /// The reason that was recorded with the verdict. Set only for a given verdict.
    pub given_because: Option<String>,
}

impl ReportedSession {
    pub fn has_verdict(&self, verdict: VerdictKind) -> bool {
        self.stored.verdict == Some(verdict)
    }
}

/// What all the sessions show about one rule.
#[derive(Default)]
pub struct RuleSessions {
    /// Oldest first.
    pub sessions: Vec<ReportedSession>,
    pub counts_before: Counts,
    pub counts_after: Counts,
    /// The most common reason first.
    pub unknown: Vec<UnknownSessions>,
}

impl RuleSessions {
    /// A given verdict takes the place of a `computed` one. Sessions that were decided by the same event, as a fork and
    /// its parent can be, count once.
    pub fn collect(rule: &Rule, mut computed: BTreeMap<String, HistoryRow>, given: &GivenVerdicts) -> Self {
        let mut collected = Self::default();
        let mut counted_fork_keys = BTreeSet::new();
        for row in given.for_rule(rule) {
            if let Some(replaced) = computed.remove(&row.session) {
                counted_fork_keys.extend(replaced.fork_key);
            }
            collected.add_session(rule, row.session.clone(), row.stored.clone(), Some(row.because.clone()));
        }
        for row in computed.into_values() {
            if row.stored.is_some()
                && let Some(key) = row.fork_key
                && !counted_fork_keys.insert(key)
            {
                continue;
            }
            for part in row.counts {
                match part.at.period(rule) {
                    Period::Before => collected.counts_before += part.counts,
                    Period::After => collected.counts_after += part.counts,
                    Period::Apart => {}
                }
            }
            if let Some(stored) = row.stored {
                collected.add_session(rule, row.session, stored, None);
            } else if let Some(unknown) = row.unknown {
                collected.add_unknown(unknown.why, unknown.at.period(rule));
            }
        }
        collected.sessions.sort_by_key(|session| session.stored.time);
        collected.unknown.sort_by_key(|group| Reverse(group.sessions));
        collected
    }

    fn add_session(&mut self, rule: &Rule, id: String, stored: StoredVerdict, given_because: Option<String>) {
        self.sessions.push(ReportedSession { id, period: stored.period(rule), stored, given_because });
    }

    fn add_unknown(&mut self, why: String, period: Period) {
        match self.unknown.iter_mut().find(|group| group.why == why && group.period == period) {
            Some(group) => group.sessions += 1,
            None => self.unknown.push(UnknownSessions { why, period, sessions: 1 }),
        }
    }
}
