//! An agent that no longer works in the checkout that it started in. Its project stays the same.

use std::path::{Path, PathBuf};

use crate::git::{self, Git, resolved};
use crate::store::REPOSITORY_FOLDER;
use crate::wit::types::Project;

/// The checkout around `cwd`, when it is not the one at `root` and has a repository tier. This starts no process.
pub fn other_checkout(root: &Path, cwd: Option<&Path>) -> Option<PathBuf> {
    let other = git::root_above(cwd.filter(|&cwd| cwd != root)?).filter(|&other| other != root && has_tier(other))?;
    Some(resolved(other)).filter(|other| other != root)
}

/// Another worktree of `home`'s repository, which the agent has entered.
pub fn entered_worktree(home: &Project, cwd: Option<&Path>) -> Option<Project> {
    let root = other_checkout(home.root.as_ref(), cwd)?;
    let is_linked = resolved(&git::common_dir(&root)?) == Path::new(home.git_dir.as_ref()?);
    is_linked.then(|| Project { root: root.display().to_string(), ..home.clone() })
}

/// Where the agent goes on, when the checkout of `old` was removed or renamed.
pub fn new_home(old: &Project, cwd: Option<&Path>) -> Option<Project> {
    if Path::new(&old.root).is_dir() {
        return None;
    }
    let is_heir = |new: &Project| match &old.git_dir {
        Some(git_dir) if Path::new(git_dir).is_dir() => new.git_dir == old.git_dir,
        _ => new.git_dir.is_some() || has_tier(new.root.as_ref()),
    };
    let folders = [cwd, old.main_root()].into_iter().flatten().filter(|folder| folder.is_dir());
    folders.map(|folder| Git(folder).project()).find(is_heir)
}

fn has_tier(root: &Path) -> bool {
    root.join(REPOSITORY_FOLDER).is_dir()
}
