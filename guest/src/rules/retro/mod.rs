//! Finds the mistakes that agents made in transcripts, and proposes one instruction for each.
//!
//! A [`MistakeFinder`] reads one transcript. Suppose that `pytest` fails there with "command not found", and that `uv
//! run pytest` works a little later:
//!
//! 1. Each command becomes an `Attempt`.
//! 2. The failed attempt gets a `Diagnosis` from its output (the program is missing), and is kept as an `OpenFailure`.
//! 3. The later attempt is recognised as the failure's `Remedy` (another command does the job).
//! 4. The two make a `Suggestion`: "Run the tests with `uv run pytest`, not `pytest`", with patterns to judge it by.
//!
//! [`conclude()`] then merges equal suggestions from all transcripts, and each group becomes one finding.
//!
//! A false finding costs more than a missed one. So a success is never taken for a remedy only because it came soon
//! after a failure: the two commands must be related.

mod attempt;
mod conclude;
mod diagnosis;
mod finder;
mod remedy;
mod suggestion;
#[cfg(test)]
mod tests;

pub use conclude::conclude;
pub use finder::MistakeFinder;

use crate::base::{secrets, text};

/// Makes transcript text safe to show. The result is one line of at most `limit` bytes, with credentials masked and
/// invisible characters replaced by spaces.
fn excerpt(source: &str, limit: usize) -> String {
    let start = text::shorten(source.trim(), limit + 512);
    let masked = secrets::mask(&start).replace(|c: char| c.is_control() || text::is_invisible(c), " ");
    text::shorten(&masked, limit).into_owned()
}
