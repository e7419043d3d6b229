//! Finds the statements that one revision dropped from instruction files, and what became of each.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::change::Change;
use super::statement::{Statement, Words};
use crate::activity::edits;
use crate::base::wit::suggestions::RevisedFile;

/// How alike, in percent, a new statement must be to an old one to be its successor.
const SUCCESSOR_LIKENESS: usize = 50;
/// How alike a statement in another file must be to be the old one, moved there and reworded.
const MOVED_LIKENESS: usize = 70;
/// A revision that drops more statements than this from one file is tidying it. Its deletions say nothing of what is true.
const MOST_DELETIONS: usize = 8;
/// A revision that drops more than this has written the file anew, and is passed over.
const MOST_CHANGES: usize = 500;

pub struct Dropped {
    pub file: String,
    pub statement: Statement,
    pub change: Change,
    pub successor: Option<Statement>,
}

impl Dropped {
    /// What the file says in the statement's place.
    pub fn instead(&self) -> Option<&str> {
        self.successor.as_ref().filter(|successor| successor.is_showable()).map(|successor| successor.text.as_str())
    }
}

pub fn dropped(files: &[RevisedFile]) -> Vec<Dropped> {
    let destinations: Vec<_> = files.iter().map(Destination::new).collect();
    let mut dropped = Vec::new();
    for file in files.iter().filter(|file| file.holds_instructions) {
        let others: Vec<_> = destinations.iter().filter(|other| other.path != file.path).collect();
        dropped.extend(dropped_from(file, &others));
    }
    dropped
}

fn dropped_from(file: &RevisedFile, others: &[&Destination]) -> Vec<Dropped> {
    // Deleting a whole file says that it is not needed, and not that it was wrong.
    let Some(text) = &file.after else { return Vec::new() };
    let kept_lines: HashSet<_> = text.lines().collect();
    if file.before.lines().all(|line| kept_lines.contains(line)) {
        return Vec::new();
    }
    let (before, after) = (Statement::all_in(&file.before), Statement::all_in(text));
    let (removed, added) = (surplus(&before, &after), surplus(&after, &before));
    if removed.len() > MOST_CHANGES {
        return Vec::new();
    }
    let is_emptied = removed.len() > 1 && !after.iter().any(Statement::could_be_withdrawn);
    let is_tidying = is_emptied || removed.len() > MOST_DELETIONS;
    let remaining = Words::of(text);

    let mut dropped = Vec::new();
    for &old in removed.iter().filter(|old| old.could_be_withdrawn()) {
        let successor = successor_of(old, &removed, &added);
        let change = match successor {
            _ if after.iter().any(|kept| kept.words == old.words) => continue,
            _ if others.iter().any(|other| other.gained(old)) => Change::Restated,
            Some(at) => Change::between(&old.terms, &added[at].terms, added.get(at + 1).map(|sequel| &sequel.terms)),
            None if is_tidying || remaining.contains(&old.words) || is_spread_over(old, &added) => Change::Restated,
            None if others.iter().any(|other| other.gained_rewording(old)) => Change::Restated,
            None => Change::Deleted,
        };
        let successor = successor.map(|at| added[at].clone());
        dropped.push(Dropped { file: file.path.clone(), statement: old.clone(), change, successor });
    }
    dropped
}

/// The statements that `these` has more often than `those`.
fn surplus<'s>(these: &'s [Statement], those: &[Statement]) -> Vec<&'s Statement> {
    let mut unmatched = HashMap::<_, isize>::new();
    for statement in those {
        *unmatched.entry(&statement.words).or_default() += 1;
    }
    let mut surplus = Vec::new();
    for statement in these {
        match unmatched.get_mut(&statement.words) {
            Some(count) if *count > 0 => *count -= 1,
            _ => surplus.push(statement),
        }
    }
    surplus
}

/// The position of the added statement that is most like `old`, unless it is more like another removed one.
fn successor_of(old: &Statement, removed: &[&Statement], added: &[&Statement]) -> Option<usize> {
    let likenesses = added.iter().map(|new| old.terms.likeness(&new.terms));
    let (at, likeness) = likenesses.enumerate().max_by_key(|&(_, likeness)| likeness)?;
    let is_closest = removed.iter().all(|rival| rival.terms.likeness(&added[at].terms) <= likeness);
    if likeness >= SUCCESSOR_LIKENESS && is_closest { Some(at) } else { None }
}

/// Whether most terms of `old` are among the added statements, as when it was merged with others or made into a list.
fn is_spread_over(old: &Statement, added: &[&Statement]) -> bool {
    let kept = old.terms.0.iter().filter(|term| added.iter().any(|new| new.terms.has(&term.stem)));
    3 * kept.count() >= 2 * old.terms.len()
}

/// A file of the revision that a statement may have moved to. It is read only if some statement has gone.
pub struct Destination<'r> {
    path: &'r str,
    before: &'r str,
    after: &'r str,
    words: OnceCell<(Words, Words)>,
    added: OnceCell<Vec<Statement>>,
}

impl<'r> Destination<'r> {
    pub fn new(RevisedFile { path, before, after, .. }: &'r RevisedFile) -> Self {
        let after = after.as_deref().unwrap_or_default();
        Self { path, before, after, words: OnceCell::new(), added: OnceCell::new() }
    }

    fn gained(&self, statement: &Statement) -> bool {
        let (before, after) = self.words.get_or_init(|| (Words::of(self.before), Words::of(self.after)));
        after.contains(&statement.words) && !before.contains(&statement.words)
    }

    fn gained_rewording(&self, statement: &Statement) -> bool {
        self.gained_alike(statement).next().is_some()
    }

    /// Whether the file gained a statement that says the same as `old`.
    pub fn restates(&self, old: &Statement) -> bool {
        self.gained_alike(old).any(|new| Change::between(&old.terms, &new.terms, None) == Change::Restated)
    }

    fn gained_alike(&self, statement: &Statement) -> impl Iterator<Item = &Statement> {
        let read = || Statement::all_in(&edits::added(self.before.lines(), self.after.lines().map(str::trim_start)));
        self.added.get_or_init(read).iter().filter(|new| new.terms.likeness(&statement.terms) >= MOVED_LIKENESS)
    }
}
