//! Drafts patterns for duties: "run X before committing" and "run X after editing Y".

use super::banned::BAN;
use super::patterns::DraftPatterns;
use super::{limits, mentions};
use crate::prose::{self, Phrases, Word, first_clause};
use crate::rules::pattern::{Pattern, Term};

/// The events that can follow "before", each with the command that marks it.
static DEADLINES: [(Phrases, &str); 3] = [
    (Phrases::new(&["commit*"]), "git commit"),
    (Phrases::new(&["push*"]), "git push"),
    (Phrases::new(&["pr|prs", "pull request*"]), "gh pr create"),
];
/// The files whose change makes a check due, if the rule names none. A check is not owed for a change to prose.
pub const SOURCE_FILES: &str =
    "*.{c,cc,cpp,cs,dart,ex,go,h,java,js,jsx,kt,php,py,rb,rs,scala,svelte,swift,ts,tsx,vue,zig}";

static AT_THE_START: Phrases = Phrases::new(&[
    "^ always? start|begin each|every|any repo|code? change|task|session with|by",
    "before you? start|starting|begin|beginning any|a? work|task? $",
    "before you? make|making any? code? changes $",
]);
static BEFORE: Phrases = Phrases::new(&["before", "prior to"]);
static CHECKLIST: Phrases = Phrases::new(&["pre? commit|push|pr checklist"]);
static WITHOUT: Phrases = Phrases::new(&["never|not commit|push without"]);
static WITHOUT_RUNNING: Phrases = Phrases::new(&["without first? running"]);
/// Words for the end of the task, as in "before you finish".
static END: Phrases = Phrases::new(&["finish*|done|complet*|ending|handing|stop*"]);
static AFTER_CHANGE: Phrases = Phrases::new(&["after|whenever|when|if .. chang*|edit*|modif*|touch*|updat*"]);
/// Words that show a command to be optional, conditional, or run by something other than the agent.
static OPTIONAL: Phrases = Phrases::new(&[
    "optional*|may|can|could|consider|if|unless|when|only|runs",
    "for .. changes",
    "as needed|appropriate",
    "where applicable|relevant",
]);
/// Words that do not narrow a "before ..." or "after ..." phrase. Any other word might, as "release" does in "before
/// pushing a release".
#[rustfmt::skip]
const NEUTRAL: &[&str] = &[
    "a", "an", "the", "any", "anything", "each", "every", "all", "your", "you", "are", "have", "is", "of", "to", "in",
    "under", "or", "and", "it", "them", "code", "source", "file", "files", "work", "task", "change", "changes",
    "changing", "edit", "edits", "editing", "modify", "modifying", "modified", "modifications", "touch", "touching",
    "update", "updating", "make", "making", "made", "series", "done", "finish", "finishing", "finished", "complete",
    "completing", "ending", "handing", "stop", "stopping", "up", "off", "back", "commit", "commits", "committing",
    "push", "pushing", "open", "opening", "create", "creating", "submit", "submitting", "pr", "prs", "pull", "request",
    "requests", "git", "never", "not", "without", "pre", "checklist", "checks", "required", "mandatory",
];

/// The patterns for a sentence that states a duty.
pub fn of_sentence(words: &[Word]) -> Option<DraftPatterns> {
    duty(words, requested_commands(words)).or_else(|| prerequisite(words)).or_else(|| first_step(words))
}

/// The patterns for "never run X without running Y".
fn prerequisite(words: &[Word]) -> Option<DraftPatterns> {
    let (ban, without) = (BAN.find(words)?, WITHOUT_RUNNING.find(words)?);
    let when: Vec<_> = (ban.end..without.start).flat_map(|index| mentions::exact_command(words, index)).collect();
    let require: Vec<_> = (without.end..words.len()).flat_map(|index| mentions::commands(words, index)).collect();
    if when.is_empty() || require.len() != 1 || OPTIONAL.are_in(words) {
        return None;
    }
    Some(DraftPatterns { when, require, ..DraftPatterns::default() })
}

/// The patterns for "start every task with X" and "before making changes, run X".
fn first_step(words: &[Word]) -> Option<DraftPatterns> {
    let phrase = AT_THE_START.find(words)?;
    let require = requested_commands(&[&words[..phrase.start], &words[phrase.end..]].concat());
    if require.is_empty() || is_optional(words) {
        return None;
    }
    Some(DraftPatterns { when: vec![Pattern::edit(SOURCE_FILES)], require, ..DraftPatterns::default() })
}

/// Whether `words` make an order optional or conditional.
pub fn is_optional(words: &[Word]) -> bool {
    OPTIONAL.are_in(words) || limits::open_with_condition(words)
}

