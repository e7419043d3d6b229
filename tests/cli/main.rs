//! The built binary, driven as users drive it.

#[path = "../support/mod.rs"]
mod support;

mod component;
mod faults;
mod hook;
mod ledger;
mod sync;
mod transcripts;
