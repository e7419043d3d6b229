//! Patterns for "use X, not Y" and "never X".

use super::{banned, duty, limits, mentions};
use crate::findings::Patterns;
use crate::prose::{self, Block, Cues, Kind, Sentence, Word};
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

/// Lays down a rule without giving an order.
static CUSTOM: Cues = Cues::new(&["we use", "this|the project|repo|repository uses", "no NAME $", "no force push* $"]);
/// The whole of a line that introduces a list of bans.
static TITLE: Cues = Cues::new(&[
    "never|avoid run|use|do|edit|modify|touch? these|the? following? commands|files? $",
    "do not run|use|do|edit|modify|touch? these|the? following? commands|files? $",
    "forbidden|banned|prohibited commands $",
]);
static ONLY_IF_ASKED: Cues = Cues::new(&["^ only commit|push when|if .. ask*|told|request*|instruct*"]);
static CHANGED: Cues = Cues::new(&["must|should not|never be hand|manually? edited|modified|changed|touched"]);
static UNLESS_ASKED: Cues = Cues::new(&["unless|without|until .. ask*|told|request*|instruct*|permission|approval"]);

pub fn of_sentence(words: &[Word], paragraph: &[Sentence]) -> Option<Patterns> {
    if limits::open_with_condition(words) {
        return None;
    }
    if let Some(found) = ONLY_IF_ASKED.find(words) {
        return Some(with_context(vec![format!("run:git {}", words[found.start + 1].text)], Vec::new(), true));
    }
    let is_asked = UNLESS_ASKED.are_in(words);
    let is_rule = prose::is_order(words) || CUSTOM.end_from(words, 0).is_some();
    let mut prevent = Vec::new();
    let mut is_named_in_ban = vec![false; words.len()];
    for start in (0..words.len()).filter_map(|index| ban_end(words, index)).filter(|_| is_rule) {
        let (patterns, end) = banned::at(words, start, is_asked);
        prevent.extend(patterns.into_iter().filter(|_| is_asked || !limits::narrow(&words[end..])));
        is_named_in_ban[start..end].fill(true);
    }
    // "`pytest` is not installed."
    if let Some(index) = RULED_OUT.find(words).and_then(|found| found.start.checked_sub(1)) {
        prevent.extend(mentions::whole_command(words, index));
    }
    // "Files in `gen/` must not be edited."
    if CHANGED.find(words).is_some_and(|found| !limits::narrow(&words[found.end..])) {
        prevent.extend(banned::paths("edit", words, 0).0);
    }
    prevent.dedup();
    if prevent.is_empty() {
        return None;
    }
    let elsewhere = (0..words.len()).filter(|&index| !is_named_in_ban[index]);
    let mut instead: Vec<_> = elsewhere.flat_map(|index| mentions::commands(words, index)).collect();
    instead.retain(|pattern| !prevent.contains(pattern));
    if instead.is_empty() {
        instead.extend(paragraph.iter().flat_map(|sentence| duty::wanted(&sentence.words)));
        instead.retain(|right| !prevent.contains(right) && prevent.iter().any(|wrong| are_rivals(wrong, right)));
    }
    Some(with_context(prevent, instead, is_asked))
}

/// For "Never:" and the items under it.
pub fn of_list(lead: &Block, items: &[Block]) -> Option<Patterns> {
    let title = &lead.sentences.last().filter(|_| lead.introduces())?.words;
    TITLE.end_from(title, 0).filter(|&end| title.len() <= end + 1)?;
    let verb = title.iter().filter(|word| lists("edit modify touch", &word.text));
    let opening: Vec<_> = [Word { kind: Kind::Plain, text: "never".into() }].into_iter().chain(verb.cloned()).collect();
    let of_item = |item: &Block| {
        let words = &item.sentences.first()?.words;
        let opening = if BAN.are_in(words) { &[] } else { opening.as_slice() };
        of_sentence(&[opening, words].concat(), &[])
    };
    // An item under another explains it.
    let outer = items.iter().filter(|item| item.shape == items[0].shape);
    outer.filter_map(of_item).reduce(|mut all, one| {
        let is_always = all.when.is_empty() || one.when.is_empty();
        for (list, more) in [
            (&mut all.when, one.when),
            (&mut all.prevent, one.prevent),
            (&mut all.allow, one.allow),
            (&mut all.consult, one.consult),
        ] {
            let new: Vec<_> = more.into_iter().filter(|pattern| !list.contains(pattern)).collect();
            list.extend(new);
        }
        all.when.retain(|_| !is_always);
        all
    })
}

/// Adds when the ban applies, and what lifts it.
fn with_context(prevent: Vec<String>, instead: Vec<String>, is_asked: bool) -> Patterns {
    let mut allow: Vec<_> =
        instead.iter().filter(|right| prevent.iter().any(|wrong| wraps(right, wrong))).cloned().collect();
    allow.extend(prevent.iter().filter(|_| is_asked).filter_map(|pattern| request(pattern)));
    let when = if instead.is_empty() { situation(&prevent[0]).into_iter().collect() } else { instead.clone() };
    Patterns { when, prevent, allow, consult: instead, ..Patterns::default() }
}

/// Where what is banned begins, when a ban starts at `index`.
fn ban_end(words: &[Word], index: usize) -> Option<usize> {
    let is_contrast = lists("over not", &words[index].text)
        && PREFERENCE.are_in(&words[..index])
        && !mentions::commands(words, index - 1).is_empty();
    BAN.end_from(words, index).or(is_contrast.then_some(index + 1))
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
