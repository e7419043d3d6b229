//! The types that describe which instruction and memory files a client loads.
//!
//! Each client's module lists its files as [`Source`]s. The caller then looks in a [`FileTree`] for the files that they stand for.

use std::path::{Path, PathBuf};

use crate::imports;
use crate::site::Site;

/// Which instruction and memory files one client loads.
pub struct Instructions {
    /// Lists what the client loads when a session starts.
    pub loaded: fn(&Launch<'_>) -> Vec<Source>,
    /// Lists the client's whole memory of the project, including files that are loaded only on demand.
    pub memory: fn(&Launch<'_>) -> Vec<Source>,
    /// The names of the client's own instruction files, which may appear in any folder of a project.
    pub file_names: &'static [&'static str],
    /// The client's folders of rule files, which may appear in any folder of a project, and the files' ending.
    pub rule_folders: &'static [(&'static str, &'static str)],
    /// Lists the names that the client tries, in order, in a project that has no AGENTS.md.
    pub fallbacks: fn(&Site) -> Vec<String>,
    /// Whether the client gives a running session the new text of an instruction file that has changed.
    pub reloads_changed_files: bool,
    /// Settings files in a project that may define hooks, although git usually ignores them.
    pub ignored_settings: &'static [&'static str],
}

impl Instructions {
    /// A client that loads nothing. Clients use it to fill in the fields that do not apply to them.
    pub(crate) const NONE: Self = Self {
        loaded: |_| Vec::new(),
        memory: |_| Vec::new(),
        file_names: &[],
        rule_folders: &[],
        fallbacks: |_| Vec::new(),
        reloads_changed_files: false,
        ignored_settings: &[],
    };
}

/// The files that a client sees: those on disk now, or those of an earlier moment.
pub trait FileTree {
    fn is_file(&self, path: &Path) -> bool;

    /// The file's text, or `None` if there is no such file or it cannot be read.
    fn read(&self, path: &Path) -> Option<String>;
}

/// Where a session starts.
pub struct Launch<'a> {
    pub tree: &'a dyn FileTree,
    /// The folder that the client was started in.
    pub folder: &'a Path,
    /// The root of the worktree that contains `folder`.
    pub root: &'a Path,
    /// The root of the repository's main worktree.
    pub main_root: Option<&'a Path>,
    pub home: Option<&'a Path>,
    /// The client's own folder, which holds the user's settings and instructions.
    pub own_folder: Option<&'a Path>,
}

impl Launch<'_> {
    /// The first of `paths` that is a file.
    pub(crate) fn first_existing(&self, paths: impl IntoIterator<Item = PathBuf>) -> Option<Source> {
        paths.into_iter().find(|path| self.tree.is_file(path)).map(Source::file)
    }

    /// The root, and then each folder on the way down to the one that the client was started in.
    pub(crate) fn folders_from_root(&self) -> Vec<&Path> {
        let is_below_root = |folder: &&Path| *folder != self.root && folder.starts_with(self.root);
        let mut folders: Vec<_> = self.folder.ancestors().take_while(is_below_root).collect();
        folders.push(self.root);
        folders.reverse();
        folders
    }
}

/// A file, or a folder of files, that a client loads if it exists.
pub struct Source {
    pub files: Files,
    /// Whether these are memory files, which agents write for themselves.
    pub is_memory: bool,
    /// Set if the client also loads the files that these files import.
    pub imports: Option<Imports>,
    /// Tells from a file's text whether the client holds it back until the agent works on certain files.
    pub is_on_demand: Option<fn(&str) -> bool>,
    /// Globs for the absolute paths that the client's settings leave out.
    pub excluded: Vec<String>,
    pub limit: Option<Limit>,
}

/// How much text a client loads. It drops the rest without telling the user.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    pub bytes: usize,
    pub lines: Option<usize>,
    /// Whether `bytes` is for all files with this limit together, in the order in which they load.
    pub is_shared: bool,
    /// The client's setting that changes the limit.
    pub setting: Option<&'static str>,
}

impl Limit {
    /// The number of bytes of `text` that are loaded after `used` bytes of earlier files. `None` if all of them are.
    pub fn cut(&self, text: &str, used: usize) -> Option<usize> {
        let mut length = if self.is_shared { self.bytes.saturating_sub(used) } else { self.bytes };
        if let Some(lines) = self.lines {
            length = length.min(text.split_inclusive('\n').take(lines).map(str::len).sum());
        }
        if length < text.len() { Some(text.floor_char_boundary(length)) } else { None }
    }
}

pub enum Files {
    One(PathBuf),
    /// Every file in `folder` and its subfolders whose name has this ending.
    Below {
        folder: PathBuf,
        ending: &'static str,
    },
}

/// How a client follows the imports in an instruction file.
#[derive(Clone, Copy)]
pub struct Imports {
    /// Finds the imported paths in a file's text. Each is relative to that file, or is absolute, or starts with `~/`.
    pub find: fn(&str) -> Vec<String>,
    /// The longest chain of imports that the client follows.
    pub depth: usize,
    /// Whether imports that lead out of the worktree are left out.
    pub stays_in_worktree: bool,
}

