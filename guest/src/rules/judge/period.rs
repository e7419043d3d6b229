//! Decides whether a session counts as before a rule, after it, or apart from it.

use crate::base::time::Timestamp;
use crate::base::wit::judging::{Answer, Period};
use crate::rules::registry::Rule;

/// The period of a session whose verdict was decided by an event at `event_time`.
///
/// Clients load instructions at the start, so a session that began before the rule was applied stays in `Before` unless
/// it is known to have `loaded` the rule since.
pub fn period(rule: &Rule, session_began: Timestamp, event_time: Timestamp, loaded: Answer) -> Period {
    if event_time < rule.at || session_began < rule.at && loaded != Answer::Yes {
        Period::Before
    } else if loaded == Answer::No {
        Period::Apart
    } else {
        Period::After
    }
}
