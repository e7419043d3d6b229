//! Hands each exported call to the logic, with the imported platform.

mod checks;
mod findings;
mod judging;
mod ledger;
mod reporting;
mod retro;
mod scan;
mod sessions;
mod sync;
mod transcripts;
mod vet;

pub struct Component;
