//! Gives the component the project's history: to the judge, and to date rules.

use super::reading::Transcript;
use crate::discovery::history::{self, FileLog, Texts};
use crate::discovery::rule_source::{self, Location};
use crate::failure::{Failure, Problem, Result};
use crate::runtime::wit::registry::Rule;
use crate::runtime::wit::types::Timestamp;
use crate::runtime::workspace::Workspace;
use crate::runtime::{HistoryFacts, Instance};

/// The judge looks this far past a session, for tasks that were in use before they were committed.
const LOOKAHEAD: Timestamp = 24 * 60 * 60 * 1000;

/// The history as the judge needs it. If git fails, the files are taken as they are now, and `problem` says so.
pub(super) struct JudgeHistory {
    log: FileLog,
    pub problem: Option<Problem>,
}

impl JudgeHistory {
    pub fn open(instance: &mut Instance, workspace: &Workspace) -> Result<Self> {
        let mut history = Self { log: FileLog::without_git(instance.task_file_globs()?), problem: None };
        if let Err(failure) = history.log.read_commits(workspace) {
            history.do_without_git(failure);
        }
        Ok(history)
    }

    /// Adds the history until each transcript's end to its version. A later commit then leaves its digest valid.
    pub fn stamp(&self, transcripts: &mut [Transcript]) {
        let times = self.log.times();
        for Transcript { origin, .. } in transcripts {
            let count = times.partition_point(|&time| time <= origin.modified.saturating_add(LOOKAHEAD));
            origin.version += &format!(" {count} {:?}", times[..count].last());
        }
    }

    /// Reads the texts that are needed to digest `transcripts`. If git fails, their digests will not be used again.
    pub fn facts(
        &mut self,
        workspace: &Workspace,
        rules: &[Rule],
        transcripts: &mut [Transcript],
    ) -> Result<HistoryFacts> {
        self.read_facts(workspace, rules).or_else(|failure| {
            self.do_without_git(failure);
            for transcript in transcripts {
                transcript.origin.version += " without history";
            }
            self.read_facts(workspace, rules)
        })
    }

    /// Keeps the list of versions, so that the next run need not ask git for it.
    pub fn save(&mut self) {
        self.log.save();
    }

    fn read_facts(&mut self, workspace: &Workspace, rules: &[Rule]) -> Result<HistoryFacts> {
        self.log.add_uncommitted(workspace)?;
        let texts = Texts::new(workspace.git());
        let rules = rules.iter().filter(|rule| !rule.ended);
        let mut flags = rules.clone().flat_map(|rule| &rule.patterns).map(|pattern| pattern.flag.as_str());
        let mut facts = HistoryFacts::default();
        if flags.any(|flag| matches!(flag, "require" | "then")) {
            facts.task_files = history::task_versions(workspace, &self.log, &texts)?;
        }
        let mut files: Vec<_> = rules.filter_map(file_of).map(str::to_owned).collect();
        files.sort();
        files.dedup();
        facts.instructions = Some(history::loads(workspace, &self.log, &texts, &files)?);
        Ok(facts)
    }

    fn do_without_git(&mut self, failure: Failure) {
        self.log.forget_commits();
        let help = "tasks and instruction files are taken as they are now; check that `git log -p` works here";
        self.problem = Some(failure.problem.help(help));
    }
}

/// The rule's location without its lines.
fn file_of(rule: &Rule) -> Option<&str> {
    let location = rule.location.as_deref()?;
    Some(location.rsplit_once(':').filter(|_| rule.line.is_some()).map_or(location, |(file, _lines)| file))
}

/// The committed history of the instruction files, for all who need it in one command.
pub(super) struct Past<'w> {
    log: Result<FileLog, Box<Problem>>,
    pub texts: Texts<'w>,
}

impl<'w> Past<'w> {
    /// A failure of git is not returned here, but by [`Self::log`], since each caller has its own way to do without.
    pub fn read(workspace: &'w Workspace) -> Result<Self> {
        let mut log = FileLog::without_git(workspace.instance()?.task_file_globs()?);
        let log = log.read_commits(workspace).map(|()| log).map_err(|failure| failure.problem);
        Ok(Self { log, texts: Texts::new(workspace.git()) })
    }

    pub fn log(&self) -> Result<&FileLog> {
        self.log.as_ref().map_err(|problem| Failure::failed(Problem::clone(problem)))
    }
}

#[derive(Default)]
pub(super) struct Dates {
    /// Each rule's date in seconds since 1970. `None` for a rule that was never committed.
    pub seconds: Vec<Option<String>>,
    /// Says why the dates may be too late.
    pub warning: Option<Problem>,
}

/// Dates each wording by its first appearance in an instruction file. One that none has had, such as a line of a script,
/// is dated by the last change to its lines.
pub(super) fn date_rules(workspace: &Workspace, rules: &[(Location, String)]) -> Result<Dates> {
    if rules.is_empty() { Ok(Dates::default()) } else { date_rules_in(workspace, &Past::read(workspace)?, rules) }
}

/// Like [`date_rules`], with a history that has been read already.
pub(super) fn date_rules_in(workspace: &Workspace, past: &Past, rules: &[(Location, String)]) -> Result<Dates> {
    let mut dates = Dates::default();
    if rules.is_empty() {
        return Ok(dates);
    }
    let mut instance = workspace.instance()?;
    let (files, wordings): (Vec<_>, Vec<_>) = rules.iter().map(|(at, text)| (at.file.as_str(), text.clone())).unzip();
    let read = past.log().and_then(|log| history::instruction_versions(workspace, log, &past.texts, &files));
    let versions = read.unwrap_or_else(|failure| {
        let help = "a rule may be older than its date; check that `git log -p` works here";
        dates.warning = Some(failure.problem.help(help));
        Vec::new()
    });
    for ((location, _), first) in rules.iter().zip(instance.first_appearances(&wordings, &versions)?) {
        dates
            .seconds
            .push(first.map(|time| (time / 1000).to_string()).or_else(|| location.blame_date(workspace.git())));
    }
    if dates.warning.is_none() {
        dates.warning = rule_source::shallow_warning(workspace.git(), dates.seconds.iter().flatten());
    }
    Ok(dates)
}
