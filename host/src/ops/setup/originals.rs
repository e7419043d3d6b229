//! Remembers what `uninstall` needs in order to restore a file exactly, where the file itself does not show it.
//!
//! Taking our entries out nearly always gives the old bytes back. It does not when, say, a file was `{}` or had
//! everything on one line. Only then is a copy kept, and it is used only if nothing else in the file has changed.
//! Without this record `uninstall` still removes everything, so a failure to keep it is no error.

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
}

#[derive(Deserialize, Serialize)]
struct Original {
    text: String,
    /// The text that is left after takeback's entries are removed. `None` if nothing is left.
    bare: Option<String>,
}

impl Originals {
    pub fn load(path: PathBuf) -> Self {
        let stored = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self { path, ..stored.unwrap_or_default() }
    }

    /// Keeps a copy of `text`, the content of `file` before the installation, unless removing our entries gives the
    /// same text back. `bare` is the text that removing them would leave.
    pub fn remember(&mut self, file: &Path, text: Option<&str>, bare: Option<String>) {
        if let Some(text) = text.filter(|text| bare.as_deref() != Some(text)) {
            self.files.insert(file.to_owned(), Original { text: text.to_owned(), bare });
        } else if text.is_none() {
            self.files.remove(file);
        }
    }

    /// Returns what `file` should hold after `uninstall`, given the text `bare` that is left without our entries. That
    /// is the saved copy if the user has changed nothing else since, and otherwise `bare`.
    pub fn restore(&mut self, file: &Path, bare: Option<String>) -> Option<String> {
        if self.files.get(file).is_some_and(|original| original.bare == bare) {
            self.files.remove(file).map(|original| original.text)
        } else {
            bare
        }
    }

    /// Records that `folder` existed, empty, before the installation.
    pub fn hold(&mut self, folder: &Path) {
        self.folders.insert(resolved(folder));
    }

    /// Forgets `folder`, and returns whether it existed before the installation and so must be kept.
    pub fn release(&mut self, folder: &Path) -> bool {
        self.folders.remove(&resolved(folder))
    }

    pub fn save(&self) {
        let _ =
            if self.files.is_empty() && self.folders.is_empty() { fs::remove_file(&self.path) } else { self.write() };
    }

    /// Writes the record through a temporary file. That makes it private to the user, as a copy of settings must be.
    fn write(&self) -> io::Result<()> {
        let folder = self.path.parent().ok_or(ErrorKind::IsADirectory)?;
        create_private_folder(folder)?;
        let draft = tempfile::NamedTempFile::new_in(folder)?;
        fs::write(&draft, serde_json::to_vec(self)?)?;
        draft.persist(&self.path).map(drop).map_err(io::Error::from)
    }
}
