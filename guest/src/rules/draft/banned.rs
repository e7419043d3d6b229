//! Reads one thing that a ban forbids: some files, an action in git or on GitHub, or some commands.

use super::patterns::Banned;
use super::{git, github, mentions};
use crate::prose::{Phrases, Word, WordKind};
use crate::rules::pattern::Pattern;

/// Filler words that may come between "never" and the first banned command.
#[rustfmt::skip]
const BEFORE_COMMANDS: &[&str] = &[
    "use", "using", "run", "running", "call", "calling", "invoke", "pass", "add", "with", "via", "through", "ever",
    "directly", "the", "a", "an", "any", "destructive", "dangerous", "git", "these", "such", "as", "e.g", "(", ":",
];
/// Filler words that may come before or between banned commands.
const BETWEEN_COMMANDS: &[&str] =
    &["bare", "plain", "raw", "direct", "or", "nor", "and", ",", "commands", "command", "like"];

static CHANGING: Phrases =
    Phrases::new(&["hand|manually|directly? edit|modify|touch|change|alter|overwrite|write to|in?"]);
static READING: Phrases = Phrases::new(&["read|open|print|cat"]);
static ALSO: Phrases = Phrases::new(&[",? or|nor", ","]);
/// Filler words that may come before a path without narrowing it, as in "any files under `gen/`".
#[rustfmt::skip]
const BEFORE_PATHS: &[&str] = &[
    "the", "any", "a", "all", "anything", "file", "files", "code", "contents", "folder", "directory", "generated",
    "vendored", "auto", "in", "under", "inside", "within", "of", "to", "or", "(", ":",
];
/// Filler words that may come between banned paths.
const BETWEEN_PATHS: &[&str] = &["or", "nor", "and", ",", "the", "file", "files", "folder", "directory"];

/// The phrases that open a ban. The words after one of them name what is forbidden.
pub static BAN: Phrases = Phrases::new(&[
    "instead of",
    "rather than",
    "in place of",
    "do|must|should|may not",
    "^ and|but? not|no",
    "never|avoid",
]);

/// The one thing that the words from `start` ban. `allows_asking` is true if the rule says "unless asked".
pub fn at(words: &[Word], start: usize, allows_asking: bool) -> Option<Banned> {
    let banned = github::at(words, start)
        .or_else(|| files(words, start))
        .or_else(|| git::at(words, start, allows_asking))
        .or_else(|| commands(words, start))?;
    if banned.patterns.is_empty() { None } else { Some(banned) }
}

/// A ban of editing or reading files. It may have several verbs: "never read or edit `.env`".
fn files(words: &[Word], start: usize) -> Option<Banned> {
    let (verb, mut verbs_end) = file_verb(words, start)?;
    let mut verbs = vec![verb];
    while let Some(next) = ALSO.end_from(words, verbs_end)
        && let Some((verb, end)) = file_verb(words, next)
    {
        verbs.push(verb);
        verbs_end = end;
    }
    let (mut named, mut end) = globs(words, verbs_end);
    // In "`gen/` is generated: do not edit it", the paths are at the start of the sentence.
    let ends_object = |word: &Word| word.is_one_of(&[";", "—", "-", "(", ":", ",", "use", "run", "edit"]);
    let object = words[verbs_end..].split(ends_object).next()?;
    if named.is_empty()
        && object.iter().all(|word| word.is_one_of(&["it", "them", "by", "hand", "directly", "manually"]))
    {
        (named, end) = (globs(words, 0).0, verbs_end);
    }
    // "Never read `config.json` directly" is about what the program does, and not about what the agent looks at.
    if READING.end_from(words, start).is_some() && words[end..].iter().any(|word| word.text == "directly") {
        return None;
    }
    let patterns = verbs.into_iter().flat_map(|verb| named.iter().cloned().map(verb)).collect();
    Some(Banned { patterns, end })
}

/// Makes the pattern for editing, or for reading, the files that a glob matches.
type FileVerb = fn(String) -> Pattern;

/// The verb of editing or reading at the word `start`, and the position just after it.
fn file_verb(words: &[Word], start: usize) -> Option<(FileVerb, usize)> {
    match CHANGING.end_from(words, start) {
        Some(end) => Some((Pattern::edit, end)),
        None => Some((Pattern::read, READING.end_from(words, start)?)),
    }
}

/// The globs for the paths listed from the word `start` on, and the position just after the last one.
///
/// The list stops at the first word that is neither a path nor filler. So "the version in `package.json`", which means
/// only a part of that file, gives no glob.
pub fn globs(words: &[Word], start: usize) -> (Vec<String>, usize) {
    let (mut globs, mut end) = (Vec::new(), start);
    for (index, word) in words.iter().enumerate().skip(start) {
        if let Some(glob) = mentions::glob(word) {
            globs.push(glob);
            end = index + 1;
        } else if !(if globs.is_empty() { BEFORE_PATHS } else { BETWEEN_PATHS }).contains(&word.text.as_str()) {
            break;
        }
    }
    (globs, end)
}

/// A ban of commands or options. Returns `None` if any of them has no exact pattern.
fn commands(words: &[Word], start: usize) -> Option<Banned> {
    // In "never commit with `--amend`", the option belongs to `git commit`. In "never commit or use `--amend`" it
    // does not.
    let mut git_command = None;
    let mut end = start;
    if let Some(verb) = words.get(start)
        && verb.is_one_of(git::VERBS)
        && ALSO.end_from(words, start + 1).is_none()
    {
        git_command = Some(format!("git {}", verb.text));
        end += 1;
    }
    let mut patterns = Vec::<Pattern>::new();
    for (index, word) in words.iter().enumerate().skip(end) {
        let previous = patterns.last().and_then(Pattern::command).unwrap_or_default();
        if index == end && word.kind != WordKind::Code && previous.split(' ').skip(1).any(|part| part == word.text) {
            // The previous pattern already covers this word, like "stash" in a "git stash" without backticks.
        } else if word.is_literal() && word.text.starts_with("--") && !word.text.contains(' ') {
            // An option of several words, such as `--no-verify`, is rare enough to ban for every program.
            // One such as `--force` is not.
            let program = match &git_command {
                Some(command) => command,
                None if word.text[2..].contains('-') => "*",
                None => return None,
            };
            patterns.push(Pattern::run(format!("{program} {}", word.text)));
        } else if !mentions::commands(words, index).is_empty() {
            let exact = mentions::exact_command(words, index);
            if exact.is_empty() {
                return None;
            }
            patterns.extend(exact);
        } else if word.is_one_of(BETWEEN_COMMANDS) || patterns.is_empty() && word.is_one_of(BEFORE_COMMANDS) {
            continue;
        } else {
            break;
        }
        end = index + 1;
    }
    Some(Banned { patterns, end })
}
