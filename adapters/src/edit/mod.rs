//! Adds takeback's entries to the text of a file, and takes them out again. Nothing here knows any particular client.
//!
//! A [`part::Part`] makes one of four kinds of edit: entries in a JSON [`hook_file`], [`list_entries`] in a JSON allow
//! list, a marked [`block`] in one of the user's instruction files, or a [`whole`] file of takeback's own.

pub(crate) mod block;
mod checksum;
pub(crate) mod error;
pub(crate) mod handler;
pub(crate) mod hook_file;
pub(crate) mod list_entries;
pub(crate) mod part;
mod whole;
