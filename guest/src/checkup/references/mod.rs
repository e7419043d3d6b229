//! Findings of the kind `stale-reference`: a path or a task that the instructions name, and that is not there.
//!
//! `mentions` finds the names in a file, and `paths` and `tasks` keep those that the project lacks. Most of those are
//! no fault: they are branches, or files that a program makes. So a [`Missing`] name becomes a finding only if git
//! once had it, the project has nearly that name, or agents failed on it.

mod failures;
mod mentions;
mod missing;
mod paths;
mod tasks;
mod tree;

use std::collections::BTreeSet;

pub use failures::{failure_on, is_use_of};
pub use missing::Missing;
use tree::Tree;

use super::git::Git;
use super::trace::{self, Failure, Trace};
use crate::base::text;
use crate::base::wit::checkup::{Finding, InstructionFile};
use crate::base::wit::judging::Evidence;
use crate::store::checkout::{Decision, both};

/// How many failures a finding quotes.
const QUOTED_FAILURES: usize = 3;

/// `listed` are the project's files.
pub fn find_missing<'a>(
    git: Git,
    files: &[InstructionFile],
    listed: impl Iterator<Item = &'a str>,
) -> Decision<Vec<Missing>> {
    let present = Tree::new(listed.map(|path| (path, ())));
    let mentions: Vec<_> = files.iter().map(|file| mentions::find(&file.text)).collect();
    let (paths, tasks) =
        both(paths::find_missing(git, files, &mentions, &present), tasks::find_missing(git, &mentions, &present))?;
    Ok(paths.into_iter().chain(tasks).collect())
}

pub fn findings(files: &[InstructionFile], missing: &[Missing], traces: &[Trace]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, missing) in missing.iter().enumerate() {
        let failures = failures_on(index, missing, traces);
        // A path that agents have used at other times comes and goes, as a plan or a local setting does.
        let always_fails = !failures.is_empty() && !traces.iter().any(|trace| trace.used.contains(&index));
        if missing.removed_by.is_none() && missing.meant.is_none() && !always_fails {
            continue;
        }
        let quote = |(trace, failure): &(&Trace, &Failure)| Evidence {
            file: trace.file.clone(),
            line: failure.line,
            text: failure.text.clone(),
        };
        findings.push(Finding {
            kind: "stale-reference".to_owned(),
            summary: summary(missing),
            sessions: trace::count_sessions(failures.iter().map(|&(trace, _)| trace)),
            lines: missing.places.iter().filter_map(|&(file, line)| Some(files.get(file)?.cite(line))).collect(),
            evidence: failures.iter().rev().take(QUOTED_FAILURES).map(quote).collect(),
            next: next_step(missing),
        });
    }
    findings
}

/// The failures on the suspect with this index since it was removed, oldest first.
fn failures_on<'t>(index: usize, missing: &Missing, traces: &'t [Trace]) -> Vec<(&'t Trace, &'t Failure)> {
    let (mut failures, mut seen) = (Vec::new(), BTreeSet::new());
    for trace in traces {
        if let Some(failure) = trace.failures.get(&index)
            && missing.removed_by.as_ref().is_none_or(|commit| failure.time.unwrap_or(trace.began) >= commit.time)
            && failure.key.as_ref().is_none_or(|key| seen.insert(key))
        {
            failures.push((trace, failure));
        }
    }
    failures
}

fn summary(missing: &Missing) -> String {
    let name = missing.spell(&missing.name);
    match (&missing.removed_by, &missing.meant) {
        (Some(commit), _) => format!("{name} was removed on {}, and the instructions still name it", commit.day()),
        (None, Some(meant)) => format!("{name} does not exist, but {} does", missing.spell(meant)),
        (None, None) => format!("{name} does not exist, and agents look for it in vain"),
    }
}

fn next_step(missing: &Missing) -> String {
    match (&missing.removed_by, &missing.meant) {
        (None, Some(meant)) => format!("Write {} in its place.", missing.spell(meant)),
        (Some(_), Some(meant)) => format!("Write {} in its place, if that is what became of it.", missing.spell(meant)),
        (Some(commit), None) => {
            format!("Name what replaced it, or drop it. See commit {}, {}.", commit.id, text::quote(&commit.subject))
        }
        (None, None) => "Correct the name, or add what it names.".to_owned(),
    }
}
