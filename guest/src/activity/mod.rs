//! What agents did, read from their transcripts. Nothing here knows a rule or a ledger.

pub(crate) mod edits;
pub mod event;
pub mod shell;
pub(crate) mod tools;
pub mod transcript;
