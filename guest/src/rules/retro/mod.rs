//! Finds the mistakes that agents made in transcripts, and proposes one instruction for each.
//!
//! A [`MistakeCollector`] takes the events of one transcript. Suppose that `pytest` fails there with "command not
//! found", and that `uv run pytest` works a little later:
//!
//! 1. Each command becomes an `Attempt`.
//! 2. The failed attempt gets a `Diagnosis` from its output (the program is missing), and stays open in the agent's
//!    `AgentHistory`.
//! 3. The later attempt is recognised as the failure's `Remedy` (another command does the job).
//! 4. The two make a `Suggestion`: "Run the tests with `uv run pytest`, not `pytest`", with patterns to judge it by.
//!
//! A call that the person refused is a mistake too, and `rejection` finds those. [`conclude()`] then groups the mistakes
//! of all transcripts by their cause, and each group becomes one finding.
//!
//! A false finding costs more than a missed one. So a success is never taken for a remedy only because it came soon
//! after a failure: the two commands must be related.

mod attempt;
mod cause;
mod collector;
mod command_line;
mod complaint;
mod conclude;
mod diagnosis;
mod experiment;
mod finder;
mod folder;
mod group;
mod grouping;
mod history;
mod mistakes;
mod pitfall;
mod prompts;
mod reasons;
mod rejection;
mod remedy;
mod suggestion;
#[cfg(test)]
mod tests;

pub use collector::MistakeCollector;
pub use conclude::{RepeatedMistake, conclude, repeated};
pub use finder::{MistakeFinder, prompts};
pub use mistakes::Mistakes;
pub use suggestion::Correction;

use crate::base::{secrets, text};

/// Makes transcript text safe to show. The result is one line of at most `limit` bytes, with credentials masked and
/// invisible characters replaced by spaces.
fn excerpt(source: &str, limit: usize) -> String {
    let start = text::shorten(source.trim(), limit + 512);
    let masked = secrets::mask(&start).replace(|c: char| c.is_control() || text::is_invisible(c), " ");
    text::shorten(&masked, limit).into_owned()
}

/// Makes `text` safe to put between backticks.
fn code(text: &str) -> String {
    excerpt(text, 120).replace('`', "'").replace(crate::activity::shell::UNKNOWN_TEXT, "…")
}

/// Whether `line` contains any of `signs`, which are separated by `|`.
fn contains_any(line: &str, signs: &str) -> bool {
    signs.split('|').any(|sign| line.contains(sign))
}