/// The patterns for the commands that `words` tell the reader to run. Commands joined by "or" share one pattern.
pub fn requested_commands(words: &[Word]) -> Vec<Pattern> {
    // The commands after "never" are banned, except in "never commit without running X".
    let mut end = match BAN.find(words) {
        Some(ban) if !WITHOUT.are_in(words) => ban.start,
        _ => words.len(),
    };
    // Ignore the commands in a reason, unless the order comes after the reason: "To avoid X, run Y".
    let reason_start = limits::without_reason(words).len();
    if !prose::is_order(&words[reason_start..]) {
        end = end.min(reason_start);
    }
    // In "run X before Y", Y is the deadline.
    let deadline = BEFORE.find(words).map_or(0..0, |before| before.end..before.end + 2);
    let mut patterns: Vec<Pattern> = Vec::new();
    for index in (0..end).filter(|index| !deadline.contains(index)) {
        let follows_or = index > 0 && words[index - 1].text == "or";
        for mut pattern in mentions::commands(words, index) {
            if follows_or && let Some(previous) = patterns.pop() {
                pattern = previous.or(pattern);
            }
            patterns.push(pattern);
        }
    }
    patterns
}

/// The patterns that require all of `commands` at the time that `words` name.
pub fn duty(words: &[Word], commands: Vec<Pattern>) -> Option<DraftPatterns> {
    let after_change = AFTER_CHANGE.find(words);
    let is_conditional = match &after_change {
        Some(found) => OPTIONAL.are_in(&words[..found.start]),
        None => is_optional(words),
    };
    if commands.is_empty() || is_conditional {
        return None;
    }
    let commands = commands.iter().filter_map(without_current_folder).collect();

    let deadline = if let Some(before) = BEFORE.find(words) {
        time_phrase(&words[before.end..])
    } else if let Some(found) = WITHOUT.find(words).or(CHECKLIST.find(words)) {
        &words[found]
    } else {
        &[]
    };
    let mut changed = after_change.as_ref().map_or(&[][..], |found| time_phrase(&words[found.start + 1..])).to_vec();
    let mut when: Vec<_> =
        (0..deadline.len().min(2)).flat_map(|index| mentions::exact_command(deadline, index)).collect();
    if when.is_empty() {
        // The deadline is in plain words, which may also name files: "before committing changes to `src/`".
        changed.extend_from_slice(deadline);
        for (phrases, command) in &DEADLINES {
            if phrases.are_in(deadline) {
                when.push(Pattern::run(*command));
            }
        }
    }
    let edits = edits(&changed)?;

    if when.is_empty() {
        if END.are_in(deadline) || deadline.is_empty() && after_change.is_some() {
            return Some(DraftPatterns { when: edits, then: commands, ..DraftPatterns::default() });
        }
        return None;
    }
    // A check before a commit, push or pull request must be repeated after each edit. A setup step before some other
    // command, like `npm ci` before `npm test`, need not be.
    let is_git = |command: &str| command.starts_with("git ") || command.starts_with("gh ");
    let since = if when.iter().all(|pattern| pattern.command().is_some_and(is_git)) { edits } else { Vec::new() };
    Some(DraftPatterns { when, require: commands, since, ..DraftPatterns::default() })
}

/// Drops a final `.` from each command, so that running `ruff check` satisfies a rule that asks for `ruff check .`.
fn without_current_folder(pattern: &Pattern) -> Option<Pattern> {
    let shorten = |term: &Term| match term {
        Term::Run(command) => Pattern::run(command.trim_end_matches(" .")),
        other => other.clone().into(),
    };
    pattern.terms().iter().map(shorten).reduce(Pattern::or)
}

/// The start of `words`, up to where the order begins. After "before" in "before you commit run X", that is "you
/// commit".
fn time_phrase(words: &[Word]) -> &[Word] {
    let clause = first_clause(limits::without_reason(words));
    clause
        .split(|word| matches!(word.text.as_str(), "run" | "always" | "please" | "before" | "after"))
        .next()
        .unwrap_or_default()
}

/// The `edit:` patterns for the files that `changed` names, or for all source files if it names none. Returns `None` if it
/// names something that is neither a path nor a language, such as "the schema".
fn edits(changed: &[Word]) -> Option<Vec<Pattern>> {
    let mut named = Vec::new();
    for word in changed.iter().filter(|word| !word.is_one_of(NEUTRAL)) {
        named.push(Pattern::edit(mentions::glob(word).or_else(|| mentions::language(word))?));
    }
    Some(if named.is_empty() { vec![Pattern::edit(SOURCE_FILES)] } else { named })
}
