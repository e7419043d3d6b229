//! Hands each exported call to the logic, with the imported platform.

mod findings;
mod judging;
mod ledger;
mod reporting;
mod sessions;
mod sync;
mod transcripts;

pub struct Component;
