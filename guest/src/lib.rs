//! Every decision takeback makes, built as a WASI component.

pub mod activity;
mod api;
pub mod base;
mod prose;
pub mod rules;
pub mod store;
mod sync;
pub mod withdrawals;

pub use api::Component;
