//! Which instruction and memory files each client loads.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use takeback_adapters::Surface;
pub use takeback_adapters::setup::without_own_rule;
use takeback_adapters::setup::{LONGEST_CLAUDE_SLUG, claude_slug};

use crate::runtime::wit::types::Project;
use crate::runtime::workspace::Workspace;
use crate::sys::decode;
use crate::sys::environment::Environment;
use crate::sys::git::resolved;

/// Files that hold instructions in whichever folder they are.
const NAMES: [&str; 5] = ["AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"];

/// How far Claude Code follows `@` imports, and how far a folder of rules is searched.
const DEPTH: usize = 5;

#[derive(Clone, Debug)]
pub struct File {
    pub path: PathBuf,
    /// Whether agents write it for themselves.
    pub is_memory: bool,
}

impl File {
    /// Whether `takeback install` wrote all of it.
    pub fn is_own_rule(&self) -> bool {
        self.path.file_stem().is_some_and(|stem| stem == "takeback")
    }
}

/// The files that `surface` loads for a session that starts in `folder`. It starts no process.
pub fn loaded(environment: &Environment, project: &Project, surface: Surface, folder: &Path) -> Vec<File> {
    let mut search = Search::new(environment, project);
    search.client(surface, project.root.as_ref(), folder);
    search.files
}

/// The files of every client that bear on this worktree: the user's, those in subfolders, and whole memory folders.
pub fn of_worktree(environment: &Environment, workspace: &Workspace) -> Vec<File> {
    of_worktrees(environment, workspace, &[])
}

/// The same, and then those at the root of each of `others`.
pub fn of_worktrees(environment: &Environment, workspace: &Workspace, others: &[PathBuf]) -> Vec<File> {
    let mut search = Search::new(environment, &workspace.project);
    search.every_client(workspace.root());
    let patterns = NAMES.map(|name| format!(":(glob)**/{name}"));
    let options = [&["--cached", "--others", "--"][..], &patterns.each_ref().map(String::as_str)].concat();
    workspace.git().files(&options).into_iter().flatten().for_each(|name| search.add(workspace.root().join(name)));
    others.iter().for_each(|root| search.every_client(root));
    search.files
}

/// The files that were `named`; when there are none, those that people wrote in this worktree.
pub fn named_or_project(named: Vec<PathBuf>, environment: &Environment, workspace: &Workspace) -> Vec<PathBuf> {
    if !named.is_empty() {
        return named;
    }
    let files = of_worktree(environment, workspace).into_iter().filter(|file| !file.is_memory && !file.is_own_rule());
    files.map(|file| file.path).filter(|path| path.starts_with(workspace.root())).collect()
}

/// What to call a file: its path from `root`, when it is below that.
pub fn name(path: &Path, root: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).display().to_string()
}

struct Search<'a> {
    environment: &'a Environment,
    /// The repository's first worktree, whose memory the linked ones share.
    main_root: Option<&'a Path>,
    files: Vec<File>,
    /// With links resolved, since CLAUDE.md is often a link to AGENTS.md.
    seen: HashSet<PathBuf>,
}

impl<'a> Search<'a> {
    fn new(environment: &'a Environment, project: &'a Project) -> Self {
        Self { environment, main_root: project.main_root(), files: Vec::new(), seen: HashSet::new() }
    }

    fn every_client(&mut self, root: &Path) {
        NAMES.iter().for_each(|name| self.add(root.join(name)));
        Surface::ALL.into_iter().for_each(|surface| self.client(surface, root, root));
        let codex = self.environment.client_folder(Surface::Codex).map(|own| own.join("memories/MEMORY.md"));
        let subagents = [".claude/agent-memory", ".claude/agent-memory-local"].map(|name| root.join(name));
        let folders = self.claude_memories(root, root).into_iter().chain(subagents);
        folders.flat_map(|folder| below(&folder, "", DEPTH)).chain(codex).for_each(|path| self.push(path, true));
    }

    fn client(&mut self, surface: Surface, root: &Path, folder: &Path) {
        let own = self.environment.client_folder(surface);
        let user = |name: &str| own.as_ref().map(|own| own.join(name));
        let inward: Vec<_> = folder.ancestors().take_while(|&above| above != root && above.starts_with(root)).collect();
        let inward = || [root].into_iter().chain(inward.iter().rev().copied());
        match surface {
            Surface::ClaudeCode => self.claude_code(own.as_deref(), root, folder),
            Surface::Codex => {
                for folder in own.as_deref().into_iter().chain(inward()) {
                    self.add_first(["AGENTS.override.md", "AGENTS.md"].map(|name| folder.join(name)));
                }
                user("memories/memory_summary.md").into_iter().for_each(|path| self.push(path, true));
            }
            Surface::Cursor => {
                self.add_each([root], &["AGENTS.md", "CLAUDE.md", ".cursorrules"]);
                self.add_below(Some(root.join(".cursor/rules")), ".mdc");
            }
            Surface::Copilot => {
                self.add_first(user("copilot-instructions.md"));
                self.add_each(inward(), &["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"]);
                self.add_below(Some(root.join(".github/instructions")), ".instructions.md");
            }
            Surface::Antigravity => {
                self.add_first(user("GEMINI.md"));
                self.add_each([root], &["AGENTS.md", "GEMINI.md"]);
                self.add_below([".agents/rules", ".agent/rules"].map(|name| root.join(name)), ".md");
            }
            Surface::OpenCode => {
                let claude = self.environment.home.as_ref().map(|home| home.join(".claude/CLAUDE.md"));
                self.add_first(user("AGENTS.md").into_iter().chain(claude));
                let has_agents = inward().any(|folder| folder.join("AGENTS.md").is_file());
                self.add_each(inward(), &[if has_agents { "AGENTS.md" } else { "CLAUDE.md" }]);
            }
        }
    }

