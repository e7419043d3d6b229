//! What a ban says of git in plain words: "force push", "amend", "push to main".

use super::banned::Banned;
use super::limits;
use crate::activity::shell::is_option;
use crate::prose::{Phrases, Word, first_clause};

pub const VERBS: &[&str] = &["commit", "push", "merge", "rebase"];

static FORCE_PUSH: Phrases = Phrases::new(&["use? git? force push*"]);
static PUSH: Phrases = Phrases::new(&["push*"]);
static TO: Phrases = Phrases::new(&["directly|straight? to|on the?"]);
static AMEND: Phrases = Phrases::new(&["amend a|any? commit|commits?"]);
static SKIP_HOOKS: Phrases = Phrases::new(&["skip|bypass .. hook|hooks|checks with|using|via|(? NAME"]);
static MAKE_COMMITS: Phrases = Phrases::new(&["create|make a|any? git? commit|commits"]);
static ANY_CHANGES: Phrases = Phrases::new(&["any|your? changes|anything|code"]);

/// `is_asked` when a person may ask for it.
pub fn at(words: &[Word], start: usize, is_asked: bool) -> Option<Banned> {
    let one = |command: &str, end| (vec![format!("run:{command}")], end);
    let skips_hooks = SKIP_HOOKS.end_from(words, start).filter(|&end| words[end - 1].text == "--no-verify");
    let amends = AMEND.end_from(words, start).filter(|&end| is_whole(&words[end..]));
    push(words, start)
        .or_else(|| Some(one("* --no-verify", skips_hooks?)))
        .or_else(|| Some(one("git commit --amend", amends?)))
        .or_else(|| bare_verb(words, start).filter(|_| is_asked).map(|(verb, end)| one(&format!("git {verb}"), end)))
}

/// Whether a verb stands without an object. "Never force push a shared branch" allows it on another.
fn is_whole(after: &[Word]) -> bool {
    let rest = first_clause(limits::without_reason(after));
    rest.first().is_none_or(|next| {
        matches!(next.text.as_str(), "unless" | "without" | "until" | "ever" | "or" | "nor" | "and" | "and/or")
    })
}

/// "Do not commit unless asked" bans the command, where "never commit secrets" and "never commit or push to main" do not.
fn bare_verb(words: &[Word], start: usize) -> Option<(&str, usize)> {
    let verb =
        words.get(start).filter(|word| VERBS.contains(&word.text.as_str())).map(|word| (word.text.as_str(), start + 1));
    let (verb, end) = verb.or_else(|| Some(("commit", MAKE_COMMITS.end_from(words, start)?)))?;
    let end = ANY_CHANGES.end_from(words, end).unwrap_or(end);
    let mut others =
        words[end..].iter().take_while(|word| !matches!(word.text.as_str(), "unless" | "without" | "until"));
    let shares_object = others.any(|word| matches!(word.text.as_str(), "to" | "on" | "into" | "onto" | "with"));
    (is_whole(&words[end..]) && !shares_object).then_some((verb, end))
}

fn push(words: &[Word], start: usize) -> Option<Banned> {
    let forced = FORCE_PUSH.end_from(words, start);
    let end = forced.or_else(|| PUSH.end_from(words, start))?;
    let Some((branches, end)) = TO.end_from(words, end).and_then(|to| branches(words, to)) else {
        let ways = ["--force", "-f", "* +*"].map(|way| format!("run:git push {way}"));
        return (forced.is_some() && is_whole(&words[end..])).then(|| (ways.into(), end));
    };
    // A `+` before a refspec forces the push, as the options do.
    let ways: &[_] = if forced.is_some() { &["--force * ", "-f * ", "* +"] } else { &["* "] };
    let mut patterns = Vec::new();
    for branch in branches {
        let refspecs = [branch.to_owned(), format!("*:{branch}"), format!("*refs/heads/{branch}")];
        patterns.extend(ways.iter().flat_map(|way| refspecs.iter().map(move |to| format!("run:git push {way}{to}"))));
        patterns.push(format!("run:git push * +{branch}"));
    }
    Some((patterns, end))
}

/// The branches that are named from `start` on, and where the last one ends.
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
