//! Reduces a sentence to its *terms*: the words that carry its meaning, without their endings.

use crate::prose::{Word, WordKind};

/// Words that a rewording adds or drops freely.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "'s", "a", "all", "also", "always", "an", "and", "any", "are", "as", "at", "be", "been", "being", "but", "by", "can",
    "do", "does", "each", "ensure", "ever", "every", "for", "from", "has", "have", "here", "in", "instead", "into", "is",
    "it", "its", "just", "longer", "make", "may", "must", "note", "now", "of", "on", "or", "our", "please", "remember",
    "shall", "should", "simply", "so", "sure", "than", "that", "the", "their", "them", "then", "there", "these", "they",
    "this", "those", "to", "very", "via", "was", "we", "were", "when", "which", "will", "with", "you", "your",
];

/// Words that deny the rest of their clause.
const DENIALS: &[&str] = &["avoid", "neither", "never", "no", "nor", "not", "rather", "without"];
/// Words that deny their whole sentence, as in "Force pushes are forbidden".
const BANS: &[&str] = &["banned", "disallowed", "discouraged", "forbidden", "prohibited"];

/// Each word stands for the first of its group.
const SYNONYMS: &[&[&str]] = &[
    &["before", "prior"],
    &["check", "verify", "confirm"],
    &["config", "configuration"],
    &["contain", "hold", "include"],
    &["database", "db"],
    &["delete", "remove"],
    &["dependency", "dep"],
    &["doc", "documentation"],
    &["edit", "change", "modify"],
    &["env", "environment"],
    &["folder", "directory", "directories"],
    &["large", "big"],
    &["live", "located", "kept", "stored", "reside"],
    &["need", "require", "depend"],
    &["repo", "repository"],
    &["run", "execute", "invoke"],
    &["small", "short", "brief", "concise"],
    &["start", "begin", "launch"],
    &["use", "prefer"],
];

const NUMBERS: &[&str] = &["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

#[derive(Clone)]
pub struct Term {
    pub stem: String,
    /// Whether it is a number, or a part of code or of a name.
    pub is_value: bool,
    is_denied: bool,
    /// Whether it is the first term after a denial, and so the one that the denial is surely about.
    follows_denial: bool,
}

/// The terms of one sentence, in order.
#[derive(Clone)]
pub struct Terms(pub Vec<Term>);

impl Terms {
    pub fn of(words: &[Word]) -> Self {
        let is_plain = |word: &Word, texts| word.kind == WordKind::Plain && word.is_one_of(texts);
        let is_ban = words.iter().any(|word| is_plain(word, BANS));
        let (mut terms, mut is_denied, mut follows_denial) = (Vec::new(), false, false);
        for (index, word) in words.iter().enumerate() {
            let completes = |first, second| word.text == second && index > 0 && words[index - 1].text == first;
            if word.kind == WordKind::Punctuation {
                (is_denied, follows_denial) = (false, false);
            } else if is_plain(word, DENIALS) || completes("instead", "of") {
                (is_denied, follows_denial) = (true, true);
            } else if !is_plain(word, FILLERS) && !is_plain(word, BANS) && !completes("the", "only") {
                let is_value = word.is_literal() || word.kind == WordKind::Number || is_plain(word, NUMBERS);
                // Code is split as plain text is, so that adding backticks changes no term.
                for part in
                    word.text.split(|character: char| !character.is_alphanumeric()).filter(|part| !part.is_empty())
                {
                    terms.push(Term { stem: meaning(part), is_value, is_denied: is_denied || is_ban, follows_denial });
                }
                follows_denial = false;
            }
        }
        Self(terms)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn has(&self, stem: &str) -> bool {
        self.0.iter().any(|term| term.stem == stem)
    }

    /// The terms that `other` lacks.
    pub fn without<'t>(&'t self, other: &Self) -> Vec<&'t Term> {
        self.0.iter().filter(|term| !other.has(&term.stem)).collect()
    }

    /// The share of both sentences' terms that the other one has too, in percent.
    pub fn likeness(&self, other: &Self) -> usize {
        let shared = |one: &Self, other: &Self| one.0.iter().filter(|term| other.has(&term.stem)).count();
        100 * (shared(self, other) + shared(other, self)) / (self.len() + other.len()).max(1)
    }

    /// Whether this sentence denies something that `other` only affirms.
    pub fn denies(&self, other: &Self) -> bool {
        let is_always = |terms: &Self, stem: &str, is_denied: bool| {
            terms.has(stem) && terms.0.iter().all(|term| term.stem != stem || term.is_denied == is_denied)
        };
        let mut denied = self.0.iter().filter(|term| term.follows_denial);
        denied.any(|term| is_always(self, &term.stem, true) && is_always(other, &term.stem, false))
    }
}

/// One spelling for all forms and synonyms of `word`.
pub fn meaning(word: &str) -> String {
    let word = word.to_lowercase();
    if let Some(number) = NUMBERS.iter().position(|&name| name == word) {
        return number.to_string();
    }
    let own = stem(&word);
    let is_same = |synonym: &&str| synonym.starts_with(own) && stem(synonym) == own;
    SYNONYMS.iter().find(|group| group.iter().any(is_same)).map_or(own, |group| stem(group[0])).to_owned()
}

fn stem(word: &str) -> &str {
    if !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return word;
    }
    let strip = |ending: &&str| word.strip_suffix(ending).filter(|stem| stem.len() > 1);
    let stem = ["ing", "ies", "ied", "ed", "es", "s", "e", "y"].iter().find_map(strip).unwrap_or(word);
    // "Commit" and "committing" differ by a doubled letter too.
    match stem.as_bytes() {
        [_, .., one, other] if one == other => &stem[..stem.len() - 1],
        _ => stem,
    }
}
