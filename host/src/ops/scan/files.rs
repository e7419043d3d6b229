//! Which files a scan reads.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::discovery::instructions;
use crate::failure::{Failure, Problem, Result};
use crate::runtime::store::{OUTBOX, REPOSITORY_FOLDER};
use crate::runtime::workspace::Workspace;
use crate::sys::environment::Environment;
use crate::sys::git::{Git, resolved};

pub struct Target {
    /// None for standard input.
    pub path: Option<PathBuf>,
    /// What to call it.
    pub name: String,
    /// Whether the user asked for this very file.
    pub is_named: bool,
}

/// The instruction and memory files of every worktree, then all in this one that git does not ignore.
pub fn of_project(environment: &Environment, workspace: &Workspace) -> Result<Vec<Target>> {
    let (root, own) = (workspace.root(), OwnFiles::of(environment));
    let listed = in_folder(root);
    let is_listed: HashSet<_> = listed.iter().collect();
    // Of a link and the file that it leads to, the file is the one to edit.
    let unlinked = |path: PathBuf| Some(resolved(&path)).filter(|real| is_listed.contains(real)).unwrap_or(path);
    let instructions = instructions::of_worktrees(environment, workspace, &workspace.worktrees()?[1..]);
    let first: Vec<_> = instructions.into_iter().map(|file| unlinked(file.path)).collect();
    let is_first: HashSet<_> = first.iter().collect();
    let paths = first.iter().chain(listed.iter().filter(|path| !is_first.contains(path) && !own.hold(path)));
    let target =
        |path: &PathBuf| Target { path: Some(path.clone()), name: instructions::name(path, root), is_named: false };
    Ok(paths.map(target).collect())
}

/// These files, the files in these folders, and standard input for `-`.
pub fn of_arguments(environment: &Environment, arguments: &[PathBuf]) -> Result<Vec<Target>> {
    let (own, mut seen, mut targets) = (OwnFiles::of(environment), HashSet::new(), Vec::new());
    for argument in arguments {
        if argument.as_os_str() == "-" {
            targets.push(Target { path: None, name: "-".to_owned(), is_named: true });
            continue;
        }
        let metadata = argument.metadata().map_err(|error| {
            let problem = Problem::new("no-such-file", format!("cannot open it: {error}")).in_file(argument.display());
            Failure::input(problem.help("name a file or a folder, or `-` for standard input"))
        })?;
        for path in if metadata.is_dir() { in_folder(argument) } else { vec![argument.clone()] } {
            let real = resolved(&path);
            if !own.hold(&real) && seen.insert(real) {
                let name = instructions::name(&path, ".".as_ref());
                targets.push(Target { path: Some(path), name, is_named: !metadata.is_dir() });
            }
        }
    }
    Ok(targets)
}

/// The regular files below `folder`. Git says which to leave out, unless it ignores the folder itself or has no say.
/// Links are not followed: what they lead to is read under its own name, or is no part of the folder.
fn in_folder(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    collect(folder, not_ignored(folder), &mut files);
    files
}

fn collect(folder: &Path, listed: Option<Vec<PathBuf>>, files: &mut Vec<PathBuf>) {
    let is_listed = listed.is_some();
    let entries = || folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    let mut paths = listed.unwrap_or_else(entries);
    paths.sort();
    paths.dedup();
    for path in paths.into_iter().filter(|path| !path.ends_with(".git")) {
        match path.symlink_metadata() {
            Ok(metadata) if metadata.is_file() => files.push(path),
            // Git lists a folder only when it is another repository.
            Ok(metadata) if metadata.is_dir() && !is_listed => {
                collect(&path, path.join(".git").exists().then(|| not_ignored(&path)).flatten(), files);
            }
            _ => {}
        }
    }
}

fn not_ignored(folder: &Path) -> Option<Vec<PathBuf>> {
    let mut git = Git(folder).command();
    let output = git.args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).output().ok()?;
    let is_ignored = || Git(folder).output(&["check-ignore", "--quiet", "."]).is_some();
    let names = output.stdout.split(|&byte| byte == 0).filter(|name| !name.is_empty());
    let has_say = output.status.success() && !(output.stdout.is_empty() && is_ignored());
    has_say.then(|| names.map(|name| folder.join(from_bytes(name))).collect())
}

#[cfg(unix)]
fn from_bytes(name: &[u8]) -> &std::ffi::OsStr {
    std::os::unix::ffi::OsStrExt::from_bytes(name)
}

#[cfg(not(unix))]
fn from_bytes(name: &[u8]) -> String {
    String::from_utf8_lossy(name).into_owned()
}

/// The ledgers and takeback's other records, which hold withdrawn claims on purpose.
struct OwnFiles {
    state: PathBuf,
}

impl OwnFiles {
    fn of(environment: &Environment) -> Self {
        Self { state: resolved(&environment.state) }
    }

    fn hold(&self, path: &Path) -> bool {
        let Some(folder) = path.parent() else { return false };
        let is_tier = folder.ends_with(REPOSITORY_FOLDER) || folder == self.state;
        is_tier && path.extension().is_some_and(|extension| extension == "jsonl")
            || folder.ends_with(OUTBOX) && folder.parent().is_some_and(|tier| tier.ends_with(REPOSITORY_FOLDER))
            || folder.strip_prefix(&self.state).is_ok_and(|below| below.starts_with("takeback"))
    }
}
