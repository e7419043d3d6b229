//! Decisions about a checkout, made from what the host reports of git and the file system.
//!
//! [`discovery`] finds which checkout a folder or a session belongs to. [`guards`] says which files of its repository
//! tier must not be written or trusted. Both ask their questions through [`Facts`].

pub mod discovery;
mod facts;
pub mod guards;
#[cfg(test)]
mod tests;

pub use facts::{Decision, Facts, all, both};
