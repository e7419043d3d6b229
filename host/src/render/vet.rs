//! The output of `vet`.

use std::path::PathBuf;

use super::output::Output;
use crate::failure::{Problem, Result};
use crate::ops::plural::count;

pub fn print(output: Output, files: &[PathBuf], faults: &[Problem]) -> Result<()> {
    let when_none = match files {
        [] => "This project has no instruction file.".to_owned(),
        [only] if only == "-" => "No fault found in the proposal.".to_owned(),
        _ => format!("No fault found in {}.", count(files.len(), "file")),
    };
    output.report_faults(&(), faults, &when_none, |_| Ok(()))
}
