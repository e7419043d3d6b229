//! Judges rules on transcripts. A transcript is read only if the component has no up-to-date digest of it.

use super::reading::{self, Progress, Transcript, TypedPaths};
use crate::discovery::transcripts::Found;
use crate::failure::{Problem, Result};
use crate::runtime::wit::findings::Change;
use crate::runtime::wit::judging::{Digest, Judgment};
use crate::runtime::wit::{Backtest, JudgeRequest, JudgeResult};
use crate::runtime::workspace::Workspace;
use crate::runtime::{DigestBuilder, Instance};

pub struct Judged {
    pub rules: Vec<Change>,
    /// One for each rule in each session.
    pub judgments: Vec<Judgment>,
    pub problems: Vec<Problem>,
    /// Whether a transcript or the registry could not be read, or the verdicts could not be stored.
    pub is_incomplete: bool,
}

/// Judges the project's rules on the transcripts in `found`, and stores the verdicts.
pub fn run(workspace: &Workspace, found: &Found, progress: &dyn Progress) -> Result<Judged> {
    let mut instance = workspace.instance()?;
    let (rules, mut problems) = active_rules(&mut instance, workspace)?;
    let mut digested = Digested::prepare(instance, workspace, rules, found, progress)?;
    let JudgeResult { mut judgments, problems: judge_problems } = digested.judge()?;
    let is_incomplete =
        !digested.unread.is_empty() || problems.iter().chain(&judge_problems).any(Problem::is_store_failure);
    problems.extend(digested.unread);
    problems.extend(judge_problems);

    let typed_paths = TypedPaths::of(found);
    for judgment in &mut judgments {
        typed_paths.restore_in(&mut judgment.evidence);
    }
    for file in problems.iter_mut().filter_map(|problem| problem.file.as_mut()) {
        typed_paths.restore(file);
    }
    Ok(Judged { rules: digested.request.changes, judgments, problems, is_incomplete })
}

/// Returns the project's rules that have not been ended, and any problems in reading the registry.
pub(super) fn active_rules(instance: &mut Instance, workspace: &Workspace) -> Result<(Vec<Change>, Vec<Problem>)> {
    let mut list = instance.list_rules(&workspace.project)?;
    list.changes.retain(|rule| !rule.ended);
    Ok((list.changes, list.problems))
}

pub(super) fn request(workspace: &Workspace, rules: Vec<Change>) -> Result<JudgeRequest> {
    let worktrees = workspace.worktrees()?.iter().map(|path| path.display().to_string()).collect();
    Ok(JudgeRequest { project: workspace.project.clone(), worktrees, changes: rules })
}

/// Some rules, with a digest of each transcript: all that is needed to judge or backtest them.
pub(super) struct Digested {
    /// The instance that loaded the stored digests. It is reused because its memory has already grown to hold them.
    instance: Instance,
    request: JudgeRequest,
    digests: Vec<Digest>,
    /// A problem for each folder that could not be searched, and each transcript that could not be read.
    pub unread: Vec<Problem>,
}

impl Digested {
    /// Loads the stored digests, and reads each transcript that has none.
    pub fn prepare(
        instance: Instance,
        workspace: &Workspace,
        rules: Vec<Change>,
        found: &Found,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let request = request(workspace, rules)?;
        let mut digested = Self { instance, request, digests: Vec::new(), unread: found.problems.clone() };
        if !digested.request.changes.is_empty() {
            let missing = digested.load_stored(Transcript::all_in(found))?;
            digested.read(workspace, missing, progress);
        }
        Ok(digested)
    }

    /// Keeps the stored digests of `transcripts`, and returns the transcripts that have none.
    fn load_stored<'a>(&mut self, transcripts: Vec<Transcript<'a>>) -> Result<Vec<Transcript<'a>>> {
        let origins: Vec<_> = transcripts.iter().map(|transcript| transcript.origin.clone()).collect();
        let stored = self.instance.recall_digests(&self.request, &origins)?;
        let mut missing = Vec::new();
        for (transcript, digest) in transcripts.into_iter().zip(stored) {
            match digest {
                Some(digest) => self.digests.push(digest),
                None => missing.push(transcript),
            }
        }
        Ok(missing)
    }

    fn read(&mut self, workspace: &Workspace, transcripts: Vec<Transcript>, progress: &dyn Progress) {
        let request = &self.request;
        let results = reading::read_all(workspace, transcripts, progress, |instance, transcript| {
            let mut builder = DigestBuilder::open(instance, request, &transcript.origin, &[])?;
            transcript.stream(progress, |piece| builder.push(piece))?;
            builder.finish()
        });
        let mut unread = Vec::new();
        for result in results {
            match result {
                Ok(digest) => self.digests.push(digest),
                Err(failure) => unread.push(*failure.problem),
            }
        }
        unread.sort_by(|a, b| a.file.cmp(&b.file));
        self.unread.extend(unread);
    }

    /// Judges the rules, and stores the verdicts.
    pub fn judge(&mut self) -> Result<JudgeResult> {
        self.instance.judge(&self.request, &self.digests)
    }

    /// Tries each rule on the transcripts, and stores nothing. The results are in the order of the rules.
    pub fn backtest(&mut self) -> Result<Vec<Backtest>> {
        self.instance.backtest(&self.request, &self.digests)
    }
}
