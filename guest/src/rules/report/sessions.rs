//! Collects the one verdict that counts for each session, from the given verdicts and the verdict history.

use std::collections::BTreeSet;

use crate::base::problem::Problem;
use crate::base::wit::judging::Period;
use crate::rules::judge::{GivenVerdicts, StoredVerdict, VerdictHistory, VerdictKind};
use crate::rules::registry::Rule;
use crate::store::platform::Platform;

/// What one session contributes to the report on one rule.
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

/// The rule's sessions, oldest first. A given verdict takes the place of a computed one. Sessions that were decided by
/// the same event, as a fork and its parent can be, are listed once.
pub fn read(
    platform: &dyn Platform,
    rule: &Rule,
    given: &GivenVerdicts,
    problems: &mut Vec<Problem>,
) -> Vec<ReportedSession> {
    let history = VerdictHistory::of(platform, rule).read();
    let (mut computed, damage) = history.map_err(|error| problems.push(error.into_problem())).unwrap_or_default();
    problems.extend(damage);

    let mut sessions = Vec::new();
    let mut counted_fork_keys = BTreeSet::new();
    for row in given.for_rule(rule) {
        if let Some(replaced) = computed.remove(&row.session) {
            counted_fork_keys.extend(replaced.fork_key);
        }
        sessions.push(ReportedSession {
            id: row.session.clone(),
            period: row.stored.period(rule),
            stored: row.stored.clone(),
            given_because: Some(row.because.clone()),
        });
    }
    for row in computed.into_values() {
        let Some(stored) = row.stored else { continue };
        if let Some(key) = row.fork_key
            && !counted_fork_keys.insert(key)
        {
            continue;
        }
        sessions.push(ReportedSession { id: row.session, period: stored.period(rule), stored, given_because: None });
    }
    sessions.sort_by_key(|session| session.stored.time);
    sessions
}
