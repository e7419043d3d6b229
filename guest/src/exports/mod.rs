//! Hands each exported call to the logic, with the imported platform.

mod checks;
mod findings;
mod judging;
mod ledger;
mod reporting;
mod scan;
mod retro;
mod sessions;
mod sync;
mod transcripts;
mod vet;

pub struct Component;
