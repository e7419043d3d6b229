//! Finds the submodules in a checkout, and the checkouts around a submodule.

use std::path::{Path, PathBuf};

use super::checkouts::project_from_files;
use crate::runtime::wit::types::Project;
use crate::sys::git::{Git, resolved};

/// The file in which a checkout declares its submodules.
pub const DECLARATIONS: &str = ".gitmodules";

/// The folders of the submodules of the checkout at `root`, at any depth, whether or not they are checked out yet.
pub fn below(root: &Path) -> Vec<PathBuf> {
    if !root.join(DECLARATIONS).is_file() {
        return Vec::new();
    }
    let list_paths = ["config", "-z", "--file", DECLARATIONS, "--get-regexp", r"^submodule\..*\.path$"];
    let listed = Git(root).output(&list_paths).unwrap_or_default();
    let mut folders = Vec::new();
    for (_key, path) in listed.split('\0').filter_map(|entry| entry.split_once('\n')) {
        // The file comes with the repository, and may name any path.
        let folder = resolved(&root.join(path));
        if folder != root && folder.starts_with(root) && !folders.contains(&folder) {
            folders.extend(below(&folder));
            folders.push(folder);
        }
    }
    folders
}

/// The checkouts that hold `project` as a submodule and keep its git directory, so that its rows apply to them.
pub fn around(project: &Project) -> Vec<PathBuf> {
    let Some(git_dir) = project.git_dir.as_deref().map(Path::new) else { return Vec::new() };
    if !git_dir.iter().any(|name| name == "modules") {
        return Vec::new();
    }
    let superprojects = Git(project.root.as_ref()).superprojects();
    superprojects.filter(|root| project_from_files(root).git_dir.is_some_and(|own| git_dir.starts_with(own))).collect()
}
