//! What agents did, read from their transcripts. Nothing here knows a rule or a ledger.
//!
//! - An [`event::Event`] is one thing that happened in a session, such as a command, an edit or a prompt. It looks the
//!   same whichever client recorded it.
//! - A [`transcript::Reader`] turns the text of any client's transcript into events.
//! - [`shell::parse`] takes the command line of one event apart into a [`shell::Script`]: the programs that it ran, and
//!   the files that they read and wrote.
//! - [`tasks::Tasks`] says what a command such as `make test` runs, from the project's task files.
//!
//! `transcript` and `shell` never import each other. Both use `edits`, which finds the text that an edit or a patch
//! adds. `tools` knows what common programs are for, such as testing or linting.

pub(crate) mod edits;
pub mod event;
pub mod shell;
pub mod tasks;
pub(crate) mod tools;
pub mod transcript;
pub(crate) mod undo;
