//! Drafts patterns for the rules in a project's instruction files, and records the drafts that the user accepts.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::judge::{self, Digested};
use super::reading::Progress;
use super::{sync, vet};
use crate::discovery::rule_source::{self, Location};
use crate::discovery::transcripts::Found;
use crate::failure::{Problem, Result};
use crate::runtime::wit::findings::Application;
use crate::runtime::wit::retro::Rule;
use crate::runtime::wit::verdicts::Backtest;
use crate::runtime::workspace::Workspace;
use crate::sys::environment::{Environment, current_folder};

/// One run of `adopt`. It has three steps, so that the user can choose before the last: [`Self::read`],
/// [`Self::backtest`] and [`Self::record`].
#[derive(Default)]
pub struct Adoption {
    pub rules: Vec<FoundRule>,
    /// The ids of the rules that this run recorded.
    pub recorded: Vec<String>,
    pub problems: Vec<Problem>,
    /// A warning that the rules may be older than their dates, because the clone is shallow.
    pub shallow_clone: Option<Problem>,
    /// Whether a recorded rule is missing from a tier that could not be written.
    pub is_incomplete: bool,
}

/// A rule as it stands in an instruction file.
pub struct FoundRule {
    pub file: String,
    pub rule: Rule,
    /// When the rule's lines were last changed, in milliseconds since 1970. `None` if they are not committed.
    pub changed_at: Option<i64>,
    /// The number by which the user accepts the rule's draft, if it has one. A draft keeps its number once it is recorded.
    pub number: Option<usize>,
    pub backtest: Option<Backtest>,
}

impl Adoption {
    /// Finds the rules in `files`, and dates each by `git blame`.
    pub fn read(workspace: &Workspace, files: &[PathBuf]) -> Result<Self> {
        let (mut instance, folder) = (workspace.instance()?, current_folder()?);
        let (mut rules, mut numbers) = (Vec::<FoundRule>::new(), 1..);
        for path in files {
            let text = vet::read_instructions(path)?;
            let file = Location::parse(&path.to_string_lossy(), &folder, workspace.root()).file;
            for mut rule in instance.draft_rules(&workspace.project, &file, &text)? {
                // List a rule only once, even if the project has copied it into each client's file.
                if rules.iter().any(|earlier| earlier.rule.text == rule.text) {
                    continue;
                }
                let location =
                    Location { file: file.clone(), lines: Some(rule.line as usize..=rule.last_line as usize) };
                let seconds = location.blame_date(workspace.git());
                let mut number = None;
                if let Some(draft) = &mut rule.draft {
                    draft.at.clone_from(&seconds);
                    number = numbers.next();
                }
                let changed_at = seconds.and_then(|seconds| Some(seconds.parse::<i64>().ok()? * 1000));
                rules.push(FoundRule { file: location.file, rule, changed_at, number, backtest: None });
            }
        }
        let mut adoption = Self { rules, ..Self::default() };
        let dates = adoption.drafts().filter_map(|draft| draft.at.as_ref());
        adoption.shallow_clone = rule_source::shallow_warning(workspace.git(), dates);
        Ok(adoption)
    }

    /// Tries each draft on the sessions in `found`.
    pub fn backtest(&mut self, workspace: &Workspace, found: &Found, progress: &dyn Progress) -> Result<()> {
        let (mut instance, mut previews) = (workspace.instance()?, Vec::new());
        for draft in self.drafts() {
            previews.push(instance.preview_rule(&draft.clone().into())?.rule);
        }
        let mut digested = Digested::prepare(instance, workspace, previews, found, progress)?;
        let drafted = self.rules.iter_mut().filter(|found_rule| found_rule.number.is_some());
        for (found_rule, backtest) in drafted.zip(digested.judge.backtest()?) {
            found_rule.backtest = Some(backtest);
        }
        self.problems = digested.unread;
        Ok(())
    }

    /// Records the drafts with the numbers in `accepted`, except for those that are recorded already.
    pub fn record(
        &mut self,
        environment: &Environment,
        workspace: &Workspace,
        found: &Found,
        accepted: &BTreeSet<usize>,
        progress: &dyn Progress,
    ) -> Result<()> {
        let (mut instance, mut unwritten) = (workspace.instance()?, Vec::new());
        for FoundRule { rule, number, .. } in &mut self.rules {
            let (Some(draft), Some(number)) = (&rule.draft, number) else { continue };
            if !accepted.contains(number) || rule.change.is_some() {
                continue;
            }
            let noted = instance.record_rule(&workspace.project, &draft.clone().into())?;
            unwritten.extend(noted.written().warnings().into_iter().filter(Problem::is_store_failure));
            self.is_incomplete |= noted.written().is_incomplete();
            rule.change = Some(noted.obs_id.clone());
            self.recorded.push(noted.obs_id);
        }
        if !self.recorded.is_empty() {
            sync::background::after_write(environment);
            // Judge now, to store the new rules' baselines before clients delete their old transcripts.
            self.problems = judge::run(workspace, found, progress)?.problems;
        }
        self.problems.extend(unwritten);
        Ok(())
    }

    pub fn draft_count(&self) -> usize {
        self.drafts().count()
    }

    pub fn has_unrecorded_draft(&self) -> bool {
        self.rules.iter().any(|FoundRule { rule, .. }| rule.draft.is_some() && rule.change.is_none())
    }

    fn drafts(&self) -> impl Iterator<Item = &Application> {
        self.rules.iter().filter_map(|found_rule| found_rule.rule.draft.as_ref())
    }
}
