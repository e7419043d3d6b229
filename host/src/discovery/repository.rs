//! The facts about a project's files that the component asks for.

use std::fs;
use std::path::{Path, PathBuf};

use crate::failure::Result;
use crate::runtime::Instance;
use crate::runtime::wit::checks::{File, Repository};
use crate::runtime::workspace::Workspace;
use crate::sys::decode;

/// The component's name for the hook that git would run.
const HOOK: &str = ".git/hooks/pre-commit";
/// It is usually ignored, and runs hooks all the same.
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
const SIZE_LIMIT: u64 = 1 << 20;

/// The project's paths, with the files that show what runs `check`, or with none whether anything runs at all.
pub fn survey(workspace: &Workspace, instance: &mut Instance, check: Option<&str>) -> Result<Repository> {
    let (root, git) = (workspace.root(), workspace.git());
    let hook = git.output(&["rev-parse", "--git-path", "hooks/pre-commit"]).map(|path| root.join(path));
    let hook = hook.filter(|hook| is_executable(hook));
    let mut paths = git.files(&["--cached", "--others"]).unwrap_or_else(|| shallow_listing(root, "", 2));
    paths.extend(hook.is_some().then(|| HOOK.to_owned()));
    paths.extend(root.join(LOCAL_SETTINGS).is_file().then(|| LOCAL_SETTINGS.to_owned()));
    paths.sort_unstable();
    paths.dedup();

    let mut repository = Repository { paths, files: Vec::new() };
    loop {
        let wanted = instance.wanted_files(&repository, check)?;
        if wanted.is_empty() {
            return Ok(repository);
        }
        for path in wanted {
            let place = hook.clone().filter(|_| path == HOOK).unwrap_or_else(|| root.join(&path));
            repository.files.push(File { text: read_small(place).unwrap_or_default(), path });
        }
    }
}

fn read_small(path: PathBuf) -> Option<String> {
    path.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() <= SIZE_LIMIT)?;
    decode::file(&path).ok()
}

/// Outside git nothing says which folders to skip, and settings are never deep.
fn shallow_listing(folder: &Path, prefix: &str, depth: usize) -> Vec<String> {
    let list = |entry: fs::DirEntry| {
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            true if depth > 0 => shallow_listing(&entry.path(), &format!("{name}/"), depth - 1),
            true => Vec::new(),
            false => vec![name],
        }
    };
    folder.read_dir().into_iter().flatten().flatten().flat_map(list).collect()
}

fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    return path.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::mode(&metadata) & 0o100 != 0);
    #[cfg(not(unix))]
    path.is_file()
}
