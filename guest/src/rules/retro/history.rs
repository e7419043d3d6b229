//! Follows one agent through a transcript, pairing its failures with their remedies.

use std::collections::VecDeque;

use super::attempt::Attempt;
use super::cause::Cause;
use super::command_line::CommandLine;
use super::diagnosis::{self, Diagnosis};
use super::experiment::Experiments;
use super::folder::ShellFolder;
use super::mistakes::{FailureEvidence, Occurrence, Quote};
use super::pitfall;
use super::remedy::{self, Remedy, SinceFailure};
use super::suggestion::Suggestion;
use crate::activity::event::Outcome;
use crate::activity::tools::Purpose;

/// A remedy gives a suggestion only if it comes within this many command lines of the failure. After that, a success of
/// the same command still closes the failure, but suggests nothing.
const REMEDY_WINDOW: u32 = 12;
/// The most open failures kept for one agent, to bound memory.
const OPEN_LIMIT: usize = 64;

/// The subcommands of git that may change the files in the working tree.
const CHANGING_TREE: [&str; 10] =
    ["checkout", "switch", "pull", "merge", "rebase", "reset", "restore", "stash", "apply", "cherry-pick"];

/// What one agent has done so far.
#[derive(Default)]
pub struct AgentHistory {
    /// The folder in which the agent ran its first command.
    first_folder: Option<String>,
    folder: ShellFolder,
    /// How many command lines the agent has run.
    runs: u32,
    open: VecDeque<OpenFailure>,
    /// The latest `git commit`. Cleared by the next edit.
    commit: Option<Quote>,
    /// The labels of the checks that have passed since the last edit.
    passed: Vec<Vec<String>>,
}

/// A failure for which no remedy has been seen yet.
struct OpenFailure {
    diagnosis: Diagnosis,
    evidence: FailureEvidence,
    /// The value of [`AgentHistory::runs`] when the failure happened.
    run: u32,
    since_failure: SinceFailure,
    /// The mistake to report if the failure turns out to come from a folder that an earlier line left the shell in.
    if_strayed: Option<Occurrence>,
}

impl AgentHistory {
    /// Records that the code has changed.
    pub fn edit(&mut self) {
        for failure in &mut self.open {
            failure.since_failure.edited = true;
        }
        self.folder.edit();
        self.commit = None;
        self.passed.clear();
    }

    /// Records a command line, and adds the mistakes that it shows to `found`.
    pub fn run(&mut self, line: &CommandLine, experiments: &Experiments, found: &mut Vec<Occurrence>) {
        // The output of takeback quotes the errors of other commands, which would be mistaken for new failures.
        if line.attempts.iter().any(|attempt| attempt.call().name() == "takeback") {
            return;
        }
        self.first_folder.get_or_insert_with(|| line.cwd.clone());
        self.runs += 1;
        if line.writes_to_project {
            self.edit();
        }
        if let Some((pitfall, error)) = pitfall::find(line.text, &line.output) {
            let suggestion = Suggestion::of_pitfall(pitfall);
            found.push(Occurrence { suggestion, evidence: line.evidence(error), remedy: None });
        } else if !self.folder.explains_failure(line, found) {
            self.examine(line, experiments, found);
        }
        self.folder.follow(line, found);
    }

    /// The occurrences for the failures that never got a remedy.
    pub fn into_unresolved(self) -> impl Iterator<Item = Occurrence> {
        self.open.into_iter().filter_map(OpenFailure::into_unresolved)
    }

    /// Tries the commands of `line` as remedies, and then opens a failure if one of them failed.
    fn examine(&mut self, line: &CommandLine, experiments: &Experiments, found: &mut Vec<Occurrence>) {
        let diagnosis = diagnosis::diagnose(&line.attempts, line.result, &line.output);
        let was_refused = |it: &Diagnosis| matches!(it.cause, Cause::NoProgram | Cause::NoOption(_) | Cause::NoTask);
        if !diagnosis.as_ref().is_some_and(was_refused) {
            for attempt in &line.attempts {
                self.try_as_remedy(attempt, line, found);
                self.follow(attempt, line);
            }
        }
        let Some(mut diagnosis) = diagnosis else { return };
        if diagnosis.attempt.is_unsuitable() || experiments.include(&diagnosis, line.text) {
            return;
        }
        diagnosis.attempt.variables.extend(line.attempts.iter().flat_map(Attempt::exports));
        let evidence = line.evidence(&diagnosis.error);
        found.extend(self.late_check(&diagnosis, &evidence));
        if self.open.len() == OPEN_LIMIT {
            found.extend(self.open.pop_front().and_then(OpenFailure::into_unresolved));
        }
        self.open.push_back(OpenFailure {
            if_strayed: self.folder.occurrence_for(&diagnosis.attempt, line, &diagnosis.error),
            diagnosis,
            evidence,
            run: self.runs,
            since_failure: SinceFailure::default(),
        });
    }

