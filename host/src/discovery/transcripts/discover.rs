//! Finds this project's sessions in each client's own folder.

use std::path::{Path, PathBuf};

use takeback_adapters::{Surface, setup};

use super::head::{self, Head};
use super::{Found, Search, entries, files_below, name, opencode};
use crate::runtime::workspace::Workspace;
use crate::sys::environment::{Environment, path_variable};
use crate::sys::git::resolved;

/// How far into a transcript that names no folder a path is looked for.
const PATH_SEARCH: usize = 256 << 10;

pub fn all(environment: &Environment, workspace: &Workspace) -> Found {
    let mut discovery = Discovery { project: Folders(worktrees(workspace)), search: Search::default() };
    for surface in Surface::ALL {
        let Some(data) = environment.client_data(surface) else { continue };
        match surface {
            Surface::ClaudeCode => discovery.claude_code(&data),
            Surface::Codex => discovery.codex(&data),
            Surface::Cursor => discovery.cursor(&data),
            Surface::Copilot => discovery.copilot(&data),
            Surface::Antigravity => discovery.antigravity(&data),
            Surface::OpenCode => discovery.opencode(&data),
        }
    }
    // A client creates the file before it has anything to say.
    discovery.search.members.retain(|member| member.source.size > 0);
    let mut found = discovery.search.finish();
    found.sessions.sort_by_key(|session| session.sources.iter().map(|source| source.modified).max());
    found
}

/// The root of each of the project's worktrees, this one first.
pub fn worktrees(workspace: &Workspace) -> Vec<PathBuf> {
    let has_others = workspace.project.git_dir.as_ref().is_some_and(|git| Path::new(git).join("worktrees").exists());
    let listed = has_others.then(|| workspace.git().output(&["worktree", "list", "--porcelain"]));
    let listed = listed.flatten().unwrap_or_default();
    let others = listed.lines().filter_map(|line| line.strip_prefix("worktree ")).map(Path::new);
    [workspace.root()].into_iter().chain(others.filter(|&root| root != workspace.root())).map(Path::to_owned).collect()
}

/// The roots of the project's worktrees.
struct Folders(Vec<PathBuf>);

impl Folders {
    /// Whether `path` is in a worktree, under any name, and not in another repository inside it.
    fn hold(&self, path: &Path) -> bool {
        let is_inside = |path: &Path| {
            let mut below_root = path.ancestors().take_while(|&folder| !self.0.iter().any(|root| root == folder));
            self.0.iter().any(|root| path.starts_with(root)) && !below_root.any(|folder| folder.join(".git").exists())
        };
        path.is_absolute() && (is_inside(path) || is_inside(&resolved(path)))
    }
}

struct Discovery {
    project: Folders,
    search: Search,
}

impl Discovery {
    fn add(&mut self, head: Head) {
        self.search.add(head.member().map(Some));
    }

    fn add_with_subagents(&mut self, file: &Path, head: Head) {
        self.add(head);
        head::subagent_files(file).iter().for_each(|file| self.add(Head::of(file)));
    }

    /// Takes the files that say they began in the project.
    fn add_own(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        for file in files.into_iter().filter(|file| is_jsonl(file)) {
            let mut head = Head::of(&file);
            if head.folder().is_some_and(|folder| self.project.hold(&folder)) {
                self.add(head);
            }
        }
    }

    /// A folder's name is a lossy spelling of where its sessions began, so it only says which files to ask.
    fn claude_code(&mut self, home: &Path) {
        let slugs: Vec<_> = self.project.0.iter().map(|root| claude_slug(root)).collect();
        for folder in entries(&home.join("projects")) {
            let slug = claude_slug(name(&folder).as_ref());
            if !slugs.iter().any(|root| slug.starts_with(root)) {
                continue;
            }
            for file in entries(&folder).into_iter().filter(|file| is_jsonl(file)) {
                let mut head = Head::of(&file);
                // Where a file's folder does not explain the name, the project has moved and its sessions with it.
                let belongs =
                    |began: PathBuf| self.project.hold(&began) || slugs.contains(&slug) && claude_slug(&began) != slug;
                if head.folder().is_some_and(belongs) {
                    self.add_with_subagents(&file, head);
                }
            }
        }
    }

