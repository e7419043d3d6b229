//! Which folders and files are the project's.

use super::glob::Glob;
use super::truth::{Doubt, Truth};
use crate::activity::shell::UNKNOWN_TEXT;
use crate::base::paths::below;
use crate::base::{paths, text};

/// Where clients put the worktrees that they make inside a checkout.
const WORKTREE_FOLDERS: [&str; 2] = [".claude/worktrees", ".worktrees"];

#[derive(Debug, Default)]
pub struct Places {
    /// The folder that the session began in.
    start: Option<String>,
    /// The project's checkouts.
    roots: Vec<String>,
}

impl Places {
    pub fn new<'r>(roots: impl IntoIterator<Item = &'r String>) -> Self {
        Self { start: None, roots: roots.into_iter().map(|root| paths::normalize(root)).collect() }
    }

    /// Sets the session's folder, unless it is known already.
    pub fn begin_in(&mut self, folder: Option<&str>) {
        if self.start.is_none() {
            self.start = folder.map(paths::normalize).filter(|folder| folder.starts_with('/'));
        }
    }

    pub(super) fn add_root(&mut self, root: String) {
        if !self.roots.contains(&root) {
            self.roots.push(root);
        }
    }

    /// `path` as an event in `folder` means it. It stays relative when no folder was recorded.
    pub(super) fn resolve(&self, folder: Option<&str>, path: &str) -> String {
        let path = match path.strip_prefix('~') {
            Some(rest) => format!("{}{rest}", self.home().unwrap_or("/~")),
            // A hole at the start may be an absolute path.
            None if path.starts_with(UNKNOWN_TEXT) => path.to_owned(),
            None => paths::join(folder.or(self.start.as_deref()).unwrap_or_default(), path),
        };
        paths::normalize(&path)
    }

    /// Whether work in the resolved `folder` is work on the project.
    pub(super) fn holds(&self, folder: &str) -> Truth {
        let doubt = Truth::Perhaps(Doubt::Folder);
        let known = folder.split(UNKNOWN_TEXT).next().unwrap_or_default();
        match &self.start {
            _ if self.bases().any(|base| below(folder, base).is_some()) => Truth::Yes,
            _ if known.len() < folder.len() && self.bases().any(|base| base.starts_with(known)) => doubt,
            // With no checkout known around the session's folder, the project may begin above it.
            Some(start) if !self.roots.iter().any(|root| below(start, root).is_some()) => {
                doubt.min((below(start, folder).is_some() && !is_temporary(folder)).into())
            }
            Some(_) => Truth::No,
            None if known.is_empty() && !folder.is_empty() => doubt,
            None => (!is_temporary(folder)).into(),
        }
    }

    /// Whether the resolved `path` is a file that `glob` names.
    pub(super) fn names(&self, glob: &Glob, path: &str) -> Truth {
        let relative = self.bases().filter_map(|base| below(path, base));
        let nested = relative.clone().flat_map(|path| {
            WORKTREE_FOLDERS.iter().filter_map(move |folder| Some(below(path, folder)?.split_once('/')?.1))
        });
        // With no folder recorded, any part of the path may be where the project begins.
        let is_adrift = self.start.is_none() && path.starts_with('/') && !is_temporary(path);
        let tails = path.match_indices('/').filter(|_| is_adrift).map(|(at, _)| &path[at + 1..]);
        let in_home = self.home().filter(|_| glob.is_in_home()).and_then(|home| below(path, home));
        let outside = std::iter::once(path).filter(|path| !path.starts_with("../"));
        let spellings = relative.chain(nested).chain(tails).chain(outside);
        let truth = |path| {
            if glob.matches(path) {
                Truth::Yes
            } else {
                Truth::Perhaps(Doubt::Unresolved).min(glob.could_match(path).into())
            }
        };
        Truth::any(spellings.map(truth)).max(in_home.is_some_and(|rest| glob.matches(&format!("~/{rest}"))).into())
    }

    fn bases(&self) -> impl Iterator<Item = &String> + Clone {
        self.start.iter().chain(&self.roots)
    }

    /// The home folder of whoever ran the session, told from where it began.
    fn home(&self) -> Option<&str> {
        let start = self.start.as_deref()?;
        let depth = [("/home/", 2), ("/Users/", 2), ("/c/Users/", 3), ("/root", 1)];
        let (_, parts) = depth.into_iter().find(|(prefix, _)| start.starts_with(prefix))?;
        Some(start.match_indices('/').nth(parts).map_or(start, |(end, _)| &start[..end]))
    }
}

fn is_temporary(path: &str) -> bool {
    ["/tmp", "/var/tmp", "/var/folders"].iter().any(|folder| below(path, folder).is_some())
        || text::has(path, "/AppData/Local/Temp")
}
