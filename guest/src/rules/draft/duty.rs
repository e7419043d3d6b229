//! Patterns for "X before Y" and "X after Y".

use super::{ban, limits, mentions};
use crate::prose::{self, Block, BlockKind, Phrases, Word, first_clause};
use crate::rules::registry::Patterns;

/// The moments that "before" can name, with the pattern for each.
static MOMENTS: [(Phrases, &str); 3] = [
    (Phrases::new(&["commit*"]), "run:git commit"),
    (Phrases::new(&["push*"]), "run:git push"),
    (Phrases::new(&["pr|prs", "pull request*"]), "run:gh pr create"),
];
static BEFORE: Phrases = Phrases::new(&["before", "prior to"]);
static CHECKLIST: Phrases = Phrases::new(&["pre? commit|push|pr checklist"]);
static WITHOUT: Phrases = Phrases::new(&["never|not commit|push without"]);
static WITHOUT_RUNNING: Phrases = Phrases::new(&["without first? running"]);
static END: Phrases = Phrases::new(&["finish*|done|complet*|ending|handing|stop*"]);
static AFTER_CHANGE: Phrases = Phrases::new(&["after|whenever|when|if .. chang*|edit*|modif*|touch*|updat*"]);
static OPTIONAL: Phrases =
    Phrases::new(&["optional*|may|can|could|consider|if|unless|when|only|runs", "for .. changes", "as needed"]);
/// Words that leave a moment or a change as wide as it is. Any other may narrow it: "before pushing a release".
#[rustfmt::skip]
const NEUTRAL: &[&str] = &[
    "a", "an", "the", "any", "anything", "each", "every", "all", "your", "you", "are", "have", "is", "of", "to", "in",
    "under", "or", "and", "it", "them", "code", "source", "file", "files", "work", "task", "change", "changes",
    "changing", "edit", "edits", "editing", "modify", "modifying", "modified", "modifications", "touch", "touching",
    "update", "updating", "make", "making", "made", "series", "done", "finish", "finishing", "finished", "complete",
    "completing", "ending", "handing", "stop", "stopping", "up", "off", "back", "commit", "commits", "committing",
    "push", "pushing", "open", "opening", "create", "creating", "submit", "submitting", "pr", "prs", "pull", "request",
    "requests", "git", "never", "not", "without", "pre", "checklist", "checks",
];

pub fn of_sentence(words: &[Word]) -> Option<Patterns> {
    duty(words, wanted(words)).or_else(|| prerequisite(words))
}

/// For "never run X without running Y".
fn prerequisite(words: &[Word]) -> Option<Patterns> {
    let (ban, without) = (ban::BAN.find(words)?, WITHOUT_RUNNING.find(words)?);
    let when: Vec<_> = (ban.end..without.start).flat_map(|index| mentions::whole_command(words, index)).collect();
    let require: Vec<_> = (without.end..words.len()).flat_map(|index| mentions::commands(words, index)).collect();
    let is_plain = !when.is_empty() && require.len() == 1 && !OPTIONAL.are_in(words);
    is_plain.then(|| Patterns { when, require, ..Patterns::default() })
}

/// For "Before committing:" and the commands under it.
pub fn of_checklist(lead: &Block, steps: &[Block]) -> Option<Patterns> {
    let of_step = |step: &Block| match step.sentences.first() {
        Some(first) if !is_optional(&first.words) => wanted(&first.words),
        None if step.kind == BlockKind::Code => mentions::in_block(&step.text),
        _ => Vec::new(),
    };
    let words = &lead.sentences.last().filter(|_| lead.introduces())?.words;
    duty(words, steps.iter().flat_map(of_step).collect())
}

/// Whether a paragraph only says what to run, as under the heading "Before committing".
pub fn is_step(paragraph: &Block) -> bool {
    static RUN: Phrases = Phrases::new(&["you? must|always? run NAME|these|the|all", "always? run $"]);
    let is_plain = |words: &[Word]| RUN.end_from(words, 0).is_some() && !is_optional(words) && !ban::BAN.are_in(words);
    paragraph.sentences.first().is_some_and(|first| is_plain(&first.words))
}

