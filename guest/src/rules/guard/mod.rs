//! Guards, which enforce rules while an agent works.
//!
//! - A [`SessionGuard`] is told each prompt and result of one session, and decides on each call and stop.
//! - It has a [`GuardState`](state::GuardState) for each guarded rule. That state wraps the judge's own
//!   [`Evaluator`](crate::rules::evaluate::Evaluator), so a guard objects only to what the judge would call `recurring`.
//! - `reason` words what the agent is told, and `firings` keeps count of what each guard did.
//! - [`replay`] runs the same states over past sessions.
//!
//! A guard reads no transcript, because a transcript can lag behind the hook. What it was not told, or cannot be sure
//! of, never blocks.

mod cues;
mod firings;
mod reason;
mod replay;
mod session;
mod state;
#[cfg(test)]
mod tests;

pub use firings::count_firings;
pub use replay::replay;
pub use session::SessionGuard;

use crate::base::wit::guards::{GuardList, GuardRecord};
use crate::rules::registry::{self, RuleList};
use crate::store::platform::Platform;
use crate::store::project::Project;

/// The project's guarded rules, each with what its guard has done.
pub fn list(platform: &dyn Platform, project: &Project) -> GuardList {
    let RuleList { rules, mut problems } = registry::rules(platform, project);
    let mut guards = Vec::new();
    for rule in rules {
        if rule.is_guarded() {
            guards.push(GuardRecord { firings: count_firings(platform, &rule, &mut problems), rule });
        }
    }
    GuardList { guards, problems }
}
