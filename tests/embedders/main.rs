//! The component in each of its hosts. The ignored tests use the packages that `.ci/embedders` builds and installs.

#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod command_line;
mod concurrency;
mod conformance;
mod docs;
mod editor;
mod host;
mod released;
