//! Follows dropped statements to their copies, and ranks them.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::HashMap;

use super::change::Change;
use super::copies::{self, CopyFinder};
use super::edit;
use super::question::{self, Doubt};
use super::revision::{self, Destination, Dropped};
use super::statement::Words;
use crate::base::paths;
use crate::base::problem::Result;
use crate::base::time::Timestamp;
use crate::base::wit::checkouts::Question;
use crate::base::wit::guards::ToolCall;
use crate::base::wit::sessions::{Agent, Caller};
use crate::base::wit::suggestions::{EditedFile, Place, RevisedFile, Revision, Suggestion};
use crate::store::checkout::{Decision, Facts, all};
use crate::store::platform::Platform;
use crate::store::project::Project;
use crate::withdrawals::delivery::questions;
use crate::withdrawals::ledger::Ledger;

/// How many copies of a deleted statement are looked up in git, to learn whether it was moved there.
const COPIES_LOOKED_UP: usize = 3;

pub struct Inquiry {
    project: Project,
    leads: Vec<Lead>,
    /// Made from `leads` when the first file is read.
    finder: OnceCell<CopyFinder>,
    /// For each edited file that marks do not record, the clients that load it.
    readers: HashMap<String, Vec<String>>,
}

/// A statement that was corrected or deleted, with the copies that have been found so far.
struct Lead {
    dropped: Dropped,
    /// The commit that dropped it, and when. `None` for a tool's edit.
    commit: Option<(String, Timestamp)>,
    copies: Vec<Place>,
    /// Whether a copy is in a file that agents load.
    reaches_agents: bool,
    /// Whether the file that it was dropped from states it again.
    is_back: bool,
}

impl Inquiry {
    pub fn new(project: Project) -> Self {
        Self { project, leads: Vec::new(), finder: OnceCell::new(), readers: HashMap::new() }
    }

    pub fn add_revision(&mut self, Revision { commit, time, files }: Revision) {
        self.add(&files, Some(&(commit, time)));
    }

    pub fn add_edit(&mut self, platform: &dyn Platform, agent: &Agent, call: &ToolCall, files: Vec<EditedFile>) {
        self.add(&edit::revision(call, &files, |path| questions::loaded_text(platform, agent, path)), None);
        self.readers.extend(files.into_iter().map(|file| (file.path, file.readers)));
    }

