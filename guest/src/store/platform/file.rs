//! A handle on one file or folder in a tier. Its errors name the file.

use super::{Contents, Durability, FolderEntry, Platform, Tier};
use crate::base::problem::{Error, Problem, Result};
use crate::store::mixed_encoding;

#[derive(Clone)]
pub struct File<'p> {
    platform: &'p dyn Platform,
    pub tier: Tier,
    pub name: String,
}

impl<'p> File<'p> {
    pub fn new(platform: &'p dyn Platform, tier: Tier, name: impl Into<String>) -> Self {
        Self { platform, tier, name: name.into() }
    }

    /// The name to show for this file in a message.
    pub fn label(&self) -> String {
        self.platform.label(self.tier, &self.name)
    }

    /// Reads the file as UTF-8. A missing file is empty. For a file of rows, use [`Self::read_rows`].
    pub fn read(&self) -> Result<String> {
        Ok(match self.contents()? {
            None => String::new(),
            Some(Contents::Text(text)) => text,
            Some(Contents::Bytes(bytes)) => String::from_utf8_lossy(&bytes).into_owned(),
        })
    }

    /// Reads a file of rows, such as a ledger. People edit these, so each line may be UTF-8 or UTF-16. A missing file
    /// is empty.
    pub fn read_rows(&self) -> Result<String> {
        Ok(self.contents()?.map(mixed_encoding::decode).unwrap_or_default())
    }

    /// Appends whole lines. If a crash or an editor left the last line without a line break, this ends that line first.
    pub fn append_lines(&self, lines: &str, durability: Durability) -> Result<()> {
        let line_break = match self.contents()? {
            None => "",
            Some(Contents::Text(text)) if text.is_empty() || text.ends_with('\n') => "",
            Some(Contents::Bytes(bytes)) if bytes.ends_with(b"\n") => "",
            Some(_) => mixed_encoding::ANY_ENCODING_LINE_BREAK,
        };
        self.append(&format!("{line_break}{lines}"), durability)
    }

    pub fn append(&self, text: &str, durability: Durability) -> Result<()> {
        self.platform.append(self.tier, &self.name, text, durability).map_err(self.cannot("write"))
    }

    /// Creates the file with `text`. Returns false, and changes nothing, if it exists already.
    pub fn create(&self, text: &str) -> Result<bool> {
        self.platform.create(self.tier, &self.name, text).map_err(self.cannot("create"))
    }

    /// Replaces the file's text by writing a temporary file and renaming it, so that no reader sees it half written.
    pub fn replace(&self, text: &str, durability: Durability) -> Result<()> {
        let partial = Self::new(self.platform, self.tier, self.platform.new_id(&self.name) + ".partial");
        let result = partial.append(text, durability).and_then(|()| partial.rename(self.name.clone()));
        if result.is_err() {
            let _ = partial.remove();
        }
        result.map(drop)
    }

    /// Renames the file and returns the new handle. Returns none if the file does not exist.
    pub fn rename(&self, name: String) -> Result<Option<Self>> {
        let moved = self.platform.rename(self.tier, &self.name, &name).map_err(self.cannot("move"))?;
        Ok(if moved { Some(Self::new(self.platform, self.tier, name)) } else { None })
    }

    pub fn remove(&self) -> Result<()> {
        self.platform.remove(self.tier, &self.name).map_err(self.cannot("remove"))
    }

    /// Lists the files in this folder, sorted by name.
    pub fn children(&self) -> Result<Vec<(Self, FolderEntry)>> {
        let mut entries = self.platform.entries(self.tier, &self.name).map_err(self.cannot("list"))?;
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        let child = |entry: &FolderEntry| Self::new(self.platform, self.tier, format!("{}/{}", self.name, entry.name));
        Ok(entries.into_iter().map(|entry| (child(&entry), entry)).collect())
    }

    fn contents(&self) -> Result<Option<Contents>> {
        self.platform.read(self.tier, &self.name).map_err(self.cannot("read"))
    }

    fn cannot(&self, verb: &'static str) -> impl FnOnce(String) -> Error {
        move |reason| {
            let problem = Problem::new("store-failed", format!("cannot {verb} the file: {reason}"));
            Error::StoreFailed(problem.in_file(self.label()))
        }
    }
}
