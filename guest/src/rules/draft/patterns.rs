//! The patterns of a draft, while it is being built.

use std::collections::BTreeSet;

use crate::rules::pattern::Pattern;
use crate::rules::registry::{Flag, FlaggedPattern};

/// The syntax trees of a draft's patterns, under their flags.
#[derive(Default)]
pub struct DraftPatterns {
    /// What the patterns judge, if that is less than the rule's wording says.
    pub title: Option<String>,
    pub when: Vec<Pattern>,
    pub prevent: Vec<Pattern>,
    pub allow: Vec<Pattern>,
    pub require: Vec<Pattern>,
    pub since: Vec<Pattern>,
    pub then: Vec<Pattern>,
    pub consult: Vec<Pattern>,
}

impl DraftPatterns {
    /// The patterns as the registry takes them.
    pub fn flagged(&self) -> Vec<FlaggedPattern> {
        let lists = [
            (Flag::When, &self.when),
            (Flag::Prevent, &self.prevent),
            (Flag::Allow, &self.allow),
            (Flag::Require, &self.require),
            (Flag::Since, &self.since),
            (Flag::Then, &self.then),
            (Flag::Consult, &self.consult),
        ];
        lists.iter().flat_map(|(flag, list)| list.iter().map(|pattern| flag.with(pattern.to_string()))).collect()
    }
}

/// What one stretch of a sentence bans.
pub struct Banned {
    pub patterns: Vec<Pattern>,
    /// The position just after the stretch's last word.
    pub end: usize,
}

/// `patterns` in the same order, without repeats.
pub fn distinct(patterns: impl IntoIterator<Item = Pattern>) -> Vec<Pattern> {
    let mut seen = BTreeSet::new();
    patterns.into_iter().filter(|pattern| seen.insert(pattern.clone())).collect()
}