    fn add(&mut self, files: &[RevisedFile], commit: Option<&(String, Timestamp)>) {
        self.finder.take();
        for file in files {
            let revised = Destination::new(file);
            self.leads.retain(|lead| lead.dropped.file != file.path || !revised.restates(&lead.dropped.statement));
        }
        for dropped in revision::dropped(files) {
            // What holds instead of an older statement is whatever its successor has become.
            for Lead { dropped: older, .. } in &mut self.leads {
                let is_successor = older.successor.as_ref().is_some_and(|own| own.words == dropped.statement.words);
                let was_moved = dropped.change == Change::Restated && dropped.successor.is_none();
                if is_successor && older.file == dropped.file && !was_moved {
                    older.successor.clone_from(&dropped.successor);
                    if let Some(successor) = &older.successor {
                        older.change = Change::between(&older.statement.terms, &successor.terms, None);
                    }
                }
            }
            self.leads.retain(|lead| lead.dropped.change != Change::Restated);
            if dropped.change != Change::Restated {
                let is_same = |lead: &Lead| lead.dropped.statement.words == dropped.statement.words;
                // A later deletion from another file adds nothing to a correction.
                if self.leads.iter().any(|lead| is_same(lead) && lead.dropped.change < dropped.change) {
                    continue;
                }
                self.leads.retain(|lead| !is_same(lead));
                let commit = commit.cloned();
                self.leads.push(Lead { dropped, commit, copies: Vec::new(), reaches_agents: false, is_back: false });
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.leads.is_empty()
    }

    /// Leaves out the records of the past, and puts prose before code.
    pub fn choose_files(&self, mut paths: Vec<String>) -> Vec<String> {
        paths.retain(|path| !copies::is_record(path) || self.leads.iter().any(|lead| lead.dropped.file == *path));
        paths.sort_by_key(|path| !copies::is_prose(path));
        paths
    }

    pub fn read(&mut self, path: &str, text: &str, holds_instructions: bool) {
        let finder = self.finder.get_or_init(|| CopyFinder::new(self.leads.iter().map(|lead| &lead.dropped)));
        for (index, line) in finder.find(text) {
            let (lead, place) = (&mut self.leads[index], Place { file: path.to_owned(), line });
            let is_unrelated = holds_instructions && copies::are_for_different_folders(path, &lead.dropped.file);
            if path == lead.dropped.file {
                lead.is_back = true;
            } else if !is_unrelated && !lead.copies.contains(&place) {
                lead.copies.push(place);
                lead.reaches_agents |= holds_instructions;
            }
        }
    }

    /// The statements that still stand somewhere, best first.
    pub fn suggest(&self, platform: &dyn Platform, facts: Facts) -> Decision<Vec<Suggestion>> {
        let is_decided = self.decided_claims(platform);
        let with_copies = self.ranked(facts)?.into_iter().filter(|lead| !lead.copies.is_empty());
        // The numbers are given first. Otherwise `--accept 1` would change what `--accept 2` withdraws.
        let open = (1..).zip(with_copies).filter(|(_, lead)| !is_decided(lead));
        Ok(open.map(|(number, lead)| lead.suggestion(number)).collect())
    }

    /// Queues a question about the statements that stand elsewhere or in another session. Returns whether there was one.
    pub fn ask(&self, platform: &dyn Platform, caller: &Caller, facts: Facts) -> Decision<Result<bool>> {
        let is_decided = self.decided_claims(platform);
        let leads = self.ranked(facts)?;
        let queue = || {
            let others = questions::other_running_sessions(platform, caller)?;
            let mut doubts = Vec::new();
            for lead in leads.into_iter().filter(|lead| !is_decided(lead)) {
                let Dropped { file, statement, .. } = &lead.dropped;
                let readers = self.readers.get(file).map_or(&[][..], Vec::as_slice);
                let has_loaded = |other: &&questions::RunningSession| {
                    readers.contains(&other.client)
                        || other.loaded_text(file).is_some_and(|text| Words::of(&text).contains(&statement.words))
                };
                let sessions = others.iter().filter(has_loaded).count();
                if sessions > 0 || !lead.copies.is_empty() {
                    doubts.push(Doubt { dropped: &lead.dropped, copies: &lead.copies, sessions });
                }
            }
            if doubts.is_empty() {
                return Ok(false);
            }
            questions::queue(platform, caller, |was_told| question::word(&doubts, was_told))
        };
        Ok(queue())
    }

    /// The leads that were neither restored nor moved: the surest first, then those that agents load, then the newest.
    fn ranked(&self, facts: Facts) -> Decision<Vec<&Lead>> {
        let leads: Vec<_> = self.leads.iter().rev().filter(|lead| !lead.is_back).collect();
        let moves = all(leads.iter().map(|lead| lead.was_moved(facts, &self.project.root))).map_err(distinct)?;
        let mut leads: Vec<_> =
            leads.into_iter().zip(moves).filter(|(_, moved)| !moved).map(|(lead, _)| lead).collect();
        leads.sort_by_key(|lead| (Reverse(lead.is_firm()), lead.dropped.change, Reverse(lead.reaches_agents)));
        Ok(leads)
    }

    /// Tells whether the ledger has a row about a lead. Its author has then decided, whether for or against.
    fn decided_claims(&self, platform: &dyn Platform) -> impl Fn(&Lead) -> bool {
        let entries = Ledger::load(platform, &self.project).entries;
        let claims: Vec<_> = entries.iter().map(|entry| Words::of(&entry.row.claim)).collect();
        move |lead| claims.contains(&lead.dropped.statement.words)
    }
}

impl Lead {
    /// Whether it was deleted, and has a copy that was not there before. Then it was moved, in whichever commit.
    fn was_moved(&self, facts: Facts, root: &str) -> Decision<bool> {
        if self.dropped.change != Change::Deleted || self.copies.is_empty() || paths::is_absolute(&self.dropped.file) {
            return Ok(false);
        }
        let before = self.commit.as_ref().map_or("HEAD".to_owned(), |(commit, _)| format!("{commit}^"));
        let held = |file: &str| {
            let text = facts.text(Question::git(root, &["cat-file", "blob", &format!("{before}:{file}")]))?;
            Ok(text.is_some_and(|text| Words::of(text).contains(&self.dropped.statement.words)))
        };
        // Git cannot say where a statement stood that was never committed.
        if self.commit.is_none() && !held(&self.dropped.file)? {
            return Ok(false);
        }
        let in_project = self.copies.iter().filter(|copy| !paths::is_absolute(&copy.file));
        Ok(all(in_project.take(COPIES_LOOKED_UP).map(|copy| held(&copy.file)))?.contains(&false))
    }

    /// A contradiction is firm if a document repeats the statement. Any other change may have been a matter of taste.
    fn is_firm(&self) -> bool {
        self.dropped.change == Change::Contradicted
            && (self.reaches_agents || self.copies.iter().any(|copy| copies::is_prose(&copy.file)))
    }

    fn suggestion(&self, number: u32) -> Suggestion {
        let (commit, time) = self.commit.clone().unwrap_or_default();
        Suggestion {
            number,
            claim: self.dropped.statement.text.clone(),
            instead: self.dropped.instead().map(str::to_owned),
            file: self.dropped.file.clone(),
            commit,
            time,
            copies: self.copies.clone(),
            is_firm: self.is_firm(),
        }
    }
}

/// Several leads may need the same file, and each question costs a process.
fn distinct(mut questions: Vec<Question>) -> Vec<Question> {
    questions.sort_by(|one, other| one.arguments.cmp(&other.arguments));
    questions.dedup();
    questions
}
