//! Follows each agent through one transcript, and keeps the lessons.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::attempt::Attempt;
use super::diagnosis::{self, Cause, Diagnosis};
use super::excerpt;
use super::remedy::{self, Meanwhile, Remedy};
use super::suggestion::Lesson;
use crate::activity::event::{Action, CallResult, Dialect, Event, Outcome};
use crate::activity::shell;
use crate::activity::shell::SimpleCommand;
use crate::activity::tools::Purpose;
use crate::activity::transcript::{Options, Reader};
use crate::base::paths;
use crate::base::problem::Result;
use crate::base::wit::judging::Origin;

/// For how many command lines another command may be a failure's remedy. The same command may always clear it.
const PATIENCE: u32 = 12;
/// These bound the memory: open failures for each agent, and occurrences for each file.
const OPEN_LIMIT: usize = 64;
const OCCURRENCE_LIMIT: usize = 5_000;
const EXCERPT: usize = 240;

/// The subcommands of git after which the working tree may hold other code.
const CHANGING_TREE: [&str; 10] =
    ["checkout", "switch", "pull", "merge", "rebase", "reset", "restore", "stash", "apply", "cherry-pick"];

/// What one transcript taught.
#[derive(Default, Serialize, Deserialize)]
pub struct Haul {
    pub file: String,
    pub session: String,
    pub occurrences: Vec<Occurrence>,
}

#[derive(Serialize, Deserialize)]
pub struct Occurrence {
    pub lesson: Lesson,
    pub sighting: Sighting,
    /// The line and text of the command that worked.
    pub remedy: Option<(u32, String)>,
}

/// Where something went wrong.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sighting {
    /// What a fork's copy of the event shares with it.
    pub key: Option<String>,
    /// Each line, with its text.
    pub quotes: Vec<(u32, String)>,
}

/// Reads one transcript.
pub struct Dig {
    reader: Reader,
    haul: Haul,
    agents: BTreeMap<Option<Rc<str>>, Trail>,
}

/// What one agent has done so far.
#[derive(Default)]
struct Trail {
    /// The first folder that it worked in.
    start: Option<String>,
    runs: u32,
    open: VecDeque<Stumble>,
    /// The latest commit, while the working tree is still what it recorded.
    commit: Option<(u32, String)>,
    /// The checks that have passed on the working tree as it is.
    passed: Vec<Vec<String>>,
}

/// A failure that waits for its remedy.
struct Stumble {
    diagnosis: Diagnosis,
    sighting: Sighting,
    run: u32,
    meanwhile: Meanwhile,
}

impl Dig {
    pub fn new(origin: Origin) -> Self {
        let session = origin.session.unwrap_or_else(|| origin.name.clone());
        let haul = Haul { file: origin.name, session, occurrences: Vec::new() };
        Self { reader: Reader::new(Options { outputs: true }), haul, agents: BTreeMap::new() }
    }

    pub fn push(&mut self, chunk: &str) {
        self.reader.push(chunk, &mut |event| take(&mut self.agents, &event, &mut self.haul.occurrences));
    }

    pub fn finish(self) -> Result<String> {
        let Self { reader, mut haul, mut agents } = self;
        let header = reader.finish(&mut |event| take(&mut agents, &event, &mut haul.occurrences));
        header.map_err(|problem| problem.in_file(&haul.file).invalid())?;
        haul.occurrences.extend(agents.into_values().flat_map(|trail| trail.open).filter_map(Stumble::into_dead_end));
        Ok(serde_json::to_string(&haul).expect("a haul has string keys"))
    }
}

fn take(agents: &mut BTreeMap<Option<Rc<str>>, Trail>, event: &Event, found: &mut Vec<Occurrence>) {
    match &event.action {
        // The agents share one working tree.
        Action::Edit { result, .. } if !matches!(result.outcome, Outcome::Failed | Outcome::NotRun) => {
            agents.values_mut().for_each(Trail::edit);
        }
        Action::Run { command, dialect, result } if found.len() < OCCURRENCE_LIMIT => {
            agents.entry(event.agent.clone()).or_default().run(event, command, *dialect, result, found);
        }
        _ => {}
    }
}

