//! A platform for tests and examples.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Contents, Durability, FolderEntry, Platform, Tier};
use crate::base::time::Timestamp;

type Folder = Rc<RefCell<BTreeMap<String, (Vec<u8>, Timestamp)>>>;

/// A [`Platform`] that keeps its files in memory. Its clock moves only when told to, and its random numbers are the
/// same on every run. Clones share their files and their clock.
#[derive(Clone)]
pub struct Memory {
    repository: Folder,
    machine: Folder,
    clock: Rc<Cell<Timestamp>>,
    draws: Rc<Cell<u64>>,
    read_only: Option<Tier>,
}

impl Default for Memory {
    fn default() -> Self {
        Self {
            repository: Folder::default(),
            machine: Folder::default(),
            clock: Rc::new(Cell::new(crate::base::time::parse("2026-12-25T09:30:00Z").unwrap())),
            draws: Rc::default(),
            read_only: None,
        }
    }
}

impl Memory {
    /// A view from another checkout: it shares the machine tier, and has an empty repository tier.
    pub fn other_checkout(&self) -> Self {
        Self { repository: Folder::default(), ..self.clone() }
    }

    /// A view of the same files in which writes to `tier` fail, as they do in a sandbox.
    pub fn read_only(&self, tier: Tier) -> Self {
        Self { read_only: Some(tier), ..self.clone() }
    }

    pub fn advance(&self, milliseconds: i64) {
        self.clock.update(|now| now + milliseconds);
    }

    pub fn put(&self, tier: Tier, name: &str, bytes: impl Into<Vec<u8>>) {
        self.folder(tier).borrow_mut().insert(name.to_owned(), (bytes.into(), self.now()));
    }

    pub fn text(&self, tier: Tier, name: &str) -> String {
        super::File::new(self, tier, name).read_rows().unwrap()
    }

    pub fn is_empty(&self, tier: Tier) -> bool {
        self.folder(tier).borrow().is_empty()
    }

    fn folder(&self, tier: Tier) -> &Folder {
        match tier {
            Tier::Repository => &self.repository,
            Tier::Machine => &self.machine,
        }
    }

    fn writable(&self, tier: Tier) -> Result<&Folder, String> {
        if self.read_only == Some(tier) { Err("Read-only file system".to_owned()) } else { Ok(self.folder(tier)) }
    }
}

impl Platform for Memory {
    fn now(&self) -> Timestamp {
        self.clock.get()
    }

    fn random(&self) -> u64 {
        self.draws.update(|draws| draws + 1);
        xxhash_rust::xxh3::xxh3_64(&self.draws.get().to_le_bytes())
    }

    fn label(&self, tier: Tier, name: &str) -> String {
        match tier {
            Tier::Repository => format!(".lisa/{name}"),
            Tier::Machine => format!("~/.lisa/{name}"),
        }
    }

    fn read(&self, tier: Tier, name: &str) -> Result<Option<Contents>, String> {
        let bytes = self.folder(tier).borrow().get(name).map(|(bytes, _)| bytes.clone());
        Ok(bytes.map(|bytes| String::from_utf8(bytes).map_or_else(|e| Contents::Bytes(e.into_bytes()), Contents::Text)))
    }

    fn append(&self, tier: Tier, name: &str, text: &str, _: Durability) -> Result<(), String> {
        let mut folder = self.writable(tier)?.borrow_mut();
        let (bytes, modified) = folder.entry(name.to_owned()).or_default();
        bytes.extend(text.bytes());
        *modified = self.now();
        Ok(())
    }

    fn create(&self, tier: Tier, name: &str, text: &str) -> Result<bool, String> {
        let absent = !self.writable(tier)?.borrow().contains_key(name);
        if absent {
            self.put(tier, name, text);
        }
        Ok(absent)
    }

    fn rename(&self, tier: Tier, source: &str, target: &str) -> Result<bool, String> {
        let mut folder = self.writable(tier)?.borrow_mut();
        Ok(folder.remove(source).map(|file| folder.insert(target.to_owned(), file)).is_some())
    }

    fn remove(&self, tier: Tier, name: &str) -> Result<(), String> {
        self.writable(tier)?.borrow_mut().remove(name);
        Ok(())
    }

    fn entries(&self, tier: Tier, folder: &str) -> Result<Vec<FolderEntry>, String> {
        let files = self.folder(tier).borrow();
        let entries = files.iter().filter_map(|(path, (bytes, modified))| {
            let name = path.strip_prefix(folder)?.strip_prefix('/').filter(|name| !name.contains('/'))?;
            Some(FolderEntry { name: name.to_owned(), size: bytes.len() as u64, modified: *modified })
        });
        Ok(entries.collect())
    }
}
