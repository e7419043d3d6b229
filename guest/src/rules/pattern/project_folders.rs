//! Decides whether a folder or a file that a transcript names belongs to the project.

use serde::{Deserialize, Serialize};

use super::glob::Glob;
use super::truth::{Doubt, Truth};
use crate::activity::shell::UNKNOWN_TEXT;
use crate::base::paths;
use crate::base::paths::below;

/// The folders inside a checkout in which clients create worktrees.
const WORKTREE_FOLDERS: [&str; 2] = [".claude/worktrees", ".worktrees"];

/// The folders that count as the project in one session. Globs are relative to any of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ProjectFolders {
    /// The folder in which the session began, if the transcript records it.
    start: Option<String>,
    /// The roots of the project's checkouts.
    roots: Vec<String>,
}

impl ProjectFolders {
    pub fn new<'r>(roots: impl IntoIterator<Item = &'r String>) -> Self {
        Self { start: None, roots: roots.into_iter().map(|root| paths::normalize(root)).collect() }
    }

    /// Takes the first absolute folder that it is given as the one in which the session began.
    pub fn set_start_if_unknown(&mut self, folder: Option<&str>) {
        if self.start.is_none()
            && let Some(folder) = folder.map(paths::normalize)
            && folder.starts_with('/')
        {
            self.start = Some(folder);
        }
    }

    /// `root` must be normalised.
    pub fn add_root(&mut self, root: String) {
        if !self.roots.contains(&root) {
            self.roots.push(root);
        }
    }

    /// Makes `path` absolute and normalised, for an event that happened in `folder`. The path stays relative if the
    /// transcript records no folder.
    pub(super) fn resolve(&self, folder: Option<&str>, path: &str) -> String {
        let path = match path.strip_prefix('~') {
            Some(rest) => format!("{}{rest}", self.home().unwrap_or("/~")),
            // A variable at the start may hold an absolute path, so the folder must not be put before it.
            None if path.starts_with(UNKNOWN_TEXT) => path.to_owned(),
            None => paths::join(folder.or(self.start.as_deref()).unwrap_or_default(), path),
        };
        paths::normalize(&path)
    }

    /// `path` from the root of its checkout, or else from the session's folder. A path outside both stays as it is.
    pub fn shorten<'p>(&self, path: &'p str) -> &'p str {
        let in_checkout = self.roots.iter().filter_map(|root| below(path, root)).min_by_key(|rest| rest.len());
        in_checkout.or_else(|| below(path, self.start.as_deref()?)).filter(|rest| !rest.is_empty()).unwrap_or(path)
    }

    /// Resolves `path`, and makes it relative to the root of its checkout. `None` if it is in no checkout.
    pub fn relative(&self, folder: Option<&str>, path: &str) -> Option<String> {
        let path = self.resolve(folder, path);
        let in_root = self.roots.iter().filter_map(|root| below(&path, root)).min_by_key(|relative| relative.len());
        let relative = match (in_root, &self.start) {
            (Some(relative), _) => relative,
            (None, Some(start)) => below(&path, start)?,
            (None, None) => Some(path.as_str()).filter(|path| !path.starts_with('/'))?,
        };
        let in_worktrees = WORKTREE_FOLDERS.iter().find_map(|folder| below(relative, folder));
        Some(in_worktrees.map_or(relative, |rest| rest.split_once('/').map_or("", |(_, inside)| inside)).to_owned())
    }

    /// Whether the resolved `folder` is inside the project.
    pub(super) fn contains(&self, folder: &str) -> Truth {
        if self.bases().any(|base| below(folder, base).is_some()) {
            return Truth::Yes;
        }
        // The rest of a folder such as `/home/dev/$NAME` may lead into the project.
        let known_start = folder.split(UNKNOWN_TEXT).next().unwrap_or_default();
        if known_start.len() < folder.len() && self.bases().any(|base| base.starts_with(known_start)) {
            return Truth::Perhaps(Doubt::Folder);
        }
        match &self.start {
            Some(start) if self.roots.iter().any(|root| below(start, root).is_some()) => Truth::No,
            // The session began in no known checkout, so a parent of its folder may be the project's root.
            Some(start) => Truth::possible_if(below(start, folder).is_some() && !is_temporary(folder), Doubt::Folder),
            None if folder.starts_with(UNKNOWN_TEXT) => Truth::Perhaps(Doubt::Folder),
            None => Truth::from(!is_temporary(folder)),
        }
    }

    /// Whether `glob` matches the resolved `path`, either as it is or relative to one of the project's folders.
    pub(super) fn glob_matches(&self, glob: &Glob, path: &str) -> Truth {
        let mut truth = Truth::No;
        let mut try_spelling = |spelling: &str| {
            if glob.matches(spelling) {
                truth = Truth::Yes;
            } else if glob.could_match(spelling) {
                truth = truth.max(Truth::Perhaps(Doubt::Unresolved));
            }
        };
        for relative in self.bases().filter_map(|base| below(path, base)) {
            try_spelling(relative);
            for folder in WORKTREE_FOLDERS {
                if let Some((_, in_worktree)) = below(relative, folder).and_then(|rest| rest.split_once('/')) {
                    try_spelling(in_worktree);
                }
            }
        }
        // If the transcript records no folder, the project's root may be any folder of the path.
        if self.start.is_none() && path.starts_with('/') && !is_temporary(path) {
            for (slash, _) in path.match_indices('/') {
                try_spelling(&path[slash + 1..]);
            }
        }
        if !path.starts_with("../") {
            try_spelling(path);
        }
        if glob.is_in_home()
            && let Some(in_home) = self.home().and_then(|home| below(path, home))
            && glob.matches(&format!("~/{in_home}"))
        {
            return Truth::Yes;
        }
        truth
    }

    fn bases(&self) -> impl Iterator<Item = &String> {
        self.start.iter().chain(&self.roots)
    }

    /// The home folder of the person who ran the session, inferred from the folder in which the session began.
    fn home(&self) -> Option<&str> {
        const PREFIXES_AND_DEPTHS: [(&str, usize); 4] = [("/home/", 2), ("/Users/", 2), ("/c/Users/", 3), ("/root", 1)];
        let start = self.start.as_deref()?;
        let (_, depth) = PREFIXES_AND_DEPTHS.into_iter().find(|(prefix, _)| start.starts_with(prefix))?;
        Some(start.match_indices('/').nth(depth).map_or(start, |(end, _)| &start[..end]))
    }
}

fn is_temporary(path: &str) -> bool {
    ["/tmp", "/var/tmp", "/var/folders"].iter().any(|folder| below(path, folder).is_some())
        || path.contains("/AppData/Local/Temp")
}
