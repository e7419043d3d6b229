//! The project's files as they were at one time.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use takeback_adapters::instructions::FileTree;

use super::log::{self, Content, FileLog, Version};
use super::texts::Texts;
use crate::discovery::instructions::{Disk, SearchableTree};
use crate::failure::{Failure, Result};
use crate::runtime::wit::types::Timestamp;

/// The longest chain of links that is followed.
const LINK_LIMIT: usize = 8;

/// A file that is in the log has its version of `time`. Any other, such as the user's own, is taken as it is now.
pub struct Snapshot<'a> {
    root: &'a Path,
    log: &'a FileLog,
    texts: &'a Texts<'a>,
    time: Timestamp,
    /// A file that is taken to exist even if it does not.
    pub assumed: Option<PathBuf>,
    /// The files of the log that were asked about. The answers hold until one of these changes.
    consulted: RefCell<BTreeSet<&'a str>>,
    /// The first version that could not be read.
    failure: RefCell<Option<Failure>>,
}

impl<'a> Snapshot<'a> {
    pub fn new(root: &'a Path, log: &'a FileLog, texts: &'a Texts<'a>, time: Timestamp) -> Self {
        Self { root, log, texts, time, assumed: None, consulted: RefCell::default(), failure: RefCell::default() }
    }

    /// When the file at `path` got the text that it has here.
    pub fn written(&self, path: &Path) -> Timestamp {
        let path = self.resolved(path);
        match self.logged(&path) {
            Some((_, version)) => version.map_or(self.time, |version| version.time),
            None => log::modified(&path).unwrap_or(self.time),
        }
    }

    /// Returns the files that were asked about. Fails if any answer was wrong because git failed.
    pub fn finish(self) -> Result<BTreeSet<&'a str>> {
        self.failure.into_inner().map_or(Ok(self.consulted.into_inner()), Err)
    }

    /// If the file is in the log, its name there and its latest version until now.
    fn logged(&self, path: &Path) -> Option<(&'a str, Option<&'a Version>)> {
        let relative = path.strip_prefix(self.root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
        let (name, versions) = self.log.files.get_key_value(&relative)?;
        self.consulted.borrow_mut().insert(name);
        Some((name.as_str(), versions.iter().rfind(|version| version.time <= self.time)))
    }

    fn text(&self, name: &str, version: &Version) -> Option<String> {
        match self.texts.read(name, version) {
            Ok(text) => text.as_deref().map(str::to_owned),
            Err(failure) => {
                self.failure.borrow_mut().get_or_insert(failure);
                None
            }
        }
    }
}

impl FileTree for Snapshot<'_> {
    fn is_file(&self, path: &Path) -> bool {
        let resolved = self.resolved(path);
        let exists = match self.logged(&resolved) {
            Some((_, version)) => version.is_some_and(|version| !matches!(version.content, Content::Deleted)),
            None => resolved.is_file(),
        };
        exists || self.assumed.as_ref() == Some(&resolved)
    }

    fn read(&self, path: &Path) -> Option<String> {
        let path = self.resolved(path);
        match self.logged(&path) {
            Some((name, version)) => self.text(name, version?),
            None => Disk.read(&path),
        }
    }
}

impl SearchableTree for Snapshot<'_> {
    fn files_below(&self, folder: &Path, ending: &str) -> Vec<PathBuf> {
        let mut files = BTreeSet::from_iter(Disk.files_below(folder, ending));
        if let Ok(relative) = folder.strip_prefix(self.root) {
            let start = format!("{}/", relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
            let names = self.log.files.range(start.clone()..).map(|(name, _)| name);
            files.extend(names.take_while(|name| name.starts_with(&start)).map(|name| self.root.join(name)));
        }
        files.extend(self.assumed.clone().filter(|assumed| assumed.starts_with(folder)));
        files.into_iter().filter(|file| file.to_string_lossy().ends_with(ending) && self.is_file(file)).collect()
    }

    fn resolved(&self, path: &Path) -> PathBuf {
        let mut path = without_dots(path);
        for _ in 0..LINK_LIMIT {
            let next = match self.logged(&path) {
                Some((name, Some(version @ Version { content: Content::Link(_), .. }))) => {
                    without_dots(&path.with_file_name(self.text(name, version).unwrap_or_default()))
                }
                Some((_, Some(Version { content: Content::Uncommitted, .. }))) | None if path.exists() => {
                    Disk.resolved(&path)
                }
                _ => break,
            };
            if next == path {
                break;
            }
            path = next;
        }
        path
    }
}

/// Removes `.` and `..` without looking at the disk, where the folders may no longer be.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}
