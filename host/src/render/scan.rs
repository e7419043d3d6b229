//! The output of `scan`.

use std::fmt::{self, Write};

use serde_json::{Value, json};

use super::list::write_claim;
use super::output::Output;
use super::text::one_line;
use crate::failure::Result;
use crate::ops::plural::count;
use crate::ops::scan::{ClaimCopy, Scanned};

pub fn print(output: Output, scanned: &Scanned) -> Result<()> {
    let body = json!({ "copies": copies_json(&scanned.copies) });
    output.report(&body, &scanned.problems, |text| write_scanned(text, scanned))
}

pub(super) fn copies_json(copies: &[ClaimCopy]) -> Vec<Value> {
    copies.iter().map(copy_json).collect()
}

fn copy_json(ClaimCopy { file, copy }: &ClaimCopy) -> Value {
    let mut object = json!({
        "id": copy.id,
        "file": file,
        "line": copy.start.line,
        "column": copy.start.column,
        "end_line": copy.end.line,
        "end_column": copy.end.column,
        "claim": copy.claim,
        "because": copy.because,
    });
    if let Some(instead) = &copy.instead {
        object["instead"] = json!(instead);
    }
    object
}

fn write_scanned(text: &mut String, Scanned { copies, claims, files, .. }: &Scanned) -> fmt::Result {
    for ClaimCopy { file, copy } in copies {
        writeln!(text, "{}:{}: repeats {}", one_line(file), copy.start.line, one_line(&copy.id))?;
        write_claim(text, &copy.claim, &copy.because, copy.instead.as_deref())?;
    }
    match (copies.len(), *claims) {
        (_, 0) => writeln!(text, "No withdrawal is in force."),
        (0, claims) => writeln!(text, "No copy of {} in {}.", count(claims, "withdrawn claim"), count(*files, "file")),
        _ => writeln!(text, "Correct each line or, to keep it as history, name the withdrawal's id on it."),
    }
}
