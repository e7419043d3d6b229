//! Finds on disk the instruction and memory files that the adapters say each client loads.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use takeback_adapters::Surface;
use takeback_adapters::instructions::{Files, Imports, Launch, Source};
pub use takeback_adapters::setup::without_own_rule;
use walkdir::WalkDir;

use crate::runtime::wit::types::Project;
use crate::runtime::workspace::Workspace;
use crate::sys::decode;
use crate::sys::environment::Environment;
use crate::sys::git::resolved;

/// How many levels of a folder of rules or memories are searched.
const FOLDER_DEPTH: usize = 6;

/// An instruction file or a memory file.
#[derive(Clone, Debug)]
pub struct File {
    pub path: PathBuf,
    /// Whether it is a memory file, which agents write for themselves.
    pub is_memory: bool,
}

impl File {
    /// Whether this is the rule file that `takeback install` writes.
    pub fn is_own_rule(&self) -> bool {
        self.path.file_stem().is_some_and(|stem| stem == "takeback")
    }
}

/// The files that `surface` loads for a session that starts in `folder`. It starts no process.
pub fn loaded(environment: &Environment, project: &Project, surface: Surface, folder: &Path) -> Vec<File> {
    let mut search = Search::new(environment, project);
    search.add_for_client(surface, surface.instructions().loaded, project.root.as_ref(), folder);
    search.files
}

/// The files that any client may load in this worktree. They include the user's own files, those in subfolders, and
/// all memory files.
pub fn of_worktree(environment: &Environment, workspace: &Workspace) -> Vec<File> {
    of_worktrees(environment, workspace, &[])
}

/// The files of [`of_worktree`], followed by those that clients load at the root of each worktree in `others`.
pub fn of_worktrees(environment: &Environment, workspace: &Workspace, others: &[PathBuf]) -> Vec<File> {
    let mut search = Search::new(environment, &workspace.project);
    search.add_for_every_client(workspace.root());
    let patterns: Vec<_> = file_names().iter().map(|name| format!(":(glob)**/{name}")).collect();
    let mut options = vec!["--cached", "--others", "--"];
    options.extend(patterns.iter().map(String::as_str));
    for name in workspace.git().files(&options).unwrap_or_default() {
        search.add(workspace.root().join(name), false);
    }
    for root in others {
        search.add_for_every_client(root);
    }
    search.files
}

/// Returns `named` unless it is empty. Otherwise returns the instruction files that people wrote in this worktree.
pub fn named_or_project(named: Vec<PathBuf>, environment: &Environment, workspace: &Workspace) -> Vec<PathBuf> {
    if !named.is_empty() {
        return named;
    }
    let files = of_worktree(environment, workspace).into_iter().filter(|file| !file.is_memory && !file.is_own_rule());
    files.map(|file| file.path).filter(|path| path.starts_with(workspace.root())).collect()
}

/// The name to show for a file: its path relative to `root` if it is inside `root`, and otherwise its whole path.
pub fn name(path: &Path, root: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).display().to_string()
}

struct Search<'a> {
    environment: &'a Environment,
    /// The root of the repository's main worktree.
    main_root: Option<&'a Path>,
    files: Vec<File>,
    /// The paths in `files` with links resolved, so that a CLAUDE.md that links to AGENTS.md counts once.
    seen: HashSet<PathBuf>,
}

impl<'a> Search<'a> {
    fn new(environment: &'a Environment, project: &'a Project) -> Self {
        Self { environment, main_root: project.main_root(), files: Vec::new(), seen: HashSet::new() }
    }

    fn add_for_every_client(&mut self, root: &Path) {
        for name in file_names() {
            self.add(root.join(name), false);
        }
        for surface in Surface::ALL {
            self.add_for_client(surface, surface.instructions().loaded, root, root);
        }
        for surface in Surface::ALL {
            self.add_for_client(surface, surface.instructions().memory, root, root);
        }
    }

    /// Adds the files that `list` names for a session of `surface` that starts in `folder`.
    fn add_for_client(&mut self, surface: Surface, list: fn(&Launch<'_>) -> Vec<Source>, root: &Path, folder: &Path) {
        let own_folder = self.environment.client_folder(surface);
        let home = self.environment.home.as_deref();
        let launch = Launch { folder, root, main_root: self.main_root, home, own_folder: own_folder.as_deref() };
        for source in list(&launch) {
            let paths = match source.files {
                Files::One(path) => vec![path],
                Files::Below { folder, ending } => files_below(&folder, ending),
            };
            for path in paths {
                match source.imports {
                    Some(imports) => self.add_with_imports(path, imports, root),
                    None => self.add(path, source.is_memory),
                }
            }
        }
    }

    /// Adds the file at `path`, and then each file that it imports, directly or through other files.
    fn add_with_imports(&mut self, path: PathBuf, imports: Imports, root: &Path) {
        self.add(path.clone(), false);
        if imports.depth == 0 || !path.is_file() {
            return;
        }
        for name in (imports.find)(&decode::file(&path).unwrap_or_default()) {
            let target = match (name.strip_prefix("~/"), &self.environment.home) {
                (Some(name), Some(home)) => home.join(name),
                _ => path.with_file_name(name),
            };
            let target = resolved(&target);
            let is_allowed = !imports.stays_in_worktree || target.starts_with(resolved(root));
            if is_allowed && !self.seen.contains(&target) {
                self.add_with_imports(target, Imports { depth: imports.depth - 1, ..imports }, root);
            }
        }
    }

    /// Adds `path` if it is a file that has not been added yet.
    fn add(&mut self, path: PathBuf, is_memory: bool) {
        if path.is_file() && self.seen.insert(resolved(&path)) {
            self.files.push(File { path, is_memory });
        }
    }
}

/// The names of all clients' instruction files, sorted by the part before the first dot.
fn file_names() -> Vec<&'static str> {
    let mut names: Vec<_> =
        Surface::ALL.iter().flat_map(|surface| surface.instructions().file_names).copied().collect();
    names.sort_by_key(|&name| name.split('.').next());
    names
}

/// The files in `folder` and its subfolders whose names have this ending, sorted by name. Links are followed.
fn files_below(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder).min_depth(1).max_depth(FOLDER_DEPTH).follow_links(true).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().flatten() {
        if entry.file_type().is_file() && entry.file_name().to_string_lossy().ends_with(ending) {
            files.push(entry.into_path());
        }
    }
    files
}
