//! Follows a rule through a session, one event at a time.
//!
//! - A [`RuleSet`] compiles the patterns of many rules and numbers them, so that one matcher serves them all. Each
//!   [`CompiledRule`] in it refers to its patterns by those numbers.
//! - A [`MatchedEvent`] is an event together with the patterns that it matched.
//! - [`TaskDuties`] adds the matches by which the project's tasks meet a duty.
//! - An [`Evaluator`] is the state of one rule in one session. Give it each event in order with [`Evaluator::step`].
//! - An [`Evaluation`] says whether the rule's situation has arisen, whether the rule was broken, and the [`Counts`]
//!   of both. It can be read after any step, so the session need not be over.
//!
//! This module reads no transcript and no store, and chooses no verdict. The judge does those things.

mod counts;
mod coverage;
mod evaluation;
mod evaluator;
mod event;
mod rule_set;
mod task_duties;
#[cfg(test)]
mod tests;

pub use counts::Counts;
pub use evaluation::{Evaluation, Occurrence};
pub use evaluator::{Evaluator, SessionCoverage};
pub use event::{EventPosition, EventRole, MatchedEvent};
pub use rule_set::{CompiledRule, RuleSet};
pub use task_duties::{TaskDuties, TaskProgress};
