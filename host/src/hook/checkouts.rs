//! Which checkouts an agent hears. Its project stays the one that it started in, wherever it works now.

use std::path::{Path, PathBuf};

use takeback_adapters::{Call, Moment};

use super::idle::GitSettings;
use crate::failure::Result;
use crate::runtime::store::REPOSITORY_FOLDER;
use crate::runtime::wit::sessions::Recollection;
use crate::runtime::wit::types::Project;
use crate::sys::git::{Git, resolved};
use crate::sys::{environment, git};

pub struct Whereabouts {
    /// The mark's project, with any remotes to add to it.
    pub project: Project,
    /// That checkout, or the one that stands in for it.
    pub home: Project,
    /// Where the session was launched.
    pub folder: Option<String>,
    /// At a prompt: the state of git's settings, from before the remotes were read.
    pub settings: Option<GitSettings>,
}

impl Whereabouts {
    pub fn find(call: &Call, recalled: Option<Recollection>) -> Result<Self> {
        let is_marked = recalled.is_some();
        let (mut project, folder, commit) = match recalled {
            Some(mark) => (mark.project, mark.folder, mark.commit),
            None => (Git(&call.cwd.clone().map_or_else(environment::current_folder, Ok)?).project(), None, None),
        };
        let stand_in = stand_in(&project, commit.as_deref(), call.cwd.as_deref());
        let settings = (call.moment == Moment::Prompt).then(|| GitSettings::of(stand_in.as_ref().unwrap_or(&project)));
        if let Some(stand_in) = &stand_in {
            // A repository that is another's remote is the same project.
            project.remotes = stand_in.remotes.iter().chain(&stand_in.git_dir).cloned().collect();
        } else if is_marked && matches!(call.moment, Moment::Prompt | Moment::Resume) {
            project.remotes = Git(project.root.as_ref()).remote_urls();
        }
        Ok(Self { home: stand_in.unwrap_or_else(|| project.clone()), project, folder, settings })
    }
}

/// The checkout around `cwd`, when it is not the one at `root` and has a repository tier. This starts no process.
pub fn other_checkout(root: &Path, cwd: Option<&Path>) -> Option<PathBuf> {
    let is_other = |&other: &&Path| other != root && other.join(REPOSITORY_FOLDER).is_dir();
    let other = git::root_above(cwd.filter(|&cwd| cwd != root)?).filter(is_other)?;
    Some(resolved(other)).filter(|other| other != root)
}

/// Another worktree of `home`'s repository, which the agent has entered.
pub fn entered_worktree(home: &Project, cwd: Option<&Path>) -> Option<Project> {
    let root = other_checkout(home.root.as_ref(), cwd)?;
    let is_linked = resolved(&git::common_dir(&root)?) == Path::new(home.git_dir.as_ref()?);
    is_linked.then(|| Project { root: root.display().to_string(), ..home.clone() })
}

/// The checkout that stands in while that of `old` is removed or renamed. `commit` is the one that the agent began at.
fn stand_in(old: &Project, commit: Option<&str>, cwd: Option<&Path>) -> Option<Project> {
    if Path::new(&old.root).is_dir() {
        return None;
    }
    let is_kin = |new: &Project| {
        let has = |commit| Git(new.root.as_ref()).commit(commit).is_some();
        new.git_dir.is_some() && (new.git_dir == old.git_dir || commit.is_some_and(has))
    };
    let folders = [cwd, old.main_root()].into_iter().flatten().filter(|folder| folder.is_dir());
    folders.map(|folder| Git(folder).project()).find(is_kin)
}