    fn claude_code(&mut self, own: Option<&Path>, root: &Path, folder: &Path) {
        // The home folder's `.claude` is the user's, unless a variable has moved that.
        let home = self.environment.home.as_deref();
        let dot_folder = |folder: &Path| (Some(folder) != home).then(|| folder.join(".claude"));
        let mut project = Vec::new();
        for folder in folder.ancestors() {
            project.extend(["CLAUDE.md", "CLAUDE.local.md"].map(|name| folder.join(name)));
            project.extend(dot_folder(folder).map(|dot| dot.join("CLAUDE.md")));
        }
        project.retain(|path| path.is_file());
        if project.is_empty() {
            project.extend(folder.ancestors().map(|folder| folder.join("AGENTS.md")));
        }
        project
            .extend(folder.ancestors().filter_map(dot_folder).flat_map(|dot| below(&dot.join("rules"), ".md", DEPTH)));

        if let Some(own) = own {
            let files = [own.join("CLAUDE.md")].into_iter().chain(below(&own.join("rules"), ".md", DEPTH));
            files.for_each(|path| self.add_with_imports(path, None, DEPTH));
        }
        // Claude Code asks before it follows a project's import out of the project, and we cannot know the answer.
        let fence = resolved(root);
        project.into_iter().for_each(|path| self.add_with_imports(path, Some(&fence), DEPTH));
        self.claude_memories(root, folder).iter().for_each(|memory| self.push(memory.join("MEMORY.md"), true));
    }

    fn claude_memories(&self, root: &Path, folder: &Path) -> Vec<PathBuf> {
        let Some(own) = self.environment.client_folder(Surface::ClaudeCode) else { return Vec::new() };
        let owners = self.main_root.into_iter().chain([root, folder]);
        owners.filter_map(|owner| Some(claude_project(&own.join("projects"), owner)?.join("memory"))).collect()
    }

    fn add_with_imports(&mut self, path: PathBuf, fence: Option<&Path>, depth: usize) {
        let bytes = if depth > 0 && path.is_file() { std::fs::read(&path).unwrap_or_default() } else { Vec::new() };
        self.add(path.clone());
        for name in imports(&decode::text(&bytes)) {
            let target = match (name.strip_prefix("~/"), &self.environment.home) {
                (Some(name), Some(home)) => home.join(name),
                _ => path.with_file_name(name),
            };
            let real = resolved(&target);
            if !self.seen.contains(&real) && fence.is_none_or(|fence| real.starts_with(fence)) {
                self.add_with_imports(real, fence, depth - 1);
            }
        }
    }

    fn add_each<'f>(&mut self, folders: impl IntoIterator<Item = &'f Path>, names: &[&str]) {
        folders.into_iter().for_each(|folder| names.iter().for_each(|name| self.add(folder.join(name))));
    }

    fn add_below(&mut self, folders: impl IntoIterator<Item = PathBuf>, ending: &str) {
        folders.into_iter().flat_map(|folder| below(&folder, ending, DEPTH)).for_each(|path| self.add(path));
    }

    fn add_first(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        if let Some(path) = paths.into_iter().find(|path| path.is_file()) {
            self.add(path);
        }
    }

    fn add(&mut self, path: PathBuf) {
        self.push(path, false);
    }

    fn push(&mut self, path: PathBuf, is_memory: bool) {
        if path.is_file() && self.seen.insert(resolved(&path)) {
            self.files.push(File { path, is_memory });
        }
    }
}

/// The `@path` words of `text`, outside code.
fn imports(text: &str) -> impl Iterator<Item = &str> {
    let prose = text.split("```").step_by(2).flat_map(str::lines).flat_map(|line| line.split('`').step_by(2));
    let names = prose.flat_map(str::split_whitespace).filter_map(|word| word.strip_prefix('@'));
    names.map(|name| name.trim_end_matches(['.', ',', ';', ':', ')'])).filter(|name| !name.is_empty())
}

/// Claude Code's folder for the project at `owner`.
fn claude_project(projects: &Path, owner: &Path) -> Option<PathBuf> {
    let slug = claude_slug(owner);
    if slug.len() < LONGEST_CLAUDE_SLUG {
        return Some(projects.join(slug));
    }
    let mut entries = projects.read_dir().ok()?.flatten();
    entries.find(|entry| entry.file_name().to_string_lossy().starts_with(&slug)).map(|entry| entry.path())
}

/// The files in `folder` and its subfolders whose names have this ending, by name.
fn below(folder: &Path, ending: &str, depth: usize) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let expand = |path: PathBuf| match path.is_dir() {
        true if depth > 0 => below(&path, ending, depth - 1),
        false if path.to_string_lossy().ends_with(ending) => vec![path],
        _ => Vec::new(),
    };
    paths.into_iter().flat_map(expand).collect()
}
