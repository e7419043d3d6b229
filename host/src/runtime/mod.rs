//! Runs the component in Wasmtime. No other module calls Wasmtime or a generated binding.
//!
//! A [`Runtime`] is the loaded component, and makes instances of it. The methods of an [`Instance`] are the component's
//! functions (`functions.rs`, `checkouts.rs`), and `resources.rs` wraps the objects that take a long text in
//! pieces. The component reaches files only through [`store`].

mod checkouts;
mod code;
mod config;
mod functions;
mod instance;
mod resources;
pub mod store;
mod wasi;
pub mod wit;
pub mod workspace;

pub use instance::{Instance, Limits, Runtime};
pub use resources::{ClaimScanner, DigestBuilder, EventReader, MistakeFinder};
