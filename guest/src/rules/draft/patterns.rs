//! The patterns of a draft, while it is being built.

use std::collections::BTreeSet;

use crate::base::wit::findings::Patterns;
use crate::rules::pattern::Pattern;

/// The same lists as the registry's [`Patterns`], holding syntax trees in place of text.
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

impl From<DraftPatterns> for Patterns {
    fn from(draft: DraftPatterns) -> Self {
        let print = |patterns: Vec<Pattern>| patterns.iter().map(Pattern::to_string).collect();
        Self {
            when: print(draft.when),
            prevent: print(draft.prevent),
            allow: print(draft.allow),
            require: print(draft.require),
            since: print(draft.since),
            then: print(draft.then),
            waste: Vec::new(),
            consult: print(draft.consult),
        }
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
