//! Reads bans of actions on GitHub that are written in plain words: "open an issue", "merge pull requests".

use super::patterns::Banned;
use crate::prose::{Phrases, Word};
use crate::rules::pattern::Pattern;

struct Action {
    phrases: Phrases,
    command: &'static str,
    /// Texts by which a prompt may ask for the action.
    requests: &'static [&'static str],
}

static ACTIONS: [Action; 3] = [
    Action {
        phrases: Phrases::new(&["create|open|file a|an|any? new? github? issue|issues"]),
        command: "gh issue create",
        requests: &["issue"],
    },
    Action {
        phrases: Phrases::new(&[
            "create|open|submit a|any? new? pr|prs",
            "create|open|submit a|any? new? pull request|requests",
        ]),
        command: "gh pr create",
        requests: &["PR", "a pr", "pull request"],
    },
    Action {
        phrases: Phrases::new(&[
            "merge|merging a|any? pr|prs",
            "merge|merging a|any? pull request|requests",
            "pr merge|merges|merging",
        ]),
        command: "gh pr merge",
        requests: &["merge"],
    },
];

/// The action that the words from `start` name.
pub fn at(words: &[Word], start: usize) -> Option<Banned> {
    ACTIONS.iter().find_map(|action| {
        Some(Banned { patterns: vec![Pattern::run(action.command)], end: action.phrases.end_from(words, start)? })
    })
}

/// If `banned` is one of the actions, the pattern for a prompt that asks for it.
pub fn request_for(banned: &Pattern) -> Option<Pattern> {
    let action = ACTIONS.iter().find(|action| banned.command() == Some(action.command))?;
    action.requests.iter().copied().map(Pattern::user).reduce(Pattern::or)
}
