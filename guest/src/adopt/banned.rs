//! What the words after "never" name.

use super::{limits, mentions};
use crate::prose::{Cues, Word, first_clause};
use crate::shell::lists;

/// Words that may stand between a ban and what it bans, and those that may stand between the things that it bans.
const LEADING: &str = "use using run running call calling invoke pass add with via through ever directly the a an \
    any destructive dangerous git these such as e.g ( :";
const JOINING: &str = "bare plain raw direct or nor and , commands command like";

static CHANGING: Cues = Cues::new(&["hand|manually|directly? edit|modify|touch|change|alter|overwrite|write to|in?"]);
static READING: Cues = Cues::new(&["read|open|print|cat"]);
/// Words that may stand before a path and still mean all of it, and those that may stand between paths.
const WHOLE: &str = "the any a all anything file files code contents folder directory generated vendored auto \
    in under inside within of to or edit modify ( :";
const BETWEEN: &str = "or nor and , the file files folder directory";

static FORCE_PUSH: Cues = Cues::new(&["use? git? force push*"]);
static PUSH: Cues = Cues::new(&["commit? or? push*"]);
static TO: Cues = Cues::new(&["directly|straight? to|on the?"]);
static AMEND: Cues = Cues::new(&["amend a|any? commit|commits? $"]);
static SKIP_HOOKS: Cues = Cues::new(&["skip|bypass .. hook|hooks|checks with|using|via|(? NAME"]);
static MAKE_COMMITS: Cues = Cues::new(&["create|make a|any? git? commit|commits unless|without|until"]);
static COMMIT_OR_PUSH: Cues = Cues::new(&["commit or|and push changes? unless|without|until"]);

/// The patterns for what is banned, and where the words that name it end.
type Banned = (Vec<String>, usize);

/// What is banned from word `start` on. `is_asked` when a person may ask for it.
pub fn at(words: &[Word], start: usize, is_asked: bool) -> Banned {
    files(words, start).or_else(|| git(words, start, is_asked)).unwrap_or_else(|| commands(words, start, is_asked))
}

fn files(words: &[Word], start: usize) -> Option<Banned> {
    let changing = CHANGING.end_from(words, start).map(|end| ("edit", end));
    let (kind, end) = changing.or_else(|| Some(("read", READING.end_from(words, start)?)))?;
    let object = words[end..].split(|word| lists("; — - ( : , use run edit", &word.text)).next()?;
    let (patterns, after) = paths(kind, words, end);
    // "`gen/` is generated: do not edit it."
    let is_named_before = object.iter().all(|word| lists("it them by hand directly manually", &word.text));
    Some(if patterns.is_empty() && is_named_before { (paths(kind, words, 0).0, end) } else { (patterns, after) })
}

/// The paths that begin at `start`. "The version in `package.json`" is only a part of a file, and gives none.
pub fn paths(kind: &str, words: &[Word], start: usize) -> Banned {
    let (mut patterns, mut end) = (Vec::new(), start);
    for (index, word) in words.iter().enumerate().skip(start) {
        if let Some(glob) = mentions::glob(word) {
            patterns.push(format!("{kind}:{glob}"));
            end = index + 1;
        } else if !lists(if patterns.is_empty() { WHOLE } else { BETWEEN }, &word.text) {
            break;
        }
    }
    (patterns, end)
}

/// What is done with git, said in plain words.
fn git(words: &[Word], start: usize, is_asked: bool) -> Option<Banned> {
    let one = |pattern: &str, end| (vec![pattern.to_owned()], end);
    let skips_hooks = SKIP_HOOKS.end_from(words, start).filter(|&end| words[end - 1].text == "--no-verify");
    push(words, start)
        .or_else(|| Some(one("run:* --no-verify", skips_hooks?)))
        .or_else(|| Some(one("run:git commit --amend", AMEND.end_from(words, start)?)))
        .or_else(|| Some(one("run:git commit", MAKE_COMMITS.end_from(words, start).filter(|_| is_asked)?)))
        .or_else(|| {
            let end = COMMIT_OR_PUSH.end_from(words, start).filter(|_| is_asked)?;
            Some((vec!["run:git commit".to_owned(), "run:git push".to_owned()], end))
        })
}

fn push(words: &[Word], start: usize) -> Option<Banned> {
    let forced = FORCE_PUSH.end_from(words, start);
    let end = forced.or_else(|| PUSH.end_from(words, start))?;
    let ways: &[_] = if forced.is_some() { &["git push --force", "git push -f"] } else { &["git push"] };
    let is_branch = |word: &&Word| word.is_literal() || lists("main master", &word.text);
    let Some(to) = TO.end_from(words, end).filter(|&to| words.get(to).is_some_and(|word| is_branch(&word))) else {
        // "Never force push a shared branch" allows it on another.
        let rest = first_clause(limits::without_reason(&words[end..]));
        let is_whole = rest.first().is_none_or(|next| lists("unless without ever or", &next.text));
        return forced.filter(|_| is_whole).map(|_| (ways.iter().map(|way| format!("run:{way}")).collect(), end));
    };
    let named = words[to..].iter().take_while(|word| is_branch(word) || word.text == "or");
    let branches = named.clone().filter(is_branch).map(|word| &word.text);
    let patterns = branches.flat_map(|branch| ways.iter().map(move |way| format!("run:{way} * {branch}")));
    Some((patterns.collect(), to + named.count()))
}

fn commands(words: &[Word], start: usize, is_asked: bool) -> Banned {
    let verb = words.get(start).filter(|word| lists("commit push merge rebase", &word.text));
    let git = verb.map(|verb| format!("run:git {}", verb.text));
    let (mut patterns, mut end) = (Vec::<String>::new(), start + usize::from(verb.is_some()));
    for (index, word) in words.iter().enumerate().skip(end) {
        if patterns.last().is_some_and(|last| last.ends_with(&format!(" {}", word.text))) {
            // The rest of a command that stands without backticks.
        } else if word.is_literal() && word.text.starts_with("--") && !word.text.contains(' ') {
            // Any program may have a `--force`, and few a `--no-verify`.
            let program = git.as_deref().or(word.text[2..].contains('-').then_some("run:*"));
            patterns.extend(program.map(|program| format!("{program} {}", word.text)));
        } else if !mentions::commands(words, index).is_empty() {
            patterns.extend(mentions::whole_command(words, index));
        } else if lists(JOINING, &word.text) || patterns.is_empty() && lists(LEADING, &word.text) {
            continue;
        } else {
            break;
        }
        end = index + 1;
    }
    // "Do not commit unless asked" bans the command, and "never commit secrets" does not.
    let is_bare_verb =
        words.get(end).is_some_and(|next| lists("unless without until or changes anything ,", &next.text));
    patterns.extend(git.filter(|_| is_asked && is_bare_verb));
    (patterns, end)
}
