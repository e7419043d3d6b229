//! Patterns for "use X, not Y" and "never X".

use std::collections::BTreeSet;
use std::ops::Range;

use super::{banned, duty, limits, mentions, series};
use crate::activity::shell::is_option;
use crate::activity::tools;
use crate::prose::{self, Block, Phrases, Sentence, Word, WordKind};
use crate::rules::registry::Patterns;

/// What follows it is not to be done.
pub static BAN: Phrases = Phrases::new(&[
    "instead of",
    "rather than",
    "in place of",
    "do|must|should|may not",
    "^ and|but? not|no",
    "never|avoid",
]);
static PREFERENCE: Phrases = Phrases::new(&["prefer|favor|favour|use"]);
static RULED_OUT: Phrases =
    Phrases::new(&["BE|does not installed|available|allowed|supported|work", "BE forbidden|banned"]);

/// Lays down a rule without giving an order.
static CUSTOM: Phrases =
    Phrases::new(&["we use", "this|the project|repo|repository uses", "no NAME $", "no force push* $"]);
/// The whole of a line that introduces a list of bans.
static TITLE: Phrases = Phrases::new(&[
    "never|avoid run|use|do|edit|modify|touch? these|the? following? commands|files? $",
    "do not run|use|do|edit|modify|touch? these|the? following? commands|files? $",
    "forbidden|banned|prohibited commands $",
]);
/// Sounds like a ban, and only insists on another.
static EMPHASIS: Phrases = Phrases::new(&["not even|ever", "no exception*|matter"]);
static IF_ASKED: Phrases = Phrases::new(&[
    "when|if|after|once you? BE|have? been? explicitly|specifically? asked|told|requested|instructed",
    "when|if|after|once the|a? i|we|user|person|human|maintainer has|have? explicitly|specifically? ask*|tell*|request*",
    "on|upon explicit? request",
]);
static CHANGED: Phrases = Phrases::new(&["must|should? not|never be hand|manually? edited|modified|changed|touched"]);
static UNLESS_ASKED: Phrases = Phrases::new(&[
    "unless|without|until .. ask*|told|requested|requests|instruct*|permission|approval",
    "unless|without|until .. explicit|direct|user|'s request",
]);

pub fn of_sentence(words: &[Word], paragraph: &[Sentence]) -> Option<Patterns> {
    if limits::open_with_condition(words) {
        return None;
    }
    if let Some(asked) = IF_ASKED.find(words).filter(|asked| words[..asked.start].contains(&plain("only"))) {
        let action = only_action(words, asked)?;
        return of_sentence(&[&[plain("never")], action, &[plain("unless"), plain("asked")]].concat(), &[]);
    }
    let is_asked = UNLESS_ASKED.are_in(words);
    let is_rule = prose::is_order(words) || CUSTOM.end_from(words, 0).is_some();
    let bans = if is_rule { bans(words) } else { Vec::new() };
    let mut prevent = Vec::new();
    let mut is_named_in_ban = vec![false; words.len()];
    for Range { start, end: next } in bans {
        // What lifts one ban would lift them all.
        let is_alike = UNLESS_ASKED.are_in(&words[start..next]) == is_asked;
        let is_unlimited = |&(_, end): &(_, usize)| is_alike && !limits::narrow(before_asking(&words[end..]));
        match series::at(words, start, is_asked).filter(is_unlimited) {
            Some((patterns, end)) => {
                prevent.extend(patterns);
                is_named_in_ban[start..end].fill(true);
            }
            // "Never run `cargo clean`, to avoid a rebuild."
            None if start > limits::without_reason(words).len() && !prevent.is_empty() => {}
            None => return None,
        }
    }
    // "`pytest` is not installed."
    if let Some(index) = RULED_OUT.find(words).and_then(|found| found.start.checked_sub(1)) {
        prevent.extend(mentions::whole_command(words, index));
    }
    // "Files in `gen/` must not be edited."
    if CHANGED.find(words).is_some_and(|found| !limits::narrow(&words[found.end..])) {
        prevent.extend(banned::globs(words, 0).0.iter().map(|glob| format!("edit:{glob}")));
    }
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

/// For "Never:" and the items under it: each item, with its patterns if it has any.
pub fn of_list<'b>(lead: &Block, items: &'b [Block]) -> Option<Vec<(&'b Sentence, Option<Patterns>)>> {
    let title = &lead.sentences.last().filter(|_| lead.introduces())?.words;
    TITLE.end_from(title, 0).filter(|&end| title.len() <= end + 1)?;
    let verb = title.iter().filter(|word| matches!(word.text.as_str(), "edit" | "modify" | "touch"));
    let opening: Vec<_> = [plain("never")].into_iter().chain(verb.cloned()).collect();
    let of_item = |item: &'b Block| {
        let sentence = item.sentences.first()?;
        let opening = if BAN.are_in(&sentence.words) { &[] } else { opening.as_slice() };
        Some((sentence, of_sentence(&[opening, &sentence.words].concat(), &[])))
    };
    // An item under another explains it.
    let outer = items.iter().filter(|item| item.kind == items[0].kind);
    Some(outer.filter_map(of_item).collect())
}

