//! Finds on disk the instruction and memory files that the adapters say each client loads.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use takeback_adapters::Surface;
use takeback_adapters::instructions::{FileTree, Files, Imports, Launch, Limit, Source};
pub use takeback_adapters::setup::without_own_rule;
use walkdir::WalkDir;

use crate::failure::Problem;
use crate::runtime::wit::types::Project;
use crate::runtime::workspace::Workspace;
use crate::sys::decode;
use crate::sys::environment::Environment;
use crate::sys::git::resolved;

/// How many levels of a folder of rules or memories are searched.
const FOLDER_DEPTH: usize = 6;
/// Folders whose instruction files are samples for tests, or belong to other projects.
const SAMPLE_FOLDERS: [&str; 7] =
    ["testdata", "test-data", "test_data", "fixtures", "__fixtures__", "test-fixtures", "node_modules"];

/// An instruction file or a memory file.
#[derive(Clone, Debug)]
pub struct File {
    pub path: PathBuf,
    /// Whether it is a memory file, which agents write for themselves.
    pub is_memory: bool,
    /// Whether the client holds the file back until the agent works on certain files.
    pub is_on_demand: bool,
    /// Set when the file is longer than its client's limit.
    pub cut: Option<Cut>,
}

/// Where a client stops reading a file.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    /// How many bytes of the file's text are loaded.
    pub loaded_bytes: usize,
    pub limit: Limit,
}

/// A [`FileTree`] that can also be searched.
pub trait SearchableTree: FileTree {
    /// The files in `folder` and its subfolders whose names have this ending, sorted by name.
    fn files_below(&self, folder: &Path, ending: &str) -> Vec<PathBuf>;

    /// `path` with every link resolved.
    fn resolved(&self, path: &Path) -> PathBuf;
}

/// The files as they are now.
pub struct Disk;

impl FileTree for Disk {
    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn read(&self, path: &Path) -> Option<String> {
        if path.is_file() { decode::file(path).ok() } else { None }
    }
}

impl SearchableTree for Disk {
    fn files_below(&self, folder: &Path, ending: &str) -> Vec<PathBuf> {
        let walk = WalkDir::new(folder).min_depth(1).max_depth(FOLDER_DEPTH).follow_links(true).sort_by_file_name();
        let mut files = Vec::new();
        for entry in walk.into_iter().flatten() {
            if entry.file_type().is_file() && entry.file_name().to_string_lossy().ends_with(ending) {
                files.push(entry.into_path());
            }
        }
        files
    }

    fn resolved(&self, path: &Path) -> PathBuf {
        resolved(path)
    }
}

impl File {
    fn new(path: PathBuf) -> Self {
        Self { path, is_memory: false, is_on_demand: false, cut: None }
    }

    /// Whether this is the rule file that `takeback install` writes.
    pub fn is_own_rule(&self) -> bool {
        is_own_rule(&self.path)
    }
}

/// Whether the instruction file at `path` is the one that `takeback install` writes.
pub fn is_own_rule(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem == "takeback")
}

/// The files that `surface` loads at the start of a session in `folder`. It starts no process.
pub fn loaded(environment: &Environment, project: &Project, surface: Surface, folder: &Path) -> Vec<File> {
    let mut files = loadable(&Disk, environment, project, surface, folder);
    files.retain(|file| !file.is_on_demand);
    files
}

/// The files of `tree` that `surface` loads for a session in `folder`, whether at the start or on demand.
pub fn loadable(
    tree: &dyn SearchableTree,
    environment: &Environment,
    project: &Project,
    surface: Surface,
    folder: &Path,
) -> Vec<File> {
    let mut search = Search::new(tree, environment, project);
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
    let mut search = Search::new(&Disk, environment, &workspace.project);
    search.add_for_every_client(workspace.root());
    let mut patterns: Vec<_> = file_names().iter().map(|name| format!(":(glob)**/{name}")).collect();
    patterns.extend(rule_folders().map(|(folder, ending)| format!(":(glob)**/{folder}/**/*{ending}")));
    let mut options = vec!["--cached", "--others", "--"];
    options.extend(patterns.iter().map(String::as_str));
    for name in workspace.git().files(&options).unwrap_or_default() {
        search.add(File::new(workspace.root().join(name)));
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
    let is_projects_own = |path: &PathBuf| path.strip_prefix(workspace.root()).is_ok_and(|path| !is_sample(path));
    files.map(|file| file.path).filter(is_projects_own).collect()
}

/// Whether some client would load the file at `path`, relative to the root, for a session in the right folder.
pub fn has_known_name(path: &str) -> bool {
    let is_named = file_names().contains(&path.rsplit('/').next().unwrap_or(path));
    let is_rule_file = rule_folders().any(|(folder, ending)| path.contains(folder) && path.ends_with(ending));
    (is_named || is_rule_file) && !is_sample(path.as_ref())
}

/// Names each file in `root` that would be an instruction file but for the case of its name, such as `claude.md`.
pub fn misnamed(root: &Path) -> Vec<Problem> {
    let (known, mut problems) = (file_names(), Vec::new());
    for entry in WalkDir::new(root).min_depth(1).max_depth(1).sort_by_file_name().into_iter().flatten() {
        let Some(right) = known.iter().find(|name| entry.file_name().eq_ignore_ascii_case(name)) else { continue };
        if !root.join(right).exists() {
            let problem = Problem::new("misnamed-instructions", "no client loads it, because of the case of its name");
            problems.push(problem.in_file(name(entry.path(), root)).help(format!("rename it to {right}")));
        }
    }
    problems
}

fn is_sample(relative_path: &Path) -> bool {
    relative_path.iter().any(|part| SAMPLE_FOLDERS.iter().any(|folder| part == *folder))
}

/// The name to show for a file: its path relative to `root` if it is inside `root`, and otherwise its whole path.
pub fn name(path: &Path, root: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).display().to_string()
}

