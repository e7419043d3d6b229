//! From transcripts to findings.
//!
//! A [`Dig`] turns each command into `attempt`s. One that went wrong gets a `diagnosis`, and waits for a later attempt
//! that is its `remedy`; together they make a `lesson`. [`conclude`] merges the lessons of many sessions.
//!
//! A false finding costs more than a missed one, so every step asks for a reason and none guesses from nearness alone.

mod attempt;
mod conclude;
mod diagnosis;
mod finder;
mod remedy;
mod suggestion;
#[cfg(test)]
mod tests;

pub use conclude::conclude;
pub use finder::Dig;

use crate::base::{secrets, text};

/// Transcript text on one line, without credentials or anything invisible, in at most `limit` bytes.
fn excerpt(source: &str, limit: usize) -> String {
    let start = text::shorten(source.trim(), limit + 512);
    let masked = secrets::mask(&start).replace(|c: char| c.is_control() || text::is_invisible(c), " ");
    text::shorten(&masked, limit).into_owned()
}
