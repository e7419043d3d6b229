//! All that the guest can ask of the outside: the store, the time and randomness.

mod file;
#[cfg(any(test, fuzzing))]
mod memory;

pub use file::File;
#[cfg(any(test, fuzzing))]
pub use memory::Memory;

use crate::base::time::Timestamp;
pub use crate::base::wit::store::{Contents, Durability, Entry as FolderEntry, Tier};

/// The component's imports. `wit/store.wit` states what each function guarantees; [`File`] is the way to call them.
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

    /// A new id: `prefix`, a dash and 64 random bits.
    fn new_id(&self, prefix: &str) -> String {
        format!("{prefix}-{:016x}", self.random())
    }
}
