//! Converts between the registry's types and those of `wit/findings.wit`, which have a fixed set of flags.

use super::flags::{self, Flag, FlaggedPattern};
use super::rule::{Amendment, NewRule, Preview, Rule};
use crate::base::wit::findings as released;

impl released::Patterns {
    /// A flag that the released type lacks becomes a pattern that does not parse, so that the rule accuses nobody.
    pub fn from_flagged(patterns: &[FlaggedPattern]) -> Self {
        let list = |flag: Flag| flag.select(patterns).map(str::to_owned).collect();
        Self {
            when: list(Flag::When),
            prevent: list(Flag::Prevent),
            allow: list(Flag::Allow),
            require: list(Flag::Require),
            since: list(Flag::Since),
            then: list(Flag::Then),
            waste: flags::stored_waste(patterns),
            consult: list(Flag::Consult),
        }
    }

    pub fn flagged(&self) -> Vec<FlaggedPattern> {
        let Self { when, prevent, allow, require, since, then, waste, consult } = self;
        let mut patterns = Vec::new();
        for (flag, list) in Flag::ALL.into_iter().zip([when, prevent, allow, require, since, then, waste, consult]) {
            patterns.extend(list.iter().map(|pattern| flag.with(pattern)));
        }
        patterns
    }
}

impl From<released::Application> for NewRule {
    fn from(released::Application { observation, text, at, patterns }: released::Application) -> Self {
        Self { observation, text, at, patterns: patterns.flagged(), examples: None }
    }
}

impl From<released::Amendment> for Amendment {
    fn from(released::Amendment { patterns, text, location, at, ended }: released::Amendment) -> Self {
        Self { patterns: patterns.flagged(), text, location, at, examples: None, guard: None, ended }
    }
}

impl From<released::Change> for Rule {
    fn from(change: released::Change) -> Self {
        let released::Change { id, signal, source_id, location, text, earlier_texts, at, patterns, ended } = change;
        let patterns = patterns.flagged();
        let mut rule = Self { source_id, text, earlier_texts, patterns, ended, ..Self::new(id, signal, at) };
        rule.set_location(location);
        rule
    }
}

impl From<Rule> for released::Change {
    fn from(Rule { id, signal, source_id, location, text, earlier_texts, at, patterns, ended, .. }: Rule) -> Self {
        let patterns = released::Patterns::from_flagged(&patterns);
        Self { id, signal, source_id, location, text, earlier_texts, at, patterns, ended }
    }
}

impl From<Preview> for released::Preview {
    fn from(Preview { rule, warnings }: Preview) -> Self {
        Self { change: rule.into(), warnings }
    }
}
