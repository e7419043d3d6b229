//! Holds the writes of a dry run in memory. The component reads them back as if they were on disk, so a dry run makes
//! every check that the real one would.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jiff::Timestamp;

use super::wit::store::{Contents, Entry};

/// The text that would have been added to each file. Clones share it.
#[derive(Clone, Default)]
pub struct Rehearsal(Arc<Mutex<BTreeMap<PathBuf, String>>>);

impl Rehearsal {
    pub fn append(&self, path: PathBuf, text: &str) {
        self.files().entry(path).or_default().push_str(text);
    }

    /// What the file at `path` would hold, given that it holds `on_disk` now.
    pub fn read(&self, path: &Path, on_disk: Option<Contents>) -> Option<Contents> {
        let Some(added) = self.files().get(path).cloned() else { return on_disk };
        Some(match on_disk {
            None => Contents::Text(added),
            Some(Contents::Text(text)) => Contents::Text(text + &added),
            Some(Contents::Bytes(bytes)) => Contents::Bytes([bytes, added.into_bytes()].concat()),
        })
    }

    /// Adds the files that would be new in `folder` to its `entries`.
    pub fn add_entries(&self, folder: &Path, entries: &mut Vec<Entry>) {
        for (path, text) in self.files().iter().filter(|(path, _)| path.parent() == Some(folder) && !path.exists()) {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            entries.push(Entry { name, size: text.len() as u64, modified: Timestamp::now().as_millisecond() });
        }
    }

    fn files(&self) -> MutexGuard<'_, BTreeMap<PathBuf, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
