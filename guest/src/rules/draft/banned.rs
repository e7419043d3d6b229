//! One thing that the words after "never" name.

use super::{git, mentions};
use crate::prose::{Phrases, Word, WordKind};

/// Words that may stand between a ban and what it bans, and those that may stand between the things that it bans.
#[rustfmt::skip]
const LEADING: &[&str] = &[
    "use", "using", "run", "running", "call", "calling", "invoke", "pass", "add", "with", "via", "through", "ever",
    "directly", "the", "a", "an", "any", "destructive", "dangerous", "git", "these", "such", "as", "e.g", "(", ":",
];
const JOINING: &[&str] = &["bare", "plain", "raw", "direct", "or", "nor", "and", ",", "commands", "command", "like"];

static CHANGING: Phrases =
    Phrases::new(&["hand|manually|directly? edit|modify|touch|change|alter|overwrite|write to|in?"]);
static READING: Phrases = Phrases::new(&["read|open|print|cat"]);
static ALSO: Phrases = Phrases::new(&[",? or|nor", ","]);
/// Words that may stand before a path and still mean all of it, and those that may stand between paths.
#[rustfmt::skip]
const WHOLE: &[&str] = &[
    "the", "any", "a", "all", "anything", "file", "files", "code", "contents", "folder", "directory", "generated",
    "vendored", "auto", "in", "under", "inside", "within", "of", "to", "or", "(", ":",
];
const BETWEEN: &[&str] = &["or", "nor", "and", ",", "the", "file", "files", "folder", "directory"];

/// The patterns for what is banned, and where the words that name it end.
pub type Banned = (Vec<String>, usize);

/// What is banned from word `start` on. `is_asked` when a person may ask for it.
pub fn at(words: &[Word], start: usize, is_asked: bool) -> Option<Banned> {
    let banned = files(words, start).or_else(|| git::at(words, start, is_asked)).or_else(|| commands(words, start));
    banned.filter(|(patterns, _)| !patterns.is_empty())
}

fn files(words: &[Word], start: usize) -> Option<Banned> {
    let verb = |at| {
        let changing = CHANGING.end_from(words, at).map(|end| ("edit", end));
        changing.or_else(|| Some(("read", READING.end_from(words, at)?)))
    };
    // "Never read or edit `.env`."
    let next_verb = |&(_, end): &(_, usize)| verb(ALSO.end_from(words, end)?);
    let verbs: Vec<_> = std::iter::successors(verb(start), next_verb).collect();
    let &(_, end) = verbs.last()?;
    let object = words[end..]
        .split(|word| matches!(word.text.as_str(), ";" | "—" | "-" | "(" | ":" | "," | "use" | "run" | "edit"))
        .next()?;
    let (mut named, mut after) = globs(words, end);
    // "`gen/` is generated: do not edit it."
    if named.is_empty()
        && object
            .iter()
            .all(|word| matches!(word.text.as_str(), "it" | "them" | "by" | "hand" | "directly" | "manually"))
    {
        (named, after) = (globs(words, 0).0, end);
    }
    let patterns = verbs.iter().flat_map(|(kind, _)| named.iter().map(move |glob| format!("{kind}:{glob}")));
    Some((patterns.collect(), after))
}

/// The paths that begin at `start`, and where they end. "The version in `package.json`" is only a part of a file, and
/// gives none.
pub fn globs(words: &[Word], start: usize) -> (Vec<String>, usize) {
    let (mut globs, mut end) = (Vec::new(), start);
    for (index, word) in words.iter().enumerate().skip(start) {
        if let Some(glob) = mentions::glob(word) {
            globs.push(glob);
            end = index + 1;
        } else if !(if globs.is_empty() { WHOLE } else { BETWEEN }).contains(&word.text.as_str()) {
            break;
        }
    }
    (globs, end)
}

/// None when one of the commands has no pattern.
fn commands(words: &[Word], start: usize) -> Option<Banned> {
    // The verb of "never commit with `--amend`", and not of "never commit or use `--amend`".
    let verb = words
        .get(start)
        .filter(|word| git::VERBS.contains(&word.text.as_str()) && ALSO.end_from(words, start + 1).is_none());
    let git = verb.map(|verb| format!("run:git {}", verb.text));
    let (mut patterns, mut end) = (Vec::<String>::new(), start + usize::from(verb.is_some()));
    for (index, word) in words.iter().enumerate().skip(end) {
        if index == end
            && word.kind != WordKind::Code
            && patterns.last().is_some_and(|last| last.split(' ').any(|part| part == word.text))
        {
            // The rest of a command that stands without backticks.
        } else if word.is_literal() && word.text.starts_with("--") && !word.text.contains(' ') {
            // Any program may have a `--force`, and few a `--no-verify`.
            let program = git.as_deref().or(word.text[2..].contains('-').then_some("run:*"))?;
            patterns.push(format!("{program} {}", word.text));
        } else if !mentions::commands(words, index).is_empty() {
            patterns.extend(Some(mentions::whole_command(words, index)).filter(|whole| !whole.is_empty())?);
        } else if JOINING.contains(&word.text.as_str()) || patterns.is_empty() && LEADING.contains(&word.text.as_str())
        {
            continue;
        } else {
            break;
        }
        end = index + 1;
    }
    Some((patterns, end))
}