/// The items of a list as one ban, when each of them has patterns.
pub fn joined(items: &[(&Sentence, Option<Patterns>)]) -> Option<Patterns> {
    let bans: Vec<_> = items.iter().map(|(_, patterns)| patterns.as_ref()).collect::<Option<_>>()?;
    let all = |list: fn(&Patterns) -> &[String]| distinct(bans.iter().flat_map(|ban| list(ban)).cloned());
    let is_always = bans.iter().any(|ban| ban.when.is_empty());
    Some(Patterns {
        when: if is_always { Vec::new() } else { all(|ban| &ban.when) },
        prevent: all(|ban| &ban.prevent),
        allow: all(|ban| &ban.allow),
        consult: all(|ban| &ban.consult),
        ..Patterns::default()
    })
}

/// The action in "commit only when asked" and "only commit when asked", when the sentence bans nothing else.
fn only_action(words: &[Word], asked: Range<usize>) -> Option<&[Word]> {
    let has_other_occasion = prose::first_clause(&words[asked.end..]).contains(&plain("or"));
    let clause = words[..asked.start].rsplit(|word| word.kind == WordKind::Punctuation && word.text != ",").next()?;
    let only = clause.iter().position(|word| word.text == "only")?;
    let action = if only + 1 == clause.len() { &clause[..only] } else { &clause[only + 1..] };
    // "Push to main only on Fridays when asked" has more than an action after "only".
    let is_at_edge = only + 1 == clause.len()
        || only == 0
        || matches!(clause[only - 1].text.as_str(), "," | "and" | "should" | "must");
    (is_at_edge && !has_other_occasion && bans(words).is_empty()).then_some(action)
}

/// Adds when the ban applies, and what lifts it.
fn with_context(prevent: Vec<String>, instead: Vec<String>, is_asked: bool) -> Patterns {
    let wrapping = instead.iter().filter(|right| prevent.iter().any(|wrong| wraps(right, wrong))).cloned();
    let requests = prevent.iter().filter(|_| is_asked).filter_map(|pattern| request(pattern));
    let allow = distinct(wrapping.chain(requests));
    // A ban with no wider activity holds at all times, and then so does the whole.
    let situations: Option<Vec<_>> = prevent.iter().map(|pattern| situation(pattern)).collect();
    let when = if instead.is_empty() { distinct(situations.unwrap_or_default()) } else { instead.clone() };
    Patterns { when, prevent: distinct(prevent), allow, consult: instead, ..Patterns::default() }
}

/// The words after each "never" or "not", up to those after the next.
fn bans(words: &[Word]) -> Vec<Range<usize>> {
    let names_nothing = |index| EMPHASIS.end_from(words, index).or_else(|| CHANGED.end_from(words, index)).is_some();
    let openings = (0..words.len()).filter(|&index| !names_nothing(index));
    let mut starts: Vec<_> = openings.filter_map(|index| ban_end(words, index)).collect();
    starts.sort_unstable();
    starts.dedup();
    starts.push(words.len());
    starts.array_windows().map(|&[start, next]| start..next).collect()
}

/// `words` up to "unless asked".
fn before_asking(words: &[Word]) -> &[Word] {
    &words[..UNLESS_ASKED.find(words).map_or(words.len(), |asking| asking.start)]
}

/// Where what is banned begins, when a ban starts at `index`.
fn ban_end(words: &[Word], index: usize) -> Option<usize> {
    let is_contrast = matches!(words[index].text.as_str(), "over" | "not")
        && PREFERENCE.are_in(&words[..index])
        && !mentions::commands(words, index - 1).is_empty();
    BAN.end_from(words, index).or(is_contrast.then_some(index + 1))
}

/// Whether the pattern `wrong` would match `right` too, as `run:pytest` does `uv run pytest`.
fn wraps(right: &str, wrong: &str) -> bool {
    let name = program(wrong);
    let runs_python = matches!(program(right), "uv" | "poetry") && (name.starts_with("py") || name.starts_with("pip"));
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
    if words(pattern).any(|word| word.starts_with('+')) {
        return Some("user:force".to_owned());
    }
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

fn plain(text: &str) -> Word {
    Word { kind: WordKind::Plain, text: text.to_owned() }
}

fn distinct(patterns: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    patterns.into_iter().filter(|pattern| seen.insert(pattern.clone())).collect()
}

fn words(pattern: &str) -> impl Iterator<Item = &str> {
    pattern.trim_start_matches("run:").split(' ')
}

fn program(pattern: &str) -> &str {
    words(pattern).next().unwrap_or_default()
}
