//! Where a project's files and a client's own folders are on this machine.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Whether an installation goes into the project's files or into the user's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Files in the project, which are meant to be committed.
    Project,
    /// The user's own settings, which apply to every project.
    User,
}

impl Scope {
    pub const ALL: [Self; 2] = [Self::Project, Self::User];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::User => "user",
        }
    }
}

/// One project on one machine: its folders, the user's home and the environment.
#[derive(Clone, Debug)]
pub struct Site {
    /// The root of the current worktree.
    pub root: PathBuf,
    /// The root of the repository's main worktree. Some clients read their settings there even in a linked worktree.
    pub main_root: PathBuf,
    pub home: PathBuf,
    /// The environment variables. Only `PATH` and the variables that move a client's folder are read.
    pub variables: HashMap<OsString, OsString>,
}

impl Site {
    /// Looks `program` up in `PATH`, as a shell would.
    pub fn which(&self, program: &str) -> Option<PathBuf> {
        let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
        for folder in std::env::split_paths(self.variable("PATH")?) {
            for ending in endings {
                let path = folder.join(format!("{program}{ending}"));
                if path.is_file() {
                    return Some(path);
                }
            }
        }
        None
    }

    /// The path of one of a client's folders on this machine.
    pub(crate) fn locate(&self, folder: &ClientFolder) -> PathBuf {
        folder.locate(&self.home, |name| self.variable(name).map(PathBuf::from))
    }

    /// The value of an environment variable. An empty variable counts as unset.
    fn variable(&self, name: &str) -> Option<&OsString> {
        // Windows ignores the case of names, and spells `PATH` as `Path`.
        let is_named = |key: &OsString| key == name || cfg!(windows) && key.eq_ignore_ascii_case(name);
        let (_, value) = self.variables.iter().find(|(key, _)| is_named(key))?;
        if value.is_empty() { None } else { Some(value) }
    }
}

/// A folder in which a client keeps its own files.
pub(crate) struct ClientFolder {
    /// The folder's usual path, relative to the user's home.
    pub in_home: &'static str,
    /// An environment variable that moves the folder, and the folder's path relative to that variable's value.
    pub moved_by: Option<(&'static str, &'static str)>,
}

impl ClientFolder {
    pub fn locate(&self, home: &Path, variable: impl Fn(&str) -> Option<PathBuf>) -> PathBuf {
        if let Some((name, relative_path)) = self.moved_by
            && let Some(value) = variable(name)
        {
            return value.join(relative_path);
        }
        home.join(self.in_home)
    }
}
