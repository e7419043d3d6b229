//! The pattern language, in which a rule names events: `run:git push --force`, `edit:src/**`, `user:merge`.
//!
//! - A [`Pattern`] is the syntax tree. Parse one from text, or build one with its constructors and print it.
//! - A [`CompiledPattern`] is a pattern that has been checked and prepared for matching.
//! - A [`Matcher`] holds many compiled patterns. Given an event, it returns a [`Hit`] for each one that matches.
//! - A hit carries a [`Truth`], because a transcript often shows only that something may have happened.

mod command;
mod compiled;
mod glob;
mod line;
pub(crate) mod listing;
mod matcher;
mod places;
mod syntax;
#[cfg(test)]
mod tests;
mod truth;

pub use compiled::CompiledPattern;
pub use glob::word_matches;
pub use matcher::{Filter, Hit, Matcher, WHOLE_EVENT};
pub use places::Places;
pub use syntax::{Pattern, SyntaxError, Term};
pub use truth::{Doubt, Truth};
