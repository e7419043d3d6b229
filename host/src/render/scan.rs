//! The output of `scan`.

use std::fmt::{self, Write};

use serde::Serialize;

use super::list::write_claim;
use super::output::Output;
use super::text::one_line;
use crate::failure::Result;
use crate::ops::plural::count;
use crate::ops::scan::{ClaimCopy, Scanned};

/// The output borrows from the scan, which may have a great many near copies.
#[derive(Serialize)]
struct ScannedJson<'a> {
    copies: Vec<CopyJson<'a>>,
    near: Vec<CopyJson<'a>>,
}

#[derive(Serialize)]
pub(super) struct CopyJson<'a> {
    id: &'a str,
    file: &'a str,
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
    claim: &'a str,
    because: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    instead: Option<&'a str>,
}

pub fn print(output: Output, scanned: &Scanned) -> Result<()> {
    let body = ScannedJson { copies: copies_json(&scanned.copies), near: copies_json(&scanned.near) };
    output.report(&body, &scanned.problems, |text| write_scanned(text, scanned))
}

pub(super) fn copies_json(copies: &[ClaimCopy]) -> Vec<CopyJson<'_>> {
    copies.iter().map(copy_json).collect()
}

fn copy_json(ClaimCopy { file, copy }: &ClaimCopy) -> CopyJson<'_> {
    CopyJson {
        id: &copy.id,
        file,
        line: copy.start.line,
        column: copy.start.column,
        end_line: copy.end.line,
        end_column: copy.end.column,
        claim: &copy.claim,
        because: &copy.because,
        instead: copy.instead.as_deref(),
    }
}

fn write_scanned(text: &mut String, Scanned { copies, near, claims, files, .. }: &Scanned) -> fmt::Result {
    for (found, verb) in [(copies, "repeats"), (near, "possibly repeats")] {
        for ClaimCopy { file, copy } in found {
            writeln!(text, "{}:{}: {verb} {}", one_line(file), copy.start.line, one_line(&copy.id))?;
            write_claim(text, &copy.claim, &copy.because, copy.instead.as_deref())?;
        }
    }
    let searched = format!("{} in {}", count(*claims, "withdrawn claim"), count(*files, "file"));
    match (copies.len(), near.len()) {
        _ if *claims == 0 => writeln!(text, "No withdrawal is in force."),
        (0, 0) => writeln!(text, "No copy of {searched}."),
        (0, near) => writeln!(text, "No exact copy of {searched}. Read the {} above.", count(near, "similar line")),
        _ => writeln!(text, "Correct each line or, to keep it as history, name the withdrawal's id on it."),
    }
}