impl Trail {
    fn edit(&mut self) {
        self.open.iter_mut().for_each(|stumble| stumble.meanwhile.edited = true);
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
        // What takeback prints quotes other commands' errors.
        if attempts.iter().any(|attempt| attempt.call().name() == "takeback") {
            return;
        }
        self.start.get_or_insert_with(|| paths::normalize(cwd));
        self.runs += 1;
        if script.commands.iter().any(writes_to_project) {
            self.edit();
        }
        let (quote, lines) = ((event.line, excerpt(command, EXCERPT)), diagnosis::lines(result));
        let sighting = |error: &str| {
            let error = (!error.is_empty()).then(|| (result.line.unwrap_or(event.line), excerpt(error, EXCERPT)));
            let key = event.id.as_ref().zip(event.time).map(|(id, time)| format!("{id} {time}"));
            Sighting { key, quotes: [quote.clone()].into_iter().chain(error).collect() }
        };
        if let Some((trap, error)) = diagnosis::trap(command, &lines) {
            return found.push(Occurrence { lesson: Lesson::of_trap(trap), sighting: sighting(&error), remedy: None });
        }
        let diagnosis = diagnosis::diagnose(&attempts, result, &lines);
        let was_refused = |it: &Diagnosis| matches!(it.cause, Cause::NoProgram | Cause::NoOption(_) | Cause::NoTask);
        for attempt in attempts.iter().filter(|_| !diagnosis.as_ref().is_some_and(was_refused)) {
            self.try_as_remedy(attempt, &quote, found);
            self.follow(attempt, &quote);
        }
        let Some(diagnosis) = diagnosis.filter(|it| !it.culprit.is_idle()) else { return };
        let sighting = sighting(&diagnosis.error);
        found.extend(self.late_check(&diagnosis, &sighting));
        if self.open.len() == OPEN_LIMIT {
            found.extend(self.open.pop_front().and_then(Stumble::into_dead_end));
        }
        self.open.push_back(Stumble { diagnosis, sighting, run: self.runs, meanwhile: Meanwhile::default() });
    }

    fn try_as_remedy(&mut self, attempt: &Attempt, quote: &(u32, String), found: &mut Vec<Occurrence>) {
        let start = self.start.as_deref().unwrap_or_default();
        self.open.retain(|Stumble { diagnosis, sighting, run, meanwhile }| {
            let attempt = &remedy::counterpart(diagnosis, attempt);
            let remedy = remedy::remedy(diagnosis, meanwhile, attempt).filter(|_| !attempt.is_idle());
            let is_in_time = self.runs - run <= PATIENCE;
            let Some(remedy) = remedy.filter(|remedy| is_in_time || !matches!(remedy, Remedy::Command)) else {
                return true;
            };
            let lesson = Lesson::of_remedy(diagnosis, remedy, attempt, start).filter(|_| is_in_time);
            found.extend(lesson.map(|lesson| Occurrence {
                lesson,
                sighting: sighting.clone(),
                remedy: Some(quote.clone()),
            }));
            false
        });
    }

    /// Notes what `attempt` changes for the attempts after it.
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
        for Stumble { meanwhile, .. } in self.open.iter_mut().filter(|stumble| self.runs - stumble.run <= PATIENCE) {
            meanwhile.setup = setup.clone().or(meanwhile.setup.take());
            meanwhile.exported.extend(exported.clone());
        }
    }

    /// The mistake that a pre-commit check would have caught. One that had passed on this very code would not have.
    fn late_check(&mut self, diagnosis: &Diagnosis, sighting: &Sighting) -> Option<Occurrence> {
        let check = &diagnosis.culprit;
        let is_check = matches!(check.purpose(), Some(Purpose::Test | Purpose::Lint));
        let is_late = diagnosis.cause == Cause::Red && is_check && !self.passed.contains(&check.label());
        let mut sighting = sighting.clone();
        sighting.quotes.insert(0, self.commit.take_if(|_| is_late)?);
        Some(Occurrence { lesson: Lesson::of_late_check(check), sighting, remedy: None })
    }
}

impl Stumble {
    fn into_dead_end(self) -> Option<Occurrence> {
        // An error that came back after an edit was a bug being worked on, unless it was about the surroundings.
        let lesson = Lesson::of_dead_end(&self.diagnosis)?;
        let is_debugging = matches!(self.diagnosis.cause, Cause::Other | Cause::Red) && self.meanwhile.edited;
        (!is_debugging).then_some(Occurrence { lesson, sighting: self.sighting, remedy: None })
    }
}

fn writes_to_project(simple: &SimpleCommand) -> bool {
    simple.writes.iter().any(|write| !write.path.starts_with("/tmp/") && !write.path.ends_with(".log"))
}
