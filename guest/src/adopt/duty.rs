//! Patterns for "X before Y" and "X after Y".

use super::{ban, mentions};
use crate::findings::Patterns;
use crate::prose::{Block, Cues, Shape, Word, first_clause};

/// The moments that "before" can name, with the pattern for each.
static MOMENTS: [(Cues, &str); 3] = [
    (Cues::new(&["commit*"]), "run:git commit"),
    (Cues::new(&["push*"]), "run:git push"),
    (Cues::new(&["pr|prs", "pull request*"]), "run:gh pr create"),
];
static BEFORE: Cues = Cues::new(&["before", "prior to"]);
static WITHOUT: Cues = Cues::new(&["never|not commit|push without"]);
static WITHOUT_RUNNING: Cues = Cues::new(&["without first? running"]);
static END: Cues = Cues::new(&["finish*|done|complet*|ending|handing|stop*"]);
static AFTER_CHANGE: Cues = Cues::new(&["after|whenever|when|if .. chang*|edit*|modif*|touch*|updat*"]);
static ANY_FILE: Cues = Cues::new(&["$", "code|any|anything|files|run|and"]);
static OPTIONAL: Cues = Cues::new(&["optional*|may|can|could|consider|if|unless|when|only"]);

pub fn of_sentence(words: &[Word]) -> Option<Patterns> {
    duty(words, wanted(words)).or_else(|| prerequisite(words))
}

/// For "never run X without running Y".
fn prerequisite(words: &[Word]) -> Option<Patterns> {
    let (ban, without) = (ban::BAN.find(words)?, WITHOUT_RUNNING.find(words)?);
    let [when, require]: [Vec<_>; 2] = [ban.end..without.start, without.end..words.len()]
        .map(|part| part.flat_map(|index| mentions::commands(words, index)).collect());
    let is_plain = !when.is_empty() && require.len() == 1 && !OPTIONAL.are_in(words);
    is_plain.then(|| Patterns { when, require, ..Patterns::default() })
}

/// For "Before committing:" and the commands under it.
pub fn of_checklist(lead: &Block, steps: &[Block]) -> Option<Patterns> {
    let of_step = |step: &Block| match step.sentences.first() {
        Some(first) if !OPTIONAL.are_in(&first.words) => wanted(&first.words),
        None if step.shape == Shape::Code => step.text.lines().flat_map(|line| mentions::in_line(line, true)).collect(),
        _ => Vec::new(),
    };
    let words = &lead.sentences.last().filter(|_| lead.introduces())?.words;
    duty(words, steps.iter().flat_map(of_step).collect())
}

/// The patterns of the commands that `words` ask for, before any ban. Those that "or" joins are one.
pub fn wanted(words: &[Word]) -> Vec<String> {
    let occasion = BEFORE.find(words).map_or(0..0, |found| found.end..found.end + 2);
    let end = ban::BAN.find(words).filter(|_| !WITHOUT.are_in(words)).map_or(words.len(), |ban| ban.start);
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
    let edits = edits(change.as_ref().map_or(&[], |found| first_clause(&words[found.end..])))?;
    let before = BEFORE.find(words).map(|found| first_clause(&words[found.end..]));
    let moment = before.or(WITHOUT.find(words).map(|found| &words[found])).unwrap_or_default();
    let mut when: Vec<_> = (0..moment.len().min(2)).flat_map(|index| mentions::commands(moment, index)).collect();
    if when.is_empty() {
        when.extend(MOMENTS.iter().filter(|(cues, _)| cues.are_in(moment)).map(|&(_, pattern)| pattern.to_owned()));
    }
    if when.is_empty() {
        let is_due_at_end = END.are_in(moment) || moment.is_empty() && change.is_some();
        return is_due_at_end.then(|| Patterns { when: edits, then: commands, ..Patterns::default() });
    }
    // A check is owed again after each edit, where a step that prepares for a command is not.
    let hands_in = when.iter().all(|pattern| pattern.starts_with("run:git ") || pattern.starts_with("run:gh "));
    Some(Patterns { when, require: commands, since: if hands_in { edits } else { Vec::new() }, ..Patterns::default() })
}

/// The patterns for changing what `changed` names. "The schema" does not say which files that is.
fn edits(changed: &[Word]) -> Option<Vec<String>> {
    let named: Vec<_> = changed.iter().filter_map(mentions::glob).map(|glob| format!("edit:{glob}")).collect();
    if named.is_empty() { ANY_FILE.end_from(changed, 0).map(|_| vec!["edit:**".to_owned()]) } else { Some(named) }
}
