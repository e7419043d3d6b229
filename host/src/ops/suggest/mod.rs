//! Finds the claims that somebody may want to withdraw: in git's history, in transcripts, and in an agent's edit.

mod admissions;
mod copies;
pub mod edit;
mod listing;

use std::collections::HashSet;

pub use admissions::FoundAdmission;

use super::history::Past;
use super::reading::Progress;
use crate::discovery::history;
use crate::failure::{Failure, Problem, Result};
use crate::runtime::Inquiry;
use crate::runtime::wit::ledger::{Draft, Scope};
use crate::runtime::wit::suggestions::Suggestion;
use crate::runtime::wit::types::Timestamp;
use crate::runtime::workspace::Workspace;
use crate::sys::parallel;

pub struct Suggested {
    /// Best first.
    pub suggestions: Vec<Suggestion>,
    /// Newest first.
    pub admissions: Vec<FoundAdmission>,
    pub problems: Vec<Problem>,
}

/// The part of the history that follows one commit.
pub struct Since {
    commit: String,
    commits: HashSet<String>,
    time: Timestamp,
}

impl Since {
    pub fn of(workspace: &Workspace, revision: &str) -> Result<Self> {
        let git = workspace.git();
        let read = || {
            let commit = git.commit(revision)?;
            let later = git.output(&["rev-list", &format!("{commit}..HEAD"), "--"])?;
            let seconds = git.output(&["log", "-1", "--no-show-signature", "--format=%ct", &commit, "--"])?;
            let time = seconds.parse::<Timestamp>().ok()?.saturating_mul(1000);
            Some(Self { commit, commits: later.lines().map(str::to_owned).collect(), time })
        };
        read().ok_or_else(|| {
            let problem = Problem::new("no-such-commit", format!("`{revision}` is not a commit of this repository"));
            Failure::input(problem.help("give `--since` a commit, a branch or a tag"))
        })
    }
}

pub fn run(workspace: &Workspace, since: Option<&Since>, progress: &dyn Progress) -> Result<Suggested> {
    let (suggestions, admissions) = parallel::both(
        || from_history(workspace, &Past::read(workspace)?, since),
        || admissions::find(workspace, since.map(|since| since.time), progress),
    );
    let (admissions, mut problems) = admissions?;
    let suggestions = suggestions.unwrap_or_else(|failure| {
        problems.push(*failure.problem);
        Vec::new()
    });
    listing::save(workspace, since, &suggestions);
    if workspace.git().output(&["rev-parse", "--is-shallow-repository"]).as_deref() == Some("true") {
        let problem = Problem::new("shallow-clone", "this clone lacks the history that shows what was corrected");
        problems.push(problem.help("run `git fetch --unshallow`"));
    }
    Ok(Suggested { suggestions, admissions, problems })
}

/// The withdrawal that accepts the suggestion that was last listed with this `number`.
pub fn draft(workspace: &Workspace, since: Option<&Since>, number: u32, because: String) -> Result<Draft> {
    let suggestions = from_history(workspace, &Past::read(workspace)?, since)?;
    let listed = listing::claims(workspace, since);
    let is_chosen = |found: &Suggestion| match &listed {
        Some(claims) => claims.get(&number) == Some(&found.claim),
        None => found.number == number,
    };
    let Some(Suggestion { claim, instead, .. }) = suggestions.into_iter().find(is_chosen) else {
        let problem = Problem::new("no-such-suggestion", format!("there is no open suggestion {number}"));
        return Err(Failure::input(
            problem.help("`takeback suggest` lists them as they are now; give `--accept` the same `--since`"),
        ));
    };
    Ok(Draft {
        claim,
        because,
        instead,
        id: None,
        superseded_by: None,
        derived: Vec::new(),
        reached: Vec::new(),
        phrasings: Vec::new(),
        commit: workspace.git().commit("HEAD"),
        scope: Scope::Project,
    })
}

/// The statements that commits corrected or deleted, and that still stand elsewhere.
pub(super) fn from_history(workspace: &Workspace, past: &Past, since: Option<&Since>) -> Result<Vec<Suggestion>> {
    let mut inquiry = Inquiry::open(workspace.instance()?, &workspace.project)?;
    let is_wanted = |commit: &str| since.is_none_or(|since| since.commits.contains(commit));
    history::for_each_revision(workspace, past.log()?, &past.texts, is_wanted, |revision| {
        inquiry.add_revision(revision)
    })?;
    if inquiry.is_empty()? {
        return Ok(Vec::new());
    }
    copies::search(&mut inquiry, workspace, &copies::instruction_files(workspace), None)?;
    inquiry.suggest()
}
