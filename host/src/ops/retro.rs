//! Finds the mistakes in sessions, and judges the project's rules on the same sessions.

use takeback_adapters::Surface;

use super::judge::{self, Judged};
use super::reading::{self, Progress, Transcript};
use crate::discovery::repository;
use crate::discovery::transcripts::{Found, Source};
use crate::failure::Result;
use crate::runtime::MistakeFinder;
use crate::runtime::wit::retro::{Circumstances, Finding, Prompt};
use crate::runtime::workspace::Workspace;

pub struct Retro {
    pub findings: Vec<Finding>,
    /// Each later prompt, with the action before it.
    pub prompts: Vec<Prompt>,
    /// The judgments. Its problems include those of the search for mistakes.
    pub judged: Judged,
}

pub fn run(workspace: &Workspace, found: &Found, progress: &dyn Progress) -> Result<Retro> {
    let Judged { rules, judgments, mut problems, mut is_incomplete } = judge::run(workspace, found, progress)?;

    // Findings are never stored, so they can cite each transcript by the path that the user typed.
    let mut transcripts = Transcript::all_in(found);
    for transcript in &mut transcripts {
        transcript.origin.name = transcript.source.label();
    }
    let results = reading::read_all(workspace, transcripts, progress, |instance, transcript| {
        let mut finder = MistakeFinder::open(instance, &transcript.origin)?;
        transcript.stream(progress, |piece| finder.push(piece))?;
        finder.finish()
    });
    let mut mistakes = Vec::new();
    for result in results {
        is_incomplete |= result.is_err();
        match result {
            Ok(of_transcript) => mistakes.push(of_transcript),
            Err(failure) if !problems.contains(&failure.problem) => problems.push(*failure.problem),
            // The judge has already reported this transcript.
            Err(_) => {}
        }
    }
    // Sort, so that the findings do not depend on which thread finished first.
    mistakes.sort_unstable();
    if found.sessions.is_empty() && problems.is_empty() {
        problems.push(reading::no_transcripts());
    }

    let mut instance = workspace.instance()?;
    let repository = repository::survey(workspace, &mut instance, None)?;
    let mut changes = instance.list_changes(&workspace.project)?.changes;
    changes.retain(|rule| !rule.ended);
    let known = Circumstances { repository, changes, judgments: judgments.iter().cloned().map(Into::into).collect() };
    let findings = instance.conclude_retro(&mistakes, &known)?;
    let prompts = instance.later_prompts(&mistakes)?;
    Ok(Retro { findings, prompts, judged: Judged { rules, judgments, problems, is_incomplete } })
}

/// Keeps only the session that is running this command or, if there is none, the newest session.
pub fn keep_current_session(found: &mut Found) {
    let variables = Surface::ALL.map(Surface::session_variable);
    let ids: Vec<_> = variables.iter().flat_map(std::env::var).filter(|id| !id.is_empty()).collect();
    let is_current = |source: &Source| ids.iter().any(|id| source.label().contains(id));
    let current = found.sessions.iter().rposition(|session| session.sources.iter().any(is_current));
    let kept = match current {
        Some(index) => Some(found.sessions.remove(index)),
        None => found.sessions.pop(),
    };
    found.sessions = Vec::from_iter(kept);
}
