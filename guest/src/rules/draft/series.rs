//! Reads a ban with several parts, such as "never force push, amend or push to main".
//!
//! Either every part gets patterns or the rule gets no draft. A draft that left out one part would report the rule as
//! kept in a session that broke that part.

use super::patterns::Banned;
use super::{banned, git, github, limits};
use crate::prose::{Phrases, Word};

static OR: Phrases = Phrases::new(&[",? or|nor|and/or"]);
static AND: Phrases = Phrases::new(&[", and?", "and"]);
/// A contrast, which shows that the thing just named is recommended. In "use `rg`, not `grep`, and `fd`, not `find`",
/// `fd` is not banned.
static CONTRAST: Phrases = Phrases::new(&[",? instead|rather of|than", ",? not|over NAME"]);
/// Words after a comma that begin a remark or a separate ban, and so end this ban.
static ASIDE: Phrases = Phrases::new(&[
    "it|they|this|that|we|you|even|as|so|but|please|always|just|only|instead|unless|without|until",
    "never|avoid|do|not|no",
]);
/// Verbs after a comma that may begin advice on what to do instead: "never use `npm`, use `pnpm`".
static ADVICE: Phrases = Phrases::new(&["use|run|call|invoke|prefer|edit|modify|change"]);

/// What comes after one part of a ban.
enum Continuation {
    /// The ban is complete.
    End,
    /// Another part begins at this word.
    Part(usize),
    /// The following words may or may not ban something more.
    Unclear,
}

/// Everything that the words from `start` ban. `allows_asking` is true if the rule says "unless asked".
pub fn at(words: &[Word], start: usize, allows_asking: bool) -> Option<Banned> {
    let mut all = banned::at(words, start, allows_asking)?;
    loop {
        match continuation(words, start, all.end, allows_asking) {
            Continuation::End => return Some(all),
            Continuation::Part(next) if !limits::narrow_the_rule(&words[all.end..next]) => {
                let part = banned::at(words, next, allows_asking)?;
                all.patterns.extend(part.patterns);
                all.end = part.end;
            }
            Continuation::Part(_) | Continuation::Unclear => return None,
        }
    }
}

/// Decides what follows a ban whose parts so far are `words[start..end]`.
fn continuation(words: &[Word], start: usize, end: usize, allows_asking: bool) -> Continuation {
    let words = &words[..end + limits::without_reason(&words[end..]).len()];
    let end = skip_filler(words, end);
    if CONTRAST.end_from(words, end).is_some() {
        return Continuation::Unclear;
    }
    if let Some(next) = OR.end_from(words, end) {
        return Continuation::Part(next);
    }
    let rest = words[end..]
        .split(|word| matches!(word.text.as_str(), ";" | ":" | "—" | "–" | "-" | "unless" | "without" | "until"))
        .next()
        .unwrap_or_default();
    let has = |wanted: &[&str]| rest.iter().any(|word| wanted.contains(&word.text.as_str()));
    let has_or = has(&["or", "nor", "and/or"]);
    let Some(next) = AND.end_from(words, end).filter(|&next| next < words.len()) else {
        return if has_or { Continuation::Unclear } else { Continuation::End };
    };
    // A comma or an "and" comes next. It may begin another banned thing, or the rest of the sentence.
    if ASIDE.end_from(words, next).is_some() || has(&["instead"]) {
        Continuation::End
    } else if ADVICE.end_from(words, next).is_some() {
        if has_or && words[next] != words[start] { Continuation::Unclear } else { Continuation::End }
    } else if has_or || words[end].text == "and" && git::VERBS.contains(&words[start].text.as_str()) {
        Continuation::Part(next)
    } else if has(&["and"])
        || rest[1..].iter().any(|word| word.text == ",")
        || banned::at(words, next, allows_asking).is_some() && github::at(words, next).is_none()
    {
        Continuation::Unclear
    } else {
        Continuation::End
    }
}

/// The first position from `end` on that holds neither trailing filler nor a remark in parentheses.
fn skip_filler(words: &[Word], end: usize) -> usize {
    let mut rest = &words[end..];
    loop {
        rest = match rest {
            [word, after @ ..] if word.is_one_of(limits::TRAILING_FILLER) => after,
            [open, first, ..] if open.text == "(" && first.text != "or" => {
                &rest[rest.iter().take_while(|word| word.text != ")").count()..]
            }
            _ => return words.len() - rest.len(),
        };
    }
}
