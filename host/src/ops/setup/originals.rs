//! Keeps copies of the files that `uninstall` could not otherwise restore byte for byte.
//!
//! Removing takeback's entries from a file nearly always gives its old bytes back. Where it would not, as for a file
//! that was `{}` or had everything on one line, `install` keeps a copy. `uninstall` uses the copy only if the user has
//! changed nothing else in the file since.
//!
//! A failure to keep a copy is ignored, because `uninstall` still removes takeback's hooks and rule without it.
//! It then leaves the entries of an allow list, since they may be the user's own.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::runtime::store::create_private_folder;
use crate::sys::git::resolved;

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Originals {
    #[serde(skip)]
    path: PathBuf,
    files: BTreeMap<PathBuf, Original>,
    /// Folders that were there, and empty, before `install` wrote into them.
    folders: BTreeSet<PathBuf>,
    /// The files to whose allow list `install` added entries. The entries themselves cannot say who wrote them.
    pub allow_lists: BTreeSet<PathBuf>,
}

#[derive(Deserialize, Serialize)]
struct Original {
    text: String,
    /// The text that is left after takeback's entries are removed. `None` if nothing is left.
    #[serde(rename = "bare")]
    stripped: Option<String>,
}

impl Originals {
    pub fn load(path: PathBuf) -> Self {
        let stored = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self { path, ..stored.unwrap_or_default() }
    }

    /// Keeps a copy of `text`, the content of `file` before the installation, unless removing our entries gives the
    /// same text back. `stripped` is the text that removing them would leave.
    pub fn remember_file(&mut self, file: &Path, text: Option<&str>, stripped: Option<String>) {
        let Some(text) = text else {
            self.files.remove(file);
            return;
        };
        if stripped.as_deref() != Some(text) {
            self.files.insert(file.to_owned(), Original { text: text.to_owned(), stripped });
        }
    }

    /// Returns what `file` should hold after `uninstall`, given the text `stripped` that is left without our entries. That
    /// is the saved copy if the user has changed nothing else since, and otherwise `stripped`.
    pub fn restore(&mut self, file: &Path, stripped: Option<String>) -> Option<String> {
        if self.files.get(file).is_some_and(|original| original.stripped == stripped) {
            self.files.remove(file).map(|original| original.text)
        } else {
            stripped
        }
    }

    /// Records that `folder` existed, empty, before the installation.
    pub fn remember_folder(&mut self, folder: &Path) {
        self.folders.insert(resolved(folder));
    }

    /// Forgets `folder`, and returns whether it existed before the installation and so must be kept.
    pub fn forget_folder(&mut self, folder: &Path) -> bool {
        self.folders.remove(&resolved(folder))
    }

    pub fn save(&self) {
        if self.files.is_empty() && self.folders.is_empty() && self.allow_lists.is_empty() {
            let _ = fs::remove_file(&self.path);
        } else {
            let _ = self.write();
        }
    }

    /// Writes the record through a temporary file, which only the user can read. Copied settings may hold secrets.
    fn write(&self) -> io::Result<()> {
        let folder = self.path.parent().ok_or(ErrorKind::IsADirectory)?;
        create_private_folder(folder)?;
        let draft = tempfile::NamedTempFile::new_in(folder)?;
        fs::write(&draft, serde_json::to_vec(self)?)?;
        draft.persist(&self.path).map(drop).map_err(io::Error::from)
    }
}
