//! Warns of patterns that are valid, but do not mean what they look like.

use super::syntax::{KINDS, Pattern};
use crate::base::problem::Problem;
use crate::base::text;

/// The warning for the pattern `source`, if one of its terms holds what looks like a second term.
pub fn misleading(source: &str) -> Option<Problem> {
    let pattern: Pattern = source.parse().ok()?;
    for term in pattern.terms() {
        let term = term.to_string();
        let words: Vec<_> = term.split_whitespace().collect();
        for [joint, next] in words.array_windows() {
            if !next.split_once(':').is_some_and(|(kind, _)| KINDS.contains(&kind)) {
                continue;
            }
            let help = match *joint {
                "and" | "AND" | "then" | "&&" | "not" => {
                    "patterns are joined only by `or`; to ask for both, repeat --require, or give one of them to --if"
                }
                "or" => "put the second term first, or repeat the flag",
                "OR" | "||" => "join terms with `or`, in lower case",
                _ => continue,
            };
            let message = format!("{} is one term, which looks for the word `{joint}` too", text::quote(&term));
            return Some(Problem::new("misleading-pattern", message).help(help));
        }
    }
    None
}
