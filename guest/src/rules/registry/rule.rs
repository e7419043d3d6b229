//! A rule and the other records of `wit/registry.wit`, under the names that this crate uses.

use super::flags::Flag;
use crate::base::problem::Problem;
use crate::base::time::Timestamp;
pub use crate::base::wit::findings::{Noted as Receipt, Observation};
pub use crate::base::wit::registry::{
    GuardMode, NewRule, Rule, RuleAmendment as Amendment, RuleList, RulePreview as Preview,
};

impl Rule {
    /// A rule that has nothing but these three fields.
    pub(super) fn new(id: String, signal: String, at: Timestamp) -> Self {
        Self {
            id,
            signal,
            source_id: None,
            location: None,
            line: None,
            end_line: None,
            text: None,
            earlier_texts: Vec::new(),
            at,
            patterns: Vec::new(),
            examples: None,
            guard: GuardMode::Off,
            guarded_since: None,
            ended: false,
        }
    }

    /// Whether the rule has any pattern under `flag`.
    pub fn has(&self, flag: Flag) -> bool {
        flag.select(&self.patterns).next().is_some()
    }

    pub fn is_guarded(&self) -> bool {
        self.guard != GuardMode::Off && !self.ended
    }

    /// Whether a call or a stop can break the rule, so that a guard would have something to object to.
    pub fn can_be_guarded(&self) -> bool {
        self.has(Flag::Prevent) || self.has(Flag::When) && (self.has(Flag::Require) || self.has(Flag::Then))
    }

    /// The file that holds the rule: its location without a line number or a range of lines.
    pub fn file(&self) -> Option<&str> {
        Some(split_location(self.location.as_deref()?).0)
    }

    /// Sets the location, and the lines that it names.
    pub(super) fn set_location(&mut self, location: Option<String>) {
        let (_, lines) = split_location(location.as_deref().unwrap_or_default());
        let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
        (self.line, self.end_line) = (first.parse().ok(), last.parse().ok());
        self.location = location;
    }

    /// A rule can be judged `effective` only if its patterns name both a situation and an action. If they do not, this
    /// returns a problem that says which flags to add.
    pub fn missing_patterns(&self) -> Option<Problem> {
        let has_action = [Flag::Prevent, Flag::Require, Flag::Then, Flag::Waste].into_iter().any(|flag| self.has(flag));
        let (code, message, flags) = match (self.has(Flag::When), has_action) {
            (false, false) => ("no-patterns", "no pattern names the situation or the action", "--when P --prevent P"),
            (false, true) => {
                ("no-situation", "with no --when, only the mistake can be seen, not its absence", "--when P")
            }
            (true, false) => ("no-action", "no pattern names the action to prevent", "--prevent P"),
            (true, true) => return None,
        };
        let id = &self.id;
        let help = format!("use `takeback note --amend {id} {flags}`, or give verdicts with `takeback verdict`");
        Some(Problem::new(code, message).help(help))
    }
}

/// Splits a location into its file and its lines, which are `LINE`, `LINE-LINE` or nothing.
fn split_location(location: &str) -> (&str, &str) {
    match location.rsplit_once(':') {
        Some((file, lines)) if lines.chars().all(|character| character.is_ascii_digit() || character == '-') => {
            (file, lines)
        }
        _ => (location, ""),
    }
}
