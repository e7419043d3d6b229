//! Finds the checkout that an agent has moved into.

use std::path::{Path, PathBuf};

use crate::runtime::store::REPOSITORY_FOLDER;
use crate::sys::git::{self, resolved};

/// The root of the checkout that contains `cwd`, if it differs from `root` and has a repository tier.
///
/// This starts no process, because the idle hook calls it.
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
