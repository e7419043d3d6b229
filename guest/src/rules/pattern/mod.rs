//! The pattern language, in which a rule names events: `run:git push --force`, `edit:src/**`, `user:merge`.
//!
//! - A [`Pattern`] is the syntax tree. Parse one from text, or build one with its constructors and print it.
//! - A [`CompiledPattern`] is a pattern that has been checked and prepared for matching.
//! - A [`Matcher`] holds many compiled patterns. Given an event, it returns a [`Hit`] for each one that matches.
//! - A hit carries a [`Truth`], because a transcript often shows only that something may have happened.

mod arguments;
mod command;
mod command_line;
mod compiled;
mod cue;
mod edit;
mod event_lister;
mod filter;
mod glob;
mod glob_matcher;
mod matcher;
mod phrase;
mod project_folders;
mod regex;
mod skill;
mod syntax;
#[cfg(test)]
mod tests;
mod truth;
mod warnings;
mod wildcard;
mod wrapped;

pub use compiled::CompiledPattern;
pub use cue::{Cue, cue_of};
pub(crate) use event_lister::EventLister;
pub use filter::EventFilter;
pub use matcher::{Hit, Matcher, WHOLE_EVENT};
pub use project_folders::ProjectFolders;
pub use syntax::{Pattern, SyntaxError, Term};
pub use truth::{Doubt, Truth};
pub use warnings::misleading;
pub use wildcard::word_matches;
