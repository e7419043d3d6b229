//! Tells which branches and checkouts contain a given commit.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::default_branch::DefaultBranch;
use crate::failure::{Failure, Problem, Result};
use crate::sys::git::Git;

/// A commit, and whether it has reached the default branch.
#[derive(Serialize)]
pub struct CommitReach {
    pub commit: String,
    /// The default branch's name. `None` if the repository has no branch that is clearly the default.
    pub default_branch: Option<String>,
    pub on_default_branch: Option<bool>,
    /// Cached results of [`Self::is_in`]. Many sessions ask about the same commit, and each answer runs git twice.
    #[serde(skip)]
    answers: HashMap<(PathBuf, String), Option<bool>>,
}

impl CommitReach {
    pub fn find(git: Git<'_>, revision: &str) -> Result<Self> {
        let commit = git.commit(revision).ok_or_else(|| {
            let problem = Problem::new("unknown-commit", format!("`{revision}` is no commit of this repository"));
            Failure::input(problem.help("give a hash, a branch or a tag; `git fetch` may bring it"))
        })?;
        let mut reach = Self { commit, default_branch: None, on_default_branch: None, answers: HashMap::new() };
        for branch in DefaultBranch::find(git).iter().flat_map(DefaultBranch::names) {
            let answer = reach.is_in(git.0, branch);
            // Prefer a branch that contains the commit, then one that lacks it, then one that does not exist.
            if answer > reach.on_default_branch {
                (reach.default_branch, reach.on_default_branch) = (Some(branch.to_owned()), answer);
            }
        }
        Ok(reach)
    }

    /// Whether `revision` contains the commit. Returns `None` if the repository at `root` does not know that revision.
    pub fn is_in(&mut self, root: &Path, revision: &str) -> Option<bool> {
        *self.answers.entry((root.to_owned(), revision.to_owned())).or_insert_with(|| {
            let tip = Git(root).commit(revision)?;
            Some(Git(root).output(&["merge-base", "--is-ancestor", &self.commit, &tip]).is_some())
        })
    }
}