    /// Closes each open failure that `attempt` resolves, and adds the resulting suggestions to `found`.
    fn try_as_remedy(&mut self, attempt: &Attempt, line: &CommandLine, found: &mut Vec<Occurrence>) {
        let first_folder = self.first_folder.as_deref().unwrap_or_default();
        self.open.retain_mut(|OpenFailure { diagnosis, evidence, run, since_failure, if_strayed }| {
            let attempt = &remedy::counterpart(diagnosis, attempt);
            let Some(remedy) = remedy::remedy(diagnosis, since_failure, attempt) else { return true };
            let is_in_time = self.runs - *run <= REMEDY_WINDOW;
            if attempt.is_unsuitable() || !is_in_time && matches!(remedy, Remedy::Command) {
                return true;
            }
            if !is_in_time {
                return false;
            }
            if matches!(remedy, Remedy::Folder) && attempt.folder == first_folder {
                found.extend(if_strayed.take().map(|stray| Occurrence { remedy: Some(line.quote()), ..stray }));
            } else if let Some(suggestion) = Suggestion::of_remedy(diagnosis, remedy, attempt, first_folder) {
                found.push(Occurrence { suggestion, evidence: evidence.clone(), remedy: Some(line.quote()) });
            }
            false
        });
    }

    /// Records the effects of `attempt`: an edit, a commit, a passed check, a setup step or an exported variable.
    fn follow(&mut self, attempt: &Attempt, line: &CommandLine) {
        let is_fixing = attempt.options().any(|option| matches!(option, "--fix" | "--write" | "-w"))
            || attempt.label().iter().any(|word| matches!(word.as_str(), "fmt" | "format" | "fix"));
        if attempt.is("git", &CHANGING_TREE) || is_fixing && attempt.outcome != Outcome::Failed {
            self.edit();
        } else if attempt.is("git", &["commit"]) && attempt.outcome != Outcome::Failed {
            self.commit = Some(line.quote());
        } else if attempt.outcome == Outcome::Ok
            && attempt.purpose().is_some()
            && !self.passed.contains(&attempt.label())
        {
            self.passed.push(attempt.label());
        }
        let setup = remedy::as_setup(attempt);
        for OpenFailure { since_failure, .. } in
            self.open.iter_mut().filter(|failure| self.runs - failure.run <= REMEDY_WINDOW)
        {
            since_failure.setup = setup.clone().or(since_failure.setup.take());
            since_failure.exported.extend(attempt.exports());
        }
    }

    /// Reports a test or a linter that fails on code that was just committed, which a pre-commit hook would have
    /// caught.
    ///
    /// A check that has already passed on the same code is flaky, and is not reported.
    fn late_check(&mut self, diagnosis: &Diagnosis, evidence: &FailureEvidence) -> Option<Occurrence> {
        let check = &diagnosis.attempt;
        let is_check = matches!(check.purpose(), Some(Purpose::Test | Purpose::Lint));
        let is_late = diagnosis.cause == Cause::CheckFailed && is_check && !self.passed.contains(&check.label());
        let mut evidence = evidence.clone();
        evidence.quotes.insert(0, self.commit.take_if(|_| is_late)?);
        Some(Occurrence { suggestion: Suggestion::of_late_check(check), evidence, remedy: None })
    }
}

impl OpenFailure {
    /// The occurrence for a failure that never got a remedy, if it is worth advice.
    fn into_unresolved(self) -> Option<Occurrence> {
        // If the agent went on to edit the code, it was working on an ordinary bug.
        if matches!(self.diagnosis.cause, Cause::Other | Cause::CheckFailed) && self.since_failure.edited {
            return None;
        }
        Some(Occurrence {
            suggestion: Suggestion::of_unresolved(&self.diagnosis)?,
            evidence: self.evidence,
            remedy: None,
        })
    }
}
