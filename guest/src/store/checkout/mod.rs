//! Decisions about a checkout, made from what the host reports of git and the file system.
//!
//! [`discovery`] finds which checkout a folder or a session belongs to. [`guards`] says which files of its repository
//! tier must not be written or trusted. [`stranded`] finds the rows that went with a discarded checkout. All ask their
//! questions through [`Facts`].

pub mod discovery;
mod facts;
pub mod guards;
pub mod stranded;
#[cfg(test)]
mod tests;

pub use facts::{Decision, Facts, all, both};
