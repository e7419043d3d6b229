//! What a release stored still opens, and what it offered is still there. README.md says how the files are made.

#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod commands;
mod installed;
mod packages;
mod release;
mod stored;
mod wit;
