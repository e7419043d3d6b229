//! Rules: recording them, drafting them, and judging them on transcripts. Nothing here knows the ledger.

pub(crate) mod dating;
pub(crate) mod draft;
pub(crate) mod evaluate;
pub(crate) mod guard;
pub(crate) mod judge;
pub mod pattern;
pub(crate) mod prove;
pub(crate) mod registry;
pub(crate) mod report;
pub(crate) mod retro;
pub(crate) mod vet;
