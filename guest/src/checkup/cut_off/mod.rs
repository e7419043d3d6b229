//! Findings of the kind `cut-off`: instructions that do not reach the agent.
//!
//! They either lie past the `limit` of what a client reads, or were `moved` to a file that nothing loads.

mod limit;
mod moved;

pub use moved::{Move, find as find_moves};

use super::trace::Trace;
use crate::base::wit::checkup::{Finding, InstructionFile};

const KIND: &str = "cut-off";

pub fn findings(files: &[InstructionFile], moves: &[Move], traces: &[Trace]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in files {
        findings.extend(file.readers.iter().filter_map(|reader| limit::finding(file, reader, traces)));
    }
    findings.extend(moved::findings(files, moves, traces));
    findings
}