fn is_optional(words: &[Word]) -> bool {
    OPTIONAL.are_in(words) || limits::open_with_condition(words)
}

/// The patterns of the commands that `words` ask for, before any ban. Those that "or" joins are one.
pub fn wanted(words: &[Word]) -> Vec<String> {
    let occasion = BEFORE.find(words).map_or(0..0, |found| found.end..found.end + 2);
    let end = ban::BAN.find(words).filter(|_| !WITHOUT.are_in(words)).map_or(words.len(), |ban| ban.start);
    // A reason that comes first is followed by the order.
    let reason = limits::without_reason(words).len();
    let end = if prose::is_order(&words[reason..]) { end } else { end.min(reason) };
    let mut patterns: Vec<String> = Vec::new();
    for index in (0..end).filter(|index| !occasion.contains(index)) {
        let is_alternative = words[..index].last().is_some_and(|word| word.text == "or");
        for pattern in mentions::commands(words, index) {
            match patterns.last_mut().filter(|_| is_alternative) {
                Some(last) => last.extend([" or ", &pattern]),
                None => patterns.push(pattern),
            }
        }
    }
    patterns
}

/// The patterns for running all of `commands` at the moment that `words` name.
fn duty(words: &[Word], commands: Vec<String>) -> Option<Patterns> {
    let change = AFTER_CHANGE.find(words);
    if commands.is_empty() || OPTIONAL.are_in(&words[..change.as_ref().map_or(words.len(), |found| found.start)]) {
        return None;
    }
    let before = BEFORE.find(words).map(|found| occasion(&words[found.end..]));
    let moment =
        before.or(WITHOUT.find(words).or(CHECKLIST.find(words)).map(|found| &words[found])).unwrap_or_default();
    let changed = change.as_ref().map_or(&[][..], |found| occasion(&words[found.start + 1..]));
    let mut when: Vec<_> = (0..moment.len().min(2)).flat_map(|index| mentions::whole_command(moment, index)).collect();
    let edits = edits(&[changed, if when.is_empty() { moment } else { &[] }].concat())?;
    if change.is_none() && limits::open_with_condition(words) {
        return None;
    }
    // `ruff check` does what `ruff check .` does.
    let commands = commands.iter().map(|command| command.trim_end_matches(" .").to_owned()).collect();
    if when.is_empty() {
        when.extend(
            MOMENTS.iter().filter(|(phrases, _)| phrases.are_in(moment)).map(|&(_, pattern)| pattern.to_owned()),
        );
    }
    if when.is_empty() {
        let is_due_at_end = END.are_in(moment) || moment.is_empty() && change.is_some();
        return is_due_at_end.then(|| Patterns { when: edits, then: commands, ..Patterns::default() });
    }
    // A check is owed again after each edit, where a step that prepares for a command is not.
    let hands_in = when.iter().all(|pattern| pattern.starts_with("run:git ") || pattern.starts_with("run:gh "));
    Some(Patterns { when, require: commands, since: if hands_in { edits } else { Vec::new() }, ..Patterns::default() })
}

/// The words that say when, which `words` begin with.
fn occasion(words: &[Word]) -> &[Word] {
    let clause = first_clause(limits::without_reason(words));
    clause
        .split(|word| matches!(word.text.as_str(), "run" | "always" | "please" | "before" | "after"))
        .next()
        .unwrap_or_default()
}

/// The patterns for changing what `changed` names. "The schema" does not say which files that is.
fn edits(changed: &[Word]) -> Option<Vec<String>> {
    let mut named = Vec::new();
    for word in changed.iter().filter(|word| !NEUTRAL.contains(&word.text.as_str())) {
        named.push(format!("edit:{}", mentions::glob(word).or_else(|| mentions::language(word))?));
    }
    Some(if named.is_empty() { vec!["edit:**".to_owned()] } else { named })
}