struct Search<'a> {
    tree: &'a dyn SearchableTree,
    environment: &'a Environment,
    /// The root of the repository's main worktree.
    main_root: Option<&'a Path>,
    files: Vec<File>,
    /// The paths in `files` with links resolved, so that a CLAUDE.md that links to AGENTS.md counts once.
    seen: HashSet<PathBuf>,
}

impl<'a> Search<'a> {
    fn new(tree: &'a dyn SearchableTree, environment: &'a Environment, project: &'a Project) -> Self {
        Self { tree, environment, main_root: project.main_root(), files: Vec::new(), seen: HashSet::new() }
    }

    fn add_for_every_client(&mut self, root: &Path) {
        for name in file_names() {
            self.add(File::new(root.join(name)));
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
        let (tree, main_root) = (self.tree, self.main_root);
        let mut shared_bytes = 0;
        for source in list(&Launch { tree, folder, root, main_root, home, own_folder: own_folder.as_deref() }) {
            let paths = match &source.files {
                Files::One(path) => vec![path.clone()],
                Files::Below { folder, ending } => tree.files_below(folder, ending),
            };
            for path in paths.into_iter().filter(|path| !source.excludes(path)) {
                let mut file = File { is_memory: source.is_memory, ..File::new(path) };
                if let Some(is_on_demand) = source.is_on_demand {
                    file.is_on_demand = tree.read(&file.path).is_some_and(|text| is_on_demand(&text));
                }
                if let Some(limit) = source.limit
                    && let Some(text) = tree.read(&file.path)
                {
                    file.cut = limit.cut(&text, shared_bytes).map(|loaded_bytes| Cut { loaded_bytes, limit });
                    shared_bytes += text.len();
                }
                match source.imports {
                    Some(imports) => self.add_with_imports(file, imports, root),
                    None => self.add(file),
                }
            }
        }
    }

    /// Adds `file`, and then each file that it imports, directly or through other files.
    fn add_with_imports(&mut self, file: File, imports: Imports, root: &Path) {
        self.add(file.clone());
        let Some(text) = self.tree.read(&file.path).filter(|_| imports.depth > 0) else { return };
        for name in (imports.find)(&text) {
            let target = match (name.strip_prefix("~/"), &self.environment.home) {
                (Some(name), Some(home)) => home.join(name),
                _ => file.path.with_file_name(name),
            };
            let path = self.tree.resolved(&target);
            let is_allowed = !imports.stays_in_worktree || path.starts_with(self.tree.resolved(root));
            if is_allowed && !self.seen.contains(&path) {
                let imported = File { is_on_demand: file.is_on_demand, ..File::new(path) };
                self.add_with_imports(imported, Imports { depth: imports.depth - 1, ..imports }, root);
            }
        }
    }

    /// Adds `file` if it exists and has not been added yet.
    fn add(&mut self, file: File) {
        if self.tree.is_file(&file.path) && self.seen.insert(self.tree.resolved(&file.path)) {
            self.files.push(file);
        }
    }
}

/// All clients' folders of rule files, each with the ending of those files.
fn rule_folders() -> impl Iterator<Item = (&'static str, &'static str)> {
    Surface::ALL.into_iter().flat_map(|surface| surface.instructions().rule_folders).copied()
}

/// The names of all clients' instruction files, sorted by the part before the first dot.
fn file_names() -> Vec<&'static str> {
    let mut names: Vec<_> =
        Surface::ALL.iter().flat_map(|surface| surface.instructions().file_names).copied().collect();
    names.sort_by_key(|&name| name.split('.').next());
    names
}