impl Imports {
    /// Imports of the form `@path` that stay in the worktree.
    pub(crate) const AT_PATHS: Self = Self { find: imports::find, depth: 5, stays_in_worktree: true };
}

impl Source {
    fn new(files: Files) -> Self {
        Self { files, is_memory: false, imports: None, is_on_demand: None, excluded: Vec::new(), limit: None }
    }

    pub(crate) fn file(path: PathBuf) -> Self {
        Self::new(Files::One(path))
    }

    pub(crate) fn below(folder: PathBuf, ending: &'static str) -> Self {
        Self::new(Files::Below { folder, ending })
    }

    /// The files with these names in `folder`.
    pub(crate) fn named(folder: &Path, names: &[&str]) -> Vec<Self> {
        names.iter().map(|name| Self::file(folder.join(name))).collect()
    }

    pub(crate) fn memory(self) -> Self {
        Self { is_memory: true, ..self }
    }

    pub(crate) fn with_imports(self, imports: Imports) -> Self {
        Self { imports: Some(imports), ..self }
    }

    pub(crate) fn on_demand_if(self, is_on_demand: fn(&str) -> bool) -> Self {
        Self { is_on_demand: Some(is_on_demand), ..self }
    }

    pub(crate) fn with_limit(self, limit: Limit) -> Self {
        Self { limit: Some(limit), ..self }
    }

    pub fn excludes(&self, path: &Path) -> bool {
        self.excluded.iter().any(|glob| glob_matches(glob, &path.to_string_lossy().replace('\\', "/")))
    }
}

/// Whether `path` matches a glob in which `*` stands for a part of a name and `**` for any number of folders.
fn glob_matches(glob: &str, path: &str) -> bool {
    let Some((start, rest)) = glob.split_once('*') else { return glob == path };
    let Some(path) = path.strip_prefix(start) else { return false };
    if let Some(rest) = rest.strip_prefix("*/") {
        return glob_matches(rest, path) || path.match_indices('/').any(|(at, _)| glob_matches(rest, &path[at + 1..]));
    }
    let longest = if rest.starts_with('*') { path.len() } else { path.find('/').unwrap_or(path.len()) };
    (0..=longest).filter_map(|length| path.get(length..)).any(|path| glob_matches(rest.trim_start_matches('*'), path))
}

/// The values of `key` in the front matter of `text`, whether they are written as a YAML list or with commas.
pub(crate) fn front_matter_values<'t>(text: &'t str, key: &str) -> Vec<&'t str> {
    let Some(rest) = text.strip_prefix("---") else { return Vec::new() };
    let lines = rest.lines().skip(1).take_while(|line| line.trim_end() != "---");
    let mut lines = lines.skip_while(|line| line.split_once(':').is_none_or(|(name, _)| name != key));
    let first = lines.next().map(|line| &line[key.len() + 1..]);
    let values = first.into_iter().chain(lines.take_while(|line| line.starts_with([' ', '-'])));
    let values =
        values.flat_map(|line| line.split(',')).map(|value| value.trim_matches([' ', '-', '[', ']', '"', '\'']));
    values.filter(|value| !value.is_empty()).collect()
}

/// Whether the globs under `key` in the front matter of `text` limit it to some of the project's files.
pub(crate) fn has_narrow_globs(text: &str, key: &str) -> bool {
    let globs = front_matter_values(text, key);
    !globs.is_empty() && !globs.iter().any(|glob| matches!(*glob, "**" | "**/*" | "*"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn front_matter_can_narrow_a_file() {
        for (text, expected) in [
            ("---\r\npaths:\r\n  - 'src/**'\r\n---\r\n", true),
            ("---\npaths: [a.rs, b.rs]\n---\n", true),
            ("---\npaths: '**'\n---\n", false),
            ("---\nname: a\n---\npaths: b\n", false),
        ] {
            assert_eq!(has_narrow_globs(text, "paths"), expected, "{text}");
        }
    }

    #[test]
    fn a_glob_excludes_absolute_paths() {
        for (glob, expected) in [("**/web/CLAUDE.md", true), ("/app/**", true), ("/app/*.md", false), ("**/b/*", false)]
        {
            assert_eq!(glob_matches(glob, "/app/web/CLAUDE.md"), expected, "{glob}");
        }
    }

    #[test]
    fn a_limit_cuts_at_its_bytes_or_its_lines() {
        let shared = Limit { bytes: 6, lines: None, is_shared: true, setting: None };
        assert_eq!([0, 1, 9].map(|used| shared.cut("a\nb\né", used)), [None, Some(4), Some(0)]);
        assert_eq!(Limit { lines: Some(1), is_shared: false, ..shared }.cut("a\nb\n", 9), Some(2));
    }
}
