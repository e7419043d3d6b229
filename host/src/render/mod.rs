//! Turns the results of operations into terminal text, JSON and HTML.

pub mod judgment;
pub mod output;
pub mod receipt;
pub mod report;
