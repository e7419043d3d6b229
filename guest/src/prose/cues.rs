//! Phrases to look for in a sentence.
//!
//! | In a phrase | Stands for |
//! |---|---|
//! | `fail\|break` | either word |
//! | `flak*` | a word that starts so |
//! | `the\|a?` | one of those, or nothing |
//! | `..`, `...` | up to 5 words, up to 25 |
//! | `^`, `$` | the start and the end of a clause |
//! | `NAME`, `NUMBER` | code or a bare identifier, a number |
//! | `FAULT` and other capitals | any word of that class |

use std::ops::Range;
use std::sync::OnceLock;

use super::{Kind, Word};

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
        "activate|add|apply|ask|avoid|bump|call|check|clean|commit|create|delete|document|edit|ensure|export|favor|\
        favour|fix|follow|format|include|install|invoke|keep|leave|limit|lint|mark|mention|name|open|pass|pin|prefer|\
        prefix|push|put|quote|read|rebase|regenerate|remember|remove|rerun|restart|run|set|sign|sort|squash|start|\
        stick|tag|treat|update|use|verify|wrap|write",
    ),
];

/// Phrases, any of which will do.
pub struct Cues {
    source: &'static [&'static str],
    phrases: OnceLock<Vec<Vec<Slot>>>,
}

enum Slot {
    Word { choices: Vec<&'static str>, optional: bool },
    Gap(usize),
    Start,
    End,
}

impl Cues {
    pub const fn new(source: &'static [&'static str]) -> Self {
        Self { source, phrases: OnceLock::new() }
    }

    pub fn are_in(&self, words: &[Word]) -> bool {
        self.find(words).is_some()
    }

    /// The first words that a phrase covers.
    pub fn find(&self, words: &[Word]) -> Option<Range<usize>> {
        (0..words.len()).find_map(|start| Some(start..self.end_from(words, start)?))
    }

    /// Where a phrase that begins at `start` ends.
    pub fn end_from(&self, words: &[Word], start: usize) -> Option<usize> {
        let compile = || self.source.iter().map(|phrase| phrase.split(' ').map(Slot::new).collect()).collect();
        self.phrases.get_or_init(compile).iter().find_map(|slots| fill(slots, words, start))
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

/// Where `slots` end when they begin at word `at`.
fn fill(slots: &[Slot], words: &[Word], at: usize) -> Option<usize> {
    let Some((slot, rest)) = slots.split_first() else { return Some(at) };
    let parts_clauses = |at: Option<usize>| at.and_then(|at| words.get(at)).is_none_or(|word| word.kind == Kind::Mark);
    match slot {
        Slot::Start => parts_clauses(at.checked_sub(1)).then(|| fill(rest, words, at))?,
        Slot::End => parts_clauses(Some(at)).then(|| fill(rest, words, at))?,
        Slot::Gap(most) => (at..=words.len().min(at + most)).find_map(|at| fill(rest, words, at)),
        Slot::Word { choices, optional } => {
            let word = words.get(at).filter(|word| choices.iter().any(|choice| is(word, choice)));
            word.and_then(|_| fill(rest, words, at + 1)).or_else(|| optional.then(|| fill(rest, words, at))?)
        }
    }
}

fn is(word: &Word, choice: &str) -> bool {
    match word.kind {
        Kind::Code | Kind::Name => choice == "NAME",
        Kind::Number => choice == "NUMBER",
        Kind::Quoted => false,
        Kind::Plain | Kind::Mark => {
            choice.strip_suffix('*').map_or(word.text == choice, |start| word.text.starts_with(start))
        }
    }
}
