//! Every decision takeback makes, built as a WASI component.
//!
//! The logic is ordinary Rust over a [`platform::Platform`], so it is tested natively against memory. The records of
//! `wit/` are its vocabulary, and `exports` only hands each call to it. Nothing here sees the environment, a process or
//! the network.

pub mod adopt;
pub mod checks;
mod exports;
pub mod findings;
pub mod input;
pub mod jsonl;
pub mod judge;
pub mod ledger;
pub mod paths;
pub mod pattern;
pub mod platform;
pub mod problem;
pub mod project;
pub mod prose;
pub mod retro;
pub mod scan;
pub mod secrets;
pub mod sessions;
pub mod shell;
pub mod sync;
#[cfg(test)]
mod testing;
pub mod text;
pub mod tiers;
pub mod time;
pub mod tools;
pub mod transcript;
pub mod vet;
pub mod wit;

/// Quicker than the default over the many small strings of a parsed command line.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
