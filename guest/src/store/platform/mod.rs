//! Everything that the guest can ask of the outside world: files, the time and randomness.
//!
//! [`Platform`] is the interface. In the component it calls the embedder, and in tests it is [`Memory`]. Other modules
//! use files through [`File`], which puts the file's name into each error.

mod file;
mod memory;

pub use file::File;
pub use memory::Memory;

use crate::base::time::Timestamp;
pub use crate::base::wit::store::{Contents, Durability, Entry as FolderEntry, Tier};

/// The functions that the component imports. `wit/store.wit` says what each file operation must guarantee.
pub trait Platform {
    fn now(&self) -> Timestamp;
    fn random(&self) -> u64;

    fn label(&self, tier: Tier, name: &str) -> String;
    fn read(&self, tier: Tier, name: &str) -> Result<Option<Contents>, String>;
    fn append(&self, tier: Tier, name: &str, text: &str, durability: Durability) -> Result<(), String>;
    fn create(&self, tier: Tier, name: &str, text: &str) -> Result<bool, String>;
    fn rename(&self, tier: Tier, source: &str, target: &str) -> Result<bool, String>;
    fn remove(&self, tier: Tier, name: &str) -> Result<(), String>;
    fn entries(&self, tier: Tier, folder: &str) -> Result<Vec<FolderEntry>, String>;

    /// Makes a new id: `prefix`, a dash and 16 random hexadecimal digits.
    fn new_id(&self, prefix: &str) -> String {
        format!("{prefix}-{:016x}", self.random())
    }
}
