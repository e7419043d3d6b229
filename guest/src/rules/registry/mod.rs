//! The registry: a project's stored rules and notes. In a repository it is the file `FINDINGS.jsonl`.
//!
//! - A [`Rule`] is an instruction that is judged, with patterns that recognise its situation and its action, each
//!   under a [`Flag`]. Released names call it a "change". [`apply`] records one from a [`NewRule`].
//! - A note is an [`Observation`] that is not a rule. [`note`] records one, and [`group()`] counts similar ones.
//! - An [`Amendment`] alters or ends a rule.
//!
//! Rows are only ever appended, and git may merge them in any order. So each amendment carries a revision number, one
//! above the highest that its author saw, and amendments apply in order of revision. Timestamps only break ties.

mod flags;
mod group;
mod released;
mod rows;
mod rule;
#[cfg(test)]
pub mod tests;
mod write;

pub use flags::{Flag, FlaggedPattern, check_patterns, patterns_from_json};
pub use group::group;
use rows::Registry;
pub use rows::RegistryRowHead;
pub use rule::{Amendment, GuardMode, NewRule, Observation, Preview, Receipt, Rule, RuleList};
pub(crate) use write::absent_rows;
pub use write::{amend, apply, note, preview_amendment, preview_application, restore};

use crate::base::problem::Result;
use crate::store::platform::Platform;
use crate::store::project::Project;

/// The project's rules, oldest first, including those that have ended.
pub fn rules(platform: &dyn Platform, project: &Project) -> RuleList {
    let registry = Registry::read(platform, project);
    RuleList { rules: registry.rules(), problems: registry.problems }
}

/// The rule whose id starts with `id`. Fails unless there is exactly one.
pub fn find_rule(platform: &dyn Platform, project: &Project, id: &str) -> Result<Rule> {
    Registry::read(platform, project).find_rule(id)
}
