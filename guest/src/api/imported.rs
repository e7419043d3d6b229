//! The real [`Platform`]: each function calls the embedder through one of the component's imports.

use crate::base::time::Timestamp;
use crate::base::wit::store;
use crate::store::platform::{Contents, Durability, FolderEntry, Platform, Tier};

pub struct Imported;

impl Platform for Imported {
    fn now(&self) -> Timestamp {
        let now = wasip2::clocks::wall_clock::now();
        now.seconds.cast_signed() * 1000 + i64::from(now.nanoseconds / 1_000_000)
    }

    fn random(&self) -> u64 {
        wasip2::random::random::get_random_u64()
    }

    fn label(&self, tier: Tier, name: &str) -> String {
        store::label(tier, name)
    }

    fn read(&self, tier: Tier, name: &str) -> Result<Option<Contents>, String> {
        store::read(tier, name)
    }

    fn append(&self, tier: Tier, name: &str, text: &str, durability: Durability) -> Result<(), String> {
        store::append(tier, name, text, durability)
    }

    fn create(&self, tier: Tier, name: &str, text: &str) -> Result<bool, String> {
        store::create(tier, name, text)
    }

    fn rename(&self, tier: Tier, source: &str, target: &str) -> Result<bool, String> {
        store::rename(tier, source, target)
    }

    fn remove(&self, tier: Tier, name: &str) -> Result<(), String> {
        store::remove(tier, name)
    }

    fn entries(&self, tier: Tier, folder: &str) -> Result<Vec<FolderEntry>, String> {
        store::entries(tier, folder)
    }
}