    fn codex(&mut self, home: &Path) {
        self.add_own(["sessions", "archived_sessions"].iter().flat_map(|folder| files_below(&home.join(folder))));
    }

    fn copilot(&mut self, home: &Path) {
        let sessions = entries(&home.join("session-state")).into_iter();
        self.add_own(sessions.map(|path| if is_jsonl(&path) { path } else { path.join("events.jsonl") }));
    }

    fn opencode(&mut self, folder: &Path) {
        let named = path_variable("OPENCODE_DB").map(|database| folder.join(database)).filter(|path| path.is_file());
        for database in entries(folder).into_iter().filter(|path| opencode::is_named(name(path))).chain(named) {
            self.search.add(opencode::sessions(&database, |_, folder| self.project.hold(folder)));
        }
    }

    /// Cursor's transcripts name no folder. When a neighbour's name has the same slug, they must mention ours.
    fn cursor(&mut self, home: &Path) {
        let folders = entries(&home.join("projects"));
        for root in self.project.0.clone() {
            let slug = cursor_slug(&root);
            let Some(folder) = folders.iter().find(|folder| cursor_slug(name(folder).as_ref()) == slug) else {
                continue;
            };
            let is_ambiguous = has_namesake(&root, &slug);
            let mention = serde_json::to_string(&root.join("")).unwrap_or_default().replace('"', "");
            for entry in entries(&folder.join("agent-transcripts")) {
                let file = if is_jsonl(&entry) { entry } else { entry.join(format!("{}.jsonl", name(&entry))) };
                let mut head = Head::of(&file);
                let mentions = |text: &str| text.contains(&mention).then(String::new);
                if file.is_file() && (!is_ambiguous || head.search(PATH_SEARCH, mentions).is_some()) {
                    self.add_with_subagents(&file, head);
                }
            }
        }
    }

    /// Antigravity's logs name no folder either, so the first path that a tool was given stands in for one.
    fn antigravity(&mut self, home: &Path) {
        let apps = entries(home).into_iter().filter(|app| name(app).starts_with("antigravity"));
        for conversation in apps.flat_map(|app| entries(&app.join("brain"))) {
            for file in files_below(&conversation.join(".system_generated/logs")).iter().filter(|file| is_jsonl(file)) {
                let mut head = Head::of(file);
                let first = |keys: &[&str], text: &str| keys.iter().find_map(|key| head::string(text, key));
                let path = (head.search(PATH_SEARCH, |text| first(&["Cwd"], text)))
                    .or_else(|| head.search(0, |text| first(&["TargetFile", "AbsolutePath", "DirectoryPath"], text)));
                // The shortened log encodes each argument twice.
                let path = path.map(|path| serde_json::from_str(&path).unwrap_or(path));
                if path.is_some_and(|path| self.project.hold(path.as_ref())) {
                    self.add(head);
                }
            }
        }
    }
}

fn is_jsonl(path: &Path) -> bool {
    name(path).ends_with(".jsonl")
}

/// In lower case, since a folder may be reached under either.
fn claude_slug(folder: &Path) -> String {
    setup::claude_slug(folder).to_lowercase()
}

fn cursor_slug(folder: &Path) -> String {
    let folder = folder.to_string_lossy().to_lowercase();
    folder.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

/// Whether a folder near `root`, such as `my_app` or `my/app` beside `my-app`, has the same slug.
fn has_namesake(root: &Path, slug: &str) -> bool {
    let leads_there =
        |folder: &PathBuf| slug.starts_with(&cursor_slug(folder)) && folder.is_dir() && !folder.is_symlink();
    let mut near: Vec<_> = root.ancestors().take(3).last().map(Path::to_owned).into_iter().collect();
    for _ in 0..3 {
        near = near.iter().flat_map(|folder| entries(folder)).filter(leads_there).collect();
        if near.iter().any(|folder| !folder.starts_with(root) && cursor_slug(folder) == slug) {
            return true;
        }
    }
    false
}
