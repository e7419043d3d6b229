//! Every decision takeback makes, built as a WASI component.
//!
//! The logic is ordinary Rust over a [`platform::Platform`], so it is tested natively against memory. The records of
//! `wit/` are its vocabulary, and `exports` only hands each call to it. Nothing here sees the environment, a process or
//! the network.
//!
//! Only the modules that the fuzz targets call are public, so that the compiler finds dead code in the others.

mod adopt;
#[cfg(any(target_family = "wasm", test))]
mod allocator;
mod checks;
mod copies;
mod edits;
mod exports;
mod fields;
mod findings;
mod input;
mod jsonl;
mod judge;
mod lanes;
pub mod ledger;
mod paths;
pub mod pattern;
pub mod platform;
mod problem;
pub mod project;
mod prose;
mod retro;
mod scan;
mod secrets;
pub mod sessions;
pub mod shell;
mod sync;
#[cfg(test)]
mod testing;
mod text;
pub mod tiers;
mod time;
mod tools;
pub mod transcript;
mod vet;
pub mod wit;

pub use exports::Component;
