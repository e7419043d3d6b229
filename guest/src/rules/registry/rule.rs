//! A rule and the other records of `wit/findings.wit`, under the names that this crate uses.

use crate::base::problem::Problem;
pub use crate::base::wit::findings::{
    Amendment, Application as NewRule, Change as Rule, ChangeList as RuleList, Noted as Receipt, Observation, Patterns,
    Preview,
};

impl Rule {
    /// The file that holds the rule: its location without a line number or a range of lines.
    pub fn file(&self) -> Option<&str> {
        let location = self.location.as_deref()?;
        if let Some((file, lines)) = location.rsplit_once(':')
            && lines.chars().all(|character| character.is_ascii_digit() || character == '-')
        {
            return Some(file);
        }
        Some(location)
    }

    /// A rule can be judged `effective` only if its patterns name both a situation and an action. If they do not, this
    /// returns a problem that says which flags to add.
    pub fn missing_patterns(&self) -> Option<Problem> {
        let Patterns { when, prevent, require, then, waste, .. } = &self.patterns;
        let has_action = [prevent, require, then, waste].iter().any(|list| !list.is_empty());
        let (code, message, flags) = match (!when.is_empty(), has_action) {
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
