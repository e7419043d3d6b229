//! Patterns for "use X, not Y" and "never X".

use super::{duty, mentions};
use crate::findings::Patterns;
use crate::prose::{self, Cues, Sentence, Word, first_clause};
use crate::shell::{is_option, lists};
use crate::tools;

/// What follows it is not to be done.
pub static BAN: Cues = Cues::new(&[
    "instead of",
    "rather than",
    "in place of",
    "do|must|should|may not",
    "^ and|but? not|no",
    "never|avoid",
]);
static PREFERENCE: Cues = Cues::new(&["prefer|favor|favour|use"]);
static RULED_OUT: Cues = Cues::new(&["BE|does not installed|available|allowed|supported|work", "BE forbidden|banned"]);
/// Words that may stand between a ban and what it bans, and those that may stand between the things that it bans.
const LEADING: &str = "use using run running call calling invoke pass add with via through ever directly the a an";
const JOINING: &str = "bare plain raw direct or nor and , commands command like";

/// Makes a ban depend on something that no pattern can see.
static CONDITION: Cues = Cues::new(&[
    "if|unless|except|while|without|until|only|when|before|after|on|in|for|inside|outside|within|during|against",
]);
static HARMLESS: Cues =
    Cues::new(&["in|for this|the repo|repository|project|codebase", "for|when .. test*|packag*|depend*|install*"]);
static UNLESS_ASKED: Cues = Cues::new(&["unless|without|until .. ask*|told|request*|instruct*|permission|approval"]);

static CHANGING: Cues = Cues::new(&["hand|manually|directly? edit|modify|touch|change|alter|overwrite|write to|in?"]);
static READING: Cues = Cues::new(&["read|open|print|cat"]);
static FORCE_PUSH: Cues = Cues::new(&["force push* $"]);
static PUSH_TO: Cues = Cues::new(&["push* directly|straight? to|on the? main|master|NAME"]);

/// The patterns for what is banned, and where the words that name it end.
type Banned = (Vec<String>, usize);

pub fn of_sentence(words: &[Word], paragraph: &[Sentence]) -> Option<Patterns> {
    let is_asked = UNLESS_ASKED.are_in(words);
    let mut prevent = Vec::new();
    let mut is_named_in_ban = vec![false; words.len()];
    for start in (0..words.len()).filter_map(|index| ban_end(words, index)).filter(|_| prose::is_order(words)) {
        let (patterns, end) =
            files(words, start).or_else(|| push(words, start)).unwrap_or_else(|| commands(words, start, is_asked));
        let rest = first_clause(&words[end..]);
        prevent.extend(patterns.into_iter().filter(|_| is_asked || !CONDITION.are_in(rest) || HARMLESS.are_in(rest)));
        is_named_in_ban[start..end].fill(true);
    }
    // "`pytest` is not installed."
    if let Some(index) = RULED_OUT.find(words).and_then(|found| found.start.checked_sub(1)) {
        prevent.extend(mentions::commands(words, index));
    }
    prevent.dedup();
    if prevent.is_empty() || lists("if unless in on", &words[0].text) && !HARMLESS.are_in(words) {
        return None;
    }
    let elsewhere = (0..words.len()).filter(|&index| !is_named_in_ban[index]);
    let mut instead: Vec<_> = elsewhere.flat_map(|index| mentions::commands(words, index)).collect();
    instead.retain(|pattern| !prevent.contains(pattern));
    if instead.is_empty() {
        instead.extend(paragraph.iter().flat_map(|sentence| duty::wanted(&sentence.words)));
        instead.retain(|right| !prevent.contains(right) && prevent.iter().any(|wrong| are_rivals(wrong, right)));
    }
    let mut allow: Vec<_> =
        instead.iter().filter(|right| prevent.iter().any(|wrong| wraps(right, wrong))).cloned().collect();
    allow.extend(prevent.iter().filter(|_| is_asked).filter_map(|pattern| request(pattern)));
    let when = if instead.is_empty() { situation(&prevent[0]).into_iter().collect() } else { instead.clone() };
    Some(Patterns { when, prevent, allow, consult: instead, ..Patterns::default() })
}

/// Where what is banned begins, when a ban starts at `index`.
fn ban_end(words: &[Word], index: usize) -> Option<usize> {
    let is_contrast = lists("over not", &words[index].text)
        && PREFERENCE.are_in(&words[..index])
        && !mentions::commands(words, index - 1).is_empty();
    BAN.end_from(words, index).or(is_contrast.then_some(index + 1))
}

