//! Hands each exported call to the logic, with the imported platform.

mod ledger;
mod sessions;
mod transcripts;
mod sync;

pub struct Component;
