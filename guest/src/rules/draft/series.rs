//! A ban of several things: "never force push, amend or push to main".
//!
//! A draft that left one of them out would call a session that did it effective, so it is all of them or no draft.

use super::banned::{self, Banned};
use super::{git, limits};
use crate::prose::{Phrases, Word};

/// Words that may close a part and add nothing to it.
#[rustfmt::skip]
const CLOSING: &[&str] = &[
    "command", "commands", "file", "files", "folder", "directory", "branch", "branches", "changes", "anything", "by",
    "hand", "manually", "directly", "ever", ")",
];

static OR: Phrases = Phrases::new(&[",? or|nor|and/or"]);
static AND: Phrases = Phrases::new(&[", and?", "and"]);
/// Makes the last thing named the right one: "`rg`, not `grep`, and `fd`, not `find`".
static CONTRAST: Phrases = Phrases::new(&[",? instead|rather of|than", ",? not|over NAME"]);
/// Opens a remark, or a ban of its own.
static ASIDE: Phrases = Phrases::new(&[
    "it|they|this|that|we|you|even|as|so|but|please|always|just|only|instead|unless|without|until",
    "never|avoid|do|not|no",
]);
/// May open what to do in its place: "never use `npm`, use `pnpm`".
static ADVICE: Phrases = Phrases::new(&["use|run|call|invoke|prefer|edit|modify|change"]);

/// What follows a part of a ban.
enum Sequel {
    End,
    /// Another part, from this word on.
    Part(usize),
    /// Words that may ban more.
    Unclear,
}

/// All that is banned from word `start` on. `is_asked` when a person may ask for it.
pub fn at(words: &[Word], start: usize, is_asked: bool) -> Option<Banned> {
    let (mut patterns, mut end) = banned::at(words, start, is_asked)?;
    loop {
        match sequel(words, start, end, is_asked) {
            Sequel::End => return Some((patterns, end)),
            Sequel::Part(next) if !limits::narrow(&words[end..next]) => {
                let (more, after) = banned::at(words, next, is_asked)?;
                patterns.extend(more);
                end = after;
            }
            Sequel::Part(_) | Sequel::Unclear => return None,
        }
    }
}

/// For a ban whose parts so far are the words from `start` to `end`.
fn sequel(words: &[Word], start: usize, end: usize, is_asked: bool) -> Sequel {
    let words = &words[..end + limits::without_reason(&words[end..]).len()];
    let end = past_closing(words, end);
    if CONTRAST.end_from(words, end).is_some() {
        return Sequel::Unclear;
    }
    if let Some(next) = OR.end_from(words, end) {
        return Sequel::Part(next);
    }
    let rest = words[end..]
        .split(|word| matches!(word.text.as_str(), ";" | ":" | "—" | "–" | "-" | "unless" | "without" | "until"))
        .next()
        .unwrap_or_default();
    let has = |wanted: &[&str]| rest.iter().any(|word| wanted.contains(&word.text.as_str()));
    let goes_on = has(&["or", "nor", "and/or"]);
    let Some(next) = AND.end_from(words, end).filter(|&next| next < words.len()) else {
        return if goes_on { Sequel::Unclear } else { Sequel::End };
    };
    // A comma may part two things that are banned, or the ban from whatever else the sentence says.
    if ASIDE.end_from(words, next).is_some() || has(&["instead"]) {
        Sequel::End
    } else if ADVICE.end_from(words, next).is_some() {
        if goes_on && words[next] != words[start] { Sequel::Unclear } else { Sequel::End }
    } else if goes_on || words[end].text == "and" && git::VERBS.contains(&words[start].text.as_str()) {
        Sequel::Part(next)
    } else if has(&["and"])
        || rest[1..].iter().any(|word| word.text == ",")
        || banned::at(words, next, is_asked).is_some()
    {
        Sequel::Unclear
    } else {
        Sequel::End
    }
}

/// The first word from `end` on that neither closes a part nor is a remark in brackets.
fn past_closing(words: &[Word], end: usize) -> usize {
    let mut rest = &words[end..];
    loop {
        rest = match rest {
            [word, after @ ..] if CLOSING.contains(&word.text.as_str()) => after,
            [open, first, ..] if open.text == "(" && first.text != "or" => {
                &rest[rest.iter().take_while(|word| word.text != ")").count()..]
            }
            _ => return words.len() - rest.len(),
        };
    }
}
