//! Files of rows in the two tiers. Nothing here knows what a row means.

pub(crate) mod jsonl;
pub(crate) mod mixed_encoding;
pub mod platform;
pub mod project;
pub(crate) mod raw_row;
pub(crate) mod row_scope;
pub mod tiers;
