//! Follows each agent through one transcript, pairing its failures with their remedies.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::attempt::Attempt;
use super::diagnosis::{self, Cause, Diagnosis};
use super::excerpt;
use super::remedy::{self, Remedy, SinceFailure};
use super::suggestion::Suggestion;
use crate::activity::event::{Action, CallResult, Dialect, Event, Outcome};
use crate::activity::shell;
use crate::activity::shell::SimpleCommand;
use crate::activity::tools::Purpose;
use crate::activity::transcript::{Options, Reader};
use crate::base::paths;
use crate::base::problem::Result;
use crate::base::wit::judging::Origin;

/// A remedy gives a suggestion only if it comes within this many command lines of the failure. After that, a success of
/// the same command still closes the failure, but suggests nothing.
const REMEDY_WINDOW: u32 = 12;
/// The most open failures kept for one agent, to bound memory.
const OPEN_LIMIT: usize = 64;
/// Commands are ignored once a transcript has given this many occurrences, to bound memory.
const OCCURRENCE_LIMIT: usize = 5_000;
/// The most bytes quoted from a command or an error.
const QUOTE_LIMIT: usize = 240;

/// The subcommands of git that may change the files in the working tree.
const CHANGING_TREE: [&str; 10] =
    ["checkout", "switch", "pull", "merge", "rebase", "reset", "restore", "stash", "apply", "cherry-pick"];

/// The mistakes found in one transcript. The embedder holds this as JSON until it calls `conclude`.
#[derive(Default, Serialize, Deserialize)]
pub struct Mistakes {
    pub file: String,
    pub session: String,
    pub occurrences: Vec<Occurrence>,
}

/// One time that a mistake was made.
#[derive(Serialize, Deserialize)]
pub struct Occurrence {
    #[serde(rename = "lesson")]
    pub suggestion: Suggestion,
    #[serde(rename = "sighting")]
    pub evidence: FailureEvidence,
    /// The transcript line and the text of the command that worked, if one did.
    pub remedy: Option<(u32, String)>,
}

/// The lines of a transcript that show a failure.
#[derive(Clone, Serialize, Deserialize)]
pub struct FailureEvidence {
    /// The event's id and time. A forked session copies both, so a failure with the same key is counted once.
    pub key: Option<String>,
    /// The line number and text of the command, and of its error.
    pub quotes: Vec<(u32, String)>,
}

/// Reads one transcript in chunks, and collects its [`Mistakes`].
pub struct MistakeFinder {
    reader: Reader,
    mistakes: Mistakes,
    agents: BTreeMap<Option<Rc<str>>, AgentHistory>,
}

/// What one agent has done so far.
#[derive(Default)]
struct AgentHistory {
    /// The folder in which the agent ran its first command.
    first_folder: Option<String>,
    /// How many command lines the agent has run.
    runs: u32,
    open: VecDeque<OpenFailure>,
    /// The line and text of the latest `git commit`. Cleared by the next edit.
    commit: Option<(u32, String)>,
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
}

impl MistakeFinder {
    pub fn new(origin: Origin) -> Self {
        let session = origin.session.unwrap_or_else(|| origin.name.clone());
        let mistakes = Mistakes { file: origin.name, session, occurrences: Vec::new() };
        Self { reader: Reader::new(Options { outputs: true }), mistakes, agents: BTreeMap::new() }
    }

    pub fn push(&mut self, chunk: &str) {
        self.reader.push(chunk, &mut |event| record_event(&mut self.agents, &event, &mut self.mistakes.occurrences));
    }

    pub fn finish(self) -> Result<String> {
        let Self { reader, mut mistakes, mut agents } = self;
        let header = reader.finish(&mut |event| record_event(&mut agents, &event, &mut mistakes.occurrences));
        header.map_err(|problem| problem.in_file(&mistakes.file).invalid())?;
        mistakes
            .occurrences
            .extend(agents.into_values().flat_map(|history| history.open).filter_map(OpenFailure::into_unresolved));
        Ok(serde_json::to_string(&mistakes).expect("all keys are strings"))
    }
}

fn record_event(agents: &mut BTreeMap<Option<Rc<str>>, AgentHistory>, event: &Event, found: &mut Vec<Occurrence>) {
    match &event.action {
        // All agents of a session share one working tree, so an edit by one affects them all.
        Action::Edit { result, .. } if !matches!(result.outcome, Outcome::Failed | Outcome::NotRun) => {
            for history in agents.values_mut() {
                history.edit();
            }
        }
        Action::Run { command, dialect, result } if found.len() < OCCURRENCE_LIMIT => {
            agents.entry(event.agent.clone()).or_default().run(event, command, *dialect, result, found);
        }
        _ => {}
    }
}

impl AgentHistory {
    fn edit(&mut self) {
        for failure in &mut self.open {
            failure.since_failure.edited = true;
        }
        self.commit = None;
        self.passed.clear();
    }

