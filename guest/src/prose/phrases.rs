//! A small pattern language for finding phrases in a sentence.
//!
//! A phrase is a list of slots with spaces between them. Each slot is one of these:
//!
//! | Slot | Matches |
//! |---|---|
//! | `fail\|break` | either word |
//! | `flak*` | any word that starts with `flak` |
//! | `the\|a?` | one of those words, or nothing |
//! | `..` | any 0 to 5 words |
//! | `...` | any 0 to 25 words |
//! | `^`, `$` | the start and the end of a clause |
//! | `NAME` | a code span, or an identifier without backticks |
//! | `NUMBER` | a number in digits |
//! | `FAULT` and other capitals | any word of that class in [`CLASSES`] |

use std::ops::Range;
use std::sync::OnceLock;

use super::{Word, WordKind};

/// Named groups of words. A slot can use the name in place of listing the words.
const CLASSES: [(&str, &str); 6] = [
    ("BE", "is|are|was|were|be|been|being"),
    ("COUNT", "NUMBER|one|two|three|four|five|six|seven|eight|nine|ten|few|several|both"),
    ("FAULT", "failure*|fails|error*|warning*|flake*|breakage*|violation*|timeout*|reds|finding*|diagnostic*"),
    (
        "FAILS",
        "fail|fails|failed|failing|flak*|red|broken|breaks|hang|hangs|crash|crashes|timeout*|unstable|unreliable",
    ),
    ("TEST", "test|tests|spec|specs|suite|suites|case|cases|check|checks|job|jobs"),
    (
        "VERB",
        "activate|add|apply|ask|avoid|begin|bump|call|check|clean|commit|create|delete|document|edit|ensure|export|favor|\
        favour|fix|follow|format|include|install|invoke|keep|leave|limit|lint|mark|mention|name|open|pass|pin|prefer|\
        prefix|push|put|quote|read|rebase|regenerate|remember|remove|rerun|restart|run|set|sign|sort|squash|stage|start|\
        stick|tag|treat|update|use|verify|wrap|write",
    ),
];

/// A set of phrases, which matches wherever any one of them does. The phrases are compiled on first use.
pub struct Phrases {
    source: &'static [&'static str],
    phrases: OnceLock<Vec<Vec<Slot>>>,
}

enum Slot {
    Word { choices: Vec<&'static str>, optional: bool },
    Gap(usize),
    Start,
    End,
}

impl Phrases {
    pub const fn new(source: &'static [&'static str]) -> Self {
        Self { source, phrases: OnceLock::new() }
    }

    pub fn are_in(&self, words: &[Word]) -> bool {
        self.find(words).is_some()
    }

    /// The positions of the words that the leftmost match covers.
    pub fn find(&self, words: &[Word]) -> Option<Range<usize>> {
        (0..words.len()).find_map(|start| Some(start..self.end_from(words, start)?))
    }

    /// If a phrase matches at the word `start`, returns the position just after the match.
    pub fn end_from(&self, words: &[Word], start: usize) -> Option<usize> {
        let compile = || self.source.iter().map(|phrase| phrase.split(' ').map(Slot::new).collect()).collect();
        self.phrases.get_or_init(compile).iter().find_map(|slots| match_slots(slots, words, start))
    }
}

impl Slot {
    fn new(source: &'static str) -> Self {
        let class =
            |name: &'static str| CLASSES.iter().find(|&&(class, _)| class == name).map_or(name, |(_, words)| words);
        match source {
            ".." => Self::Gap(5),
            "..." => Self::Gap(25),
            "^" => Self::Start,
            "$" => Self::End,
            _ => Self::Word {
                choices: source.trim_end_matches('?').split('|').flat_map(|name| class(name).split('|')).collect(),
                optional: source.ends_with('?'),
            },
        }
    }
}

/// Matches `slots` against the words from position `at`, and returns the position just after the match.
fn match_slots(slots: &[Slot], words: &[Word], at: usize) -> Option<usize> {
    let Some((slot, rest)) = slots.split_first() else { return Some(at) };
    let is_clause_edge = |at: usize| words.get(at).is_none_or(|word| word.kind == WordKind::Punctuation);
    match slot {
        Slot::Start if at == 0 || is_clause_edge(at - 1) => match_slots(rest, words, at),
        Slot::End if is_clause_edge(at) => match_slots(rest, words, at),
        Slot::Start | Slot::End => None,
        Slot::Gap(most) => (at..=words.len().min(at + most)).find_map(|at| match_slots(rest, words, at)),
        Slot::Word { choices, optional } => {
            if let Some(word) = words.get(at)
                && choices.iter().any(|choice| word_matches(word, choice))
                && let Some(end) = match_slots(rest, words, at + 1)
            {
                return Some(end);
            }
            if *optional { match_slots(rest, words, at) } else { None }
        }
    }
}

fn word_matches(word: &Word, choice: &str) -> bool {
    match word.kind {
        WordKind::Code | WordKind::Name => choice == "NAME",
        WordKind::Number => choice == "NUMBER",
        WordKind::Quoted => false,
        WordKind::Plain | WordKind::Punctuation => {
            choice.strip_suffix('*').map_or(word.text == choice, |start| word.text.starts_with(start))
        }
    }
}
