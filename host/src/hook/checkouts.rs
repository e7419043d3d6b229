//! Decides which checkouts' ledgers an agent hears.
//!
//! An agent belongs to the project that it started in, even if it later works in another folder.

use std::path::Path;

use takeback_adapters::{Call, Moment};

use super::idle::GitSettings;
use crate::discovery::checkouts::other_checkout;
use crate::failure::Result;
use crate::runtime::wit::sessions::Recollection;
use crate::runtime::wit::types::Project;
use crate::sys::git::{Git, resolved};
use crate::sys::{environment, git};

pub struct Checkouts {
    /// The project that the agent's mark records, with any newly found remotes.
    pub project: Project,
    /// The checkout whose ledger is read: the project's own, or a replacement if that one is gone.
    pub home: Project,
    /// The folder that the session was launched in.
    pub folder: Option<String>,
    /// The state of git's config file, taken before the remotes were read. Set only at a prompt.
    pub settings: Option<GitSettings>,
}

impl Checkouts {
    pub fn find(call: &Call, recalled: Option<Recollection>) -> Result<Self> {
        let is_marked = recalled.is_some();
        let (mut project, folder, commit) = match recalled {
            Some(mark) => (mark.project, mark.folder, mark.commit),
            None => (Git(&call.cwd.clone().map_or_else(environment::current_folder, Ok)?).project(), None, None),
        };
        let replacement = replacement(&project, commit.as_deref(), call.cwd.as_deref());
        let settings =
            (call.moment == Moment::Prompt).then(|| GitSettings::of(replacement.as_ref().unwrap_or(&project)));
        if let Some(replacement) = &replacement {
            // List the replacement's git folder as a remote too: two repositories count as one project if one is a remote
            // of the other.
            project.remotes = replacement.remotes.iter().chain(&replacement.git_dir).cloned().collect();
        } else if is_marked && matches!(call.moment, Moment::Prompt | Moment::Resume) {
            project.remotes = Git(project.root.as_ref()).remote_urls();
        }
        Ok(Self { home: replacement.unwrap_or_else(|| project.clone()), project, folder, settings })
    }
}

/// The worktree that the agent has moved into, if it is another worktree of the repository of `home`.
pub fn entered_worktree(home: &Project, cwd: Option<&Path>) -> Option<Project> {
    let root = other_checkout(home.root.as_ref(), cwd)?;
    let is_linked = resolved(&git::common_dir(&root)?) == Path::new(home.git_dir.as_ref()?);
    is_linked.then(|| Project { root: root.display().to_string(), ..home.clone() })
}

/// Finds a replacement for the checkout of `old`, if that has been removed or renamed.
///
/// A replacement must share the git folder of `old`, or contain `commit`, at which the agent began.
fn replacement(old: &Project, commit: Option<&str>, cwd: Option<&Path>) -> Option<Project> {
    if Path::new(&old.root).is_dir() {
        return None;
    }
    let is_same_repository = |new: &Project| {
        let has = |commit| Git(new.root.as_ref()).commit(commit).is_some();
        new.git_dir.is_some() && (new.git_dir == old.git_dir || commit.is_some_and(has))
    };
    let folders = [cwd, old.main_root()].into_iter().flatten().filter(|folder| folder.is_dir());
    folders.map(|folder| Git(folder).project()).find(is_same_repository)
}
