//! Collects the project files that the component needs to tell which checks run automatically.

use std::path::Path;

use takeback_adapters::Surface;
use walkdir::WalkDir;

use crate::failure::Result;
use crate::runtime::Instance;
use crate::runtime::wit::checks::{File, Repository};
use crate::runtime::workspace::Workspace;
use crate::sys::decode;

/// The name under which the component asks for git's pre-commit hook, wherever git really keeps it.
const HOOK: &str = ".git/hooks/pre-commit";
const SIZE_LIMIT: u64 = 1 << 20;

/// Lists the project's paths, and reads each file that the component asks for.
///
/// The component asks for the files that show what runs the command `check`. If `check` is `None`, it asks for those
/// that show whether any check runs at all.
pub fn survey(workspace: &Workspace, instance: &mut Instance, check: Option<&str>) -> Result<Repository> {
    let (root, git) = (workspace.root(), workspace.git());
    let hook = git.output(&["rev-parse", "--git-path", "hooks/pre-commit"]).map(|path| root.join(path));
    let hook = hook.filter(|hook| is_executable(hook));
    let mut paths = git.files(&["--cached", "--others"]).unwrap_or_else(|| shallow_listing(root));
    if hook.is_some() {
        paths.push(HOOK.to_owned());
    }
    for surface in Surface::ALL {
        for &settings in surface.instructions().ignored_settings {
            if root.join(settings).is_file() {
                paths.push(settings.to_owned());
            }
        }
    }
    paths.sort_unstable();
    paths.dedup();

    let mut repository = Repository { paths, files: Vec::new() };
    loop {
        let wanted = instance.wanted_files(&repository, check)?;
        if wanted.is_empty() {
            return Ok(repository);
        }
        for path in wanted {
            let place = match &hook {
                Some(hook) if path == HOOK => hook.clone(),
                _ => root.join(&path),
            };
            repository.files.push(File { text: read_small(&place).unwrap_or_default(), path });
        }
    }
}

fn read_small(path: &Path) -> Option<String> {
    let metadata = path.metadata().ok()?;
    if !metadata.is_file() || metadata.len() > SIZE_LIMIT {
        return None;
    }
    decode::file(path).ok()
}

/// Lists the files in the top three levels of a project that git does not manage.
///
/// Without git there is no list of folders to skip, so the depth is limited instead. Settings are never deeper.
fn shallow_listing(root: &Path) -> Vec<String> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(root).min_depth(1).max_depth(3).into_iter().flatten() {
        if !entry.file_type().is_dir() {
            paths.push(entry.relative_path().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
        }
    }
    paths
}

fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    return path.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::mode(&metadata) & 0o100 != 0);
    #[cfg(not(unix))]
    path.is_file()
}