    fn run(
        &mut self,
        event: &Event,
        command: &str,
        dialect: Dialect,
        result: &CallResult,
        found: &mut Vec<Occurrence>,
    ) {
        let script = shell::parse(command, dialect, result);
        let cwd = event.cwd.as_deref().unwrap_or_default();
        let attempts: Vec<_> = script.commands.iter().filter_map(|simple| Attempt::new(simple, command, cwd)).collect();
        // The output of takeback quotes the errors of other commands, which would be mistaken for new failures.
        if attempts.iter().any(|attempt| attempt.call().name() == "takeback") {
            return;
        }
        self.first_folder.get_or_insert_with(|| paths::normalize(cwd));
        self.runs += 1;
        if script.commands.iter().any(writes_to_project) {
            self.edit();
        }
        let (quote, lines) = ((event.line, excerpt(command, QUOTE_LIMIT)), diagnosis::lines(result));
        let evidence = |error: &str| {
            let mut quotes = vec![quote.clone()];
            if !error.is_empty() {
                quotes.push((result.line.unwrap_or(event.line), excerpt(error, QUOTE_LIMIT)));
            }
            let key = event.id.as_ref().zip(event.time).map(|(id, time)| format!("{id} {time}"));
            FailureEvidence { key, quotes }
        };
        if let Some((pitfall, error)) = diagnosis::pitfall(command, &lines) {
            return found.push(Occurrence {
                suggestion: Suggestion::of_pitfall(pitfall),
                evidence: evidence(&error),
                remedy: None,
            });
        }
        let diagnosis = diagnosis::diagnose(&attempts, result, &lines);
        let was_refused = |it: &Diagnosis| matches!(it.cause, Cause::NoProgram | Cause::NoOption(_) | Cause::NoTask);
        if !diagnosis.as_ref().is_some_and(was_refused) {
            for attempt in &attempts {
                self.try_as_remedy(attempt, &quote, found);
                self.follow(attempt, &quote);
            }
        }
        let Some(diagnosis) = diagnosis.filter(|it| !it.attempt.is_unsuitable()) else { return };
        let evidence = evidence(&diagnosis.error);
        found.extend(self.late_check(&diagnosis, &evidence));
        if self.open.len() == OPEN_LIMIT {
            found.extend(self.open.pop_front().and_then(OpenFailure::into_unresolved));
        }
        self.open.push_back(OpenFailure {
            diagnosis,
            evidence,
            run: self.runs,
            since_failure: SinceFailure::default(),
        });
    }

    /// Closes each open failure that `attempt` resolves, and adds the resulting suggestions to `found`.
    fn try_as_remedy(&mut self, attempt: &Attempt, quote: &(u32, String), found: &mut Vec<Occurrence>) {
        let first_folder = self.first_folder.as_deref().unwrap_or_default();
        self.open.retain(|OpenFailure { diagnosis, evidence, run, since_failure }| {
            let attempt = &remedy::counterpart(diagnosis, attempt);
            let Some(remedy) = remedy::remedy(diagnosis, since_failure, attempt) else { return true };
            let is_in_time = self.runs - run <= REMEDY_WINDOW;
            if attempt.is_unsuitable() || !is_in_time && matches!(remedy, Remedy::Command) {
                return true;
            }
            if is_in_time && let Some(suggestion) = Suggestion::of_remedy(diagnosis, remedy, attempt, first_folder) {
                found.push(Occurrence { suggestion, evidence: evidence.clone(), remedy: Some(quote.clone()) });
            }
            false
        });
    }

    /// Records the effects of `attempt`: an edit, a commit, a passed check, a setup step or an exported variable.
    fn follow(&mut self, attempt: &Attempt, quote: &(u32, String)) {
        let is_fixing = attempt.options().any(|option| matches!(option, "--fix" | "--write" | "-w"))
            || attempt.label().iter().any(|word| matches!(word.as_str(), "fmt" | "format" | "fix"));
        if attempt.is("git", &CHANGING_TREE) || is_fixing && attempt.outcome != Outcome::Failed {
            self.edit();
        } else if attempt.is("git", &["commit"]) && attempt.outcome != Outcome::Failed {
            self.commit = Some(quote.clone());
        } else if attempt.outcome == Outcome::Ok
            && attempt.purpose().is_some()
            && !self.passed.contains(&attempt.label())
        {
            self.passed.push(attempt.label());
        }
        let setup = remedy::as_setup(attempt);
        let assigned = attempt.call().arguments().iter().filter(|_| attempt.call().name() == "export");
        let exported =
            assigned.filter_map(|word| word.split_once('=')).map(|(name, value)| (name.into(), value.into()));
        for OpenFailure { since_failure, .. } in
            self.open.iter_mut().filter(|failure| self.runs - failure.run <= REMEDY_WINDOW)
        {
            since_failure.setup = setup.clone().or(since_failure.setup.take());
            since_failure.exported.extend(exported.clone());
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

fn writes_to_project(simple: &SimpleCommand) -> bool {
    simple.writes.iter().any(|write| !write.path.starts_with("/tmp/") && !write.path.ends_with(".log"))
}
