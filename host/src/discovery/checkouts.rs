//! Finds checkouts by looking at files alone, without starting git or the component.

use std::path::{Path, PathBuf};

use crate::runtime::store::REPOSITORY_FOLDER;
use crate::runtime::wit::types::Project;
use crate::sys::git::{self, resolved};

/// The project that `folder` is in, without its remotes. Prefer `Instance::find_project`, which also asks git.
pub fn project_from_files(folder: &Path) -> Project {
    let root = git::root_above(folder).unwrap_or(folder);
    let spell = |path: &Path| resolved(path).display().to_string();
    Project { root: spell(root), git_dir: git::common_dir(root).as_deref().map(spell), remotes: Vec::new() }
}

/// The root of the checkout that contains `cwd`, if it differs from `root` and has a repository tier.
pub fn other_checkout(root: &Path, cwd: Option<&Path>) -> Option<PathBuf> {
    let cwd = cwd?;
    if cwd == root {
        return None;
    }
    let other = git::root_above(cwd)?;
    if other == root || !other.join(REPOSITORY_FOLDER).is_dir() {
        return None;
    }
    let other = resolved(other);
    if other == root { None } else { Some(other) }
}