fn files(words: &[Word], start: usize) -> Option<Banned> {
    let changing = CHANGING.end_from(words, start).map(|end| ("edit", end));
    let (kind, end) = changing.or_else(|| Some(("read", READING.end_from(words, start)?)))?;
    let object = words[end..].split(|word| lists("; — - ( : use run edit", &word.text)).next()?;
    // "`gen/` is generated: do not edit it."
    let is_named_before = object.iter().all(|word| lists("it them by hand directly manually", &word.text));
    let named = if is_named_before { &words[..1] } else { object };
    let length = object.iter().rposition(|word| mentions::glob(word).is_some()).map_or(0, |last| last + 1);
    Some((named.iter().filter_map(mentions::glob).map(|glob| format!("{kind}:{glob}")).collect(), end + length))
}

fn push(words: &[Word], start: usize) -> Option<Banned> {
    let forced = FORCE_PUSH.end_from(words, start);
    let forced = forced.map(|end| (vec!["run:git push --force".to_owned(), "run:git push -f".to_owned()], end));
    forced.or_else(|| {
        PUSH_TO.end_from(words, start).map(|end| (vec![format!("run:git push * {}", words[end - 1].text)], end))
    })
}

fn commands(words: &[Word], start: usize, is_asked: bool) -> Banned {
    let verb = words.get(start).filter(|word| lists("commit push merge rebase", &word.text));
    let git = verb.map(|verb| format!("run:git {}", verb.text));
    let (mut patterns, mut end) = (Vec::<String>::new(), start + usize::from(verb.is_some()));
    for (index, word) in words.iter().enumerate().skip(end) {
        let named = mentions::commands(words, index);
        if patterns.last().is_some_and(|last| last.ends_with(&format!(" {}", word.text))) {
            // The rest of a command that stands without backticks.
        } else if word.is_literal() && word.text.starts_with("--") && !word.text.contains(' ') {
            // Any program may have a `--force`, and few a `--no-verify`.
            let program = git.as_deref().or(word.text[2..].contains('-').then_some("run:*"));
            patterns.extend(program.map(|program| format!("{program} {}", word.text)));
        } else if !named.is_empty() {
            patterns.extend(named);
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

/// Whether the pattern `wrong` would match `right` too, as `run:pytest` does `uv run pytest`.
fn wraps(right: &str, wrong: &str) -> bool {
    let name = program(wrong);
    let runs_python = lists("uv poetry", program(right)) && (name.starts_with("py") || name.starts_with("pip"));
    let holds_name = right.split([' ', '/']).skip(1).any(|word| word == name);
    runs_python || holds_name || right.starts_with(&format!("{wrong} "))
}

/// The wider activity in which a banned one is a temptation.
fn situation(pattern: &str) -> Option<String> {
    let (kind, body) = pattern.split_once(':')?;
    let words: Vec<_> = body.split(' ').collect();
    let kept = words.iter().position(|&word| is_option(word) || word == "*").unwrap_or(words.len() - 1);
    match kind {
        "run" if body == "* --no-verify" => Some("run:git commit".to_owned()),
        "run" => (kept > 0).then(|| format!("run:{}", words[..kept].join(" "))),
        _ => Some(format!("{kind}:**")),
    }
}

/// The pattern for a person asking for it, by its option, or else its subcommand or name. Asking for a commit is not
/// asking for `--no-verify`.
fn request(pattern: &str) -> Option<String> {
    if let Some(option) = words(pattern).find(|word| is_option(word)) {
        return Some(format!("user:{}", option.trim_start_matches("--")));
    }
    let words = pattern.split_once(':')?.1.split([' ', '/']);
    words.filter(|word| !word.contains('*')).take(2).last().map(|word| format!("user:{word}"))
}

fn are_rivals(one: &str, other: &str) -> bool {
    let purpose = |pattern| tools::purpose(&words(pattern).map(str::to_owned).collect::<Vec<_>>());
    tools::are_akin(program(one), program(other)) || purpose(one).is_some() && purpose(one) == purpose(other)
}

fn words(pattern: &str) -> impl Iterator<Item = &str> {
    pattern.trim_start_matches("run:").split(' ')
}

fn program(pattern: &str) -> &str {
    words(pattern).next().unwrap_or_default()
}
