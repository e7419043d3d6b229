//! Tells a correction from a rewording.

use super::terms::{Term, Terms, meaning};

/// Pairs of groups of words. A word of one group contradicts any word of the other.
const OPPOSITES: &[(&[&str], &[&str])] = &[
    (&["true", "yes"], &["false"]),
    (&["work", "pass", "succeed", "fixed", "stable", "reliable"], &["fail", "break", "broken", "crash", "flaky"]),
    (&["enabled"], &["disabled", "off"]),
    (&["required", "mandatory"], &["optional"]),
    (&["before"], &["after"]),
    (&["first"], &["last"]),
    (&["fast"], &["slow"]),
    (&["public"], &["private"]),
    (&["automatic", "automatically"], &["manual", "manually", "hand"]),
    (&["supported", "current", "recommended"], &["deprecated", "obsolete"]),
];

/// Beginnings that turn a word into its opposite, as in "unsafe" and "asynchronous".
const OPPOSING_PREFIXES: &[&str] = &["un", "in", "im", "dis", "non", "a"];

/// Words that narrow a statement.
const LIMITS: &[&str] = &["only", "unless", "except"];

/// What became of a statement. The surer it is that the statement was wrong, the earlier the variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// Its successor denies it, or gives another value.
    Contradicted,
    /// Its successor says something else, which may or may not exclude it.
    Altered,
    /// It has no successor.
    Deleted,
    /// It was reworded, extended, shortened or moved.
    Restated,
}

impl Change {
    /// Compares a statement with its successor. `sequel` is the new statement after that, into which a part of the old
    /// one may have been split off.
    pub fn between(old: &Terms, new: &Terms, sequel: Option<&Terms>) -> Self {
        let (mut lost, gained) = (old.without(new), new.without(old));
        if old.denies(new) || new.denies(old) || has_opposites(&lost, &gained) {
            return Self::Contradicted;
        }
        lost.retain(|term| sequel.is_none_or(|sequel| !sequel.has(&term.stem)));
        let has_value = |terms: &[&Term]| terms.iter().any(|term| term.is_value);
        let is_limit = |term: &&Term| LIMITS.iter().any(|limit| meaning(limit) == term.stem);
        let is_replacement = !lost.is_empty() && !gained.is_empty() && keeps_frame(old, new);
        let loses_value = has_value(&lost) && (gained.is_empty() || has_value(&gained));
        if is_replacement && has_value(&lost) && has_value(&gained) {
            Self::Contradicted
        } else if is_replacement || loses_value || lost.iter().chain(&gained).any(is_limit) {
            Self::Altered
        } else {
            Self::Restated
        }
    }
}

/// Whether `new` begins or ends with at least half of `old`. A correction replaces one part of a sentence and leaves
/// the rest alone, while a rewording changes it throughout.
fn keeps_frame(Terms(old): &Terms, Terms(new): &Terms) -> bool {
    let is_same = |(one, other): &(&Term, &Term)| one.stem == other.stem;
    let start = old.iter().zip(new).take_while(is_same).count();
    let end = old.iter().rev().zip(new.iter().rev()).take_while(is_same).count();
    2 * (start + end) >= old.len()
}

fn has_opposites(lost: &[&Term], gained: &[&Term]) -> bool {
    let has = |terms: &[&Term], words: &[&str]| {
        words.iter().map(|word| meaning(word)).any(|stem| terms.iter().any(|term| term.stem == stem))
    };
    let reverses = |one: &Term, other: &Term| {
        other.stem.len() > 2
            && one.stem.strip_suffix(&other.stem).is_some_and(|start| OPPOSING_PREFIXES.contains(&start))
    };
    OPPOSITES.iter().any(|(one, other)| has(lost, one) && has(gained, other) || has(lost, other) && has(gained, one))
        || lost.iter().any(|old| gained.iter().any(|new| reverses(old, new) || reverses(new, old)))
}
