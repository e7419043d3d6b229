//! The types that describe which instruction and memory files a client loads.
//!
//! Each client's module lists its files as [`Source`]s. The caller then looks on disk for the files that they stand for.

use std::path::{Path, PathBuf};

/// Which instruction and memory files one client loads.
pub struct Instructions {
    /// Lists what the client loads when a session starts.
    pub loaded: fn(&Launch<'_>) -> Vec<Source>,
    /// Lists the client's whole memory of the project, including files that are loaded only on demand.
    pub memory: fn(&Launch<'_>) -> Vec<Source>,
    /// The names of the client's own instruction files, which may appear in any folder of a project.
    pub file_names: &'static [&'static str],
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
        reloads_changed_files: false,
        ignored_settings: &[],
    };
}

/// Where a session starts.
pub struct Launch<'a> {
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
    pub find: fn(&str) -> Vec<&str>,
    /// The longest chain of imports that the client follows.
    pub depth: usize,
    /// Whether imports that lead out of the worktree are left out.
    pub stays_in_worktree: bool,
}

impl Source {
    pub(crate) fn file(path: PathBuf) -> Self {
        Self { files: Files::One(path), is_memory: false, imports: None }
    }

    pub(crate) fn below(folder: PathBuf, ending: &'static str) -> Self {
        Self { files: Files::Below { folder, ending }, is_memory: false, imports: None }
    }

    /// The first of `paths` that is a file.
    pub(crate) fn first_existing(paths: impl IntoIterator<Item = PathBuf>) -> Option<Self> {
        paths.into_iter().find(|path| path.is_file()).map(Self::file)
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
}
