//! Reads bans of git actions that are written in plain words: "force push", "amend", "push to main".

use super::limits;
use super::patterns::Banned;
use crate::activity::shell::is_option;
use crate::prose::{Phrases, Word, first_clause};
use crate::rules::pattern::Pattern;

/// The subcommands of git that people also use as English verbs.
pub const VERBS: &[&str] = &["commit", "push", "merge", "rebase"];

static FORCE_PUSH: Phrases = Phrases::new(&["use? git? force push*"]);
static PUSH: Phrases = Phrases::new(&["push*"]);
static TO: Phrases = Phrases::new(&["directly|straight? to|on the?"]);
static AMEND: Phrases = Phrases::new(&["amend a|any? commit|commits?"]);
static SKIP_HOOKS: Phrases = Phrases::new(&["skip|bypass .. hook|hooks|checks with|using|via|(? NAME"]);
static MAKE_COMMITS: Phrases = Phrases::new(&["create|make a|any? git? commit|commits"]);
static ANY_CHANGES: Phrases = Phrases::new(&["any|your? changes|anything|code"]);

/// Reads the banned git action that begins at `words[start]`, if there is one.
///
/// `allows_asking` is true if the rule says "unless asked".
pub fn at(words: &[Word], start: usize, allows_asking: bool) -> Option<Banned> {
    if let Some(banned) = push(words, start) {
        return Some(banned);
    }
    if let Some(end) = SKIP_HOOKS.end_from(words, start)
        && words[end - 1].text == "--no-verify"
    {
        return Some(Banned { patterns: vec![Pattern::run("* --no-verify")], end });
    }
    if let Some(end) = AMEND.end_from(words, start)
        && has_no_object(&words[end..])
    {
        return Some(Banned { patterns: vec![Pattern::run("git commit --amend")], end });
    }
    if allows_asking { bare_verb(words, start) } else { None }
}

/// Whether the words `after` a verb give it no object. An object narrows a ban: "never force push a shared branch"
/// allows a force push to other branches.
fn has_no_object(after: &[Word]) -> bool {
    let rest = first_clause(limits::without_reason(after));
    rest.first()
        .is_none_or(|next| next.is_one_of(&["unless", "without", "until", "ever", "or", "nor", "and", "and/or"]))
}

/// A ban of a whole subcommand, as in "do not commit unless asked".
///
/// Returns `None` if the verb has an object ("never commit secrets"), or shares one with a later verb ("never commit or
/// push to main").
fn bare_verb(words: &[Word], start: usize) -> Option<Banned> {
    let (verb, end) = match words.get(start) {
        Some(word) if word.is_one_of(VERBS) => (word.text.as_str(), start + 1),
        _ => ("commit", MAKE_COMMITS.end_from(words, start)?),
    };
    let end = ANY_CHANGES.end_from(words, end).unwrap_or(end);
    let mut later = words[end..].iter().take_while(|word| !word.is_one_of(&["unless", "without", "until"]));
    let shares_object = later.any(|word| word.is_one_of(&["to", "on", "into", "onto", "with"]));
    if shares_object || !has_no_object(&words[end..]) {
        return None;
    }
    Some(Banned { patterns: vec![Pattern::run(format!("git {verb}"))], end })
}

/// A ban of force pushes, of pushes to named branches, or of force pushes to named branches.
fn push(words: &[Word], start: usize) -> Option<Banned> {
    let git_push = |arguments: &str| Pattern::run(format!("git push {arguments}"));
    let (is_forced, end) = match FORCE_PUSH.end_from(words, start) {
        Some(end) => (true, end),
        None => (false, PUSH.end_from(words, start)?),
    };
    let Some((branches, end)) = TO.end_from(words, end).and_then(|to| branches(words, to)) else {
        if is_forced && has_no_object(&words[end..]) {
            return Some(Banned { patterns: ["--force", "-f", "* +*"].map(git_push).into(), end });
        }
        return None;
    };
    // What may come before the refspec. The `*` stands for the remote, and a `+` forces a push as `--force` does.
    let prefixes: &[_] = if is_forced { &["--force * ", "-f * ", "* +"] } else { &["* "] };
    let mut patterns = Vec::new();
    for branch in branches {
        for prefix in prefixes {
            for refspec in [branch, &format!("*:{branch}"), &format!("*refs/heads/{branch}")] {
                patterns.push(git_push(&format!("{prefix}{refspec}")));
            }
        }
        patterns.push(git_push(&format!("* +{branch}")));
    }
    Some(Banned { patterns, end })
}

/// The branches listed from the word `start` on, as in "main or `dev`", and the position just after the last one.
fn branches(words: &[Word], start: usize) -> Option<(Vec<&str>, usize)> {
    let is_name = |word: &Word| word.is_literal() && !word.text.contains(' ') && !is_option(&word.text);
    let is_branch = |word: &Word| is_name(word) || matches!(word.text.as_str(), "main" | "master");
    let listed =
        words[start..].split(|word| !is_branch(word) && !matches!(word.text.as_str(), "or" | "nor" | ",")).next()?;
    let listed = &listed[..=listed.iter().rposition(is_branch)?];
    let names = listed.iter().filter(|word| is_branch(word)).flat_map(|word| match word.text.as_str() {
        "main/master" | "master/main" => vec!["main", "master"],
        name => vec![name],
    });
    Some((names.collect(), start + listed.len()))
}
