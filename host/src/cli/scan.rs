use std::fmt::{self, Write};
use std::path::PathBuf;

use serde_json::json;

use super::{Context, Outcome};
use crate::failure::Result;
use crate::ops::scan::{Located, Report, Scan, files};
use crate::render::output::{count, one_line};

/// Find where withdrawn claims still stand; exits 1 if any does, and never edits
///
/// A copy is found however it is wrapped, cased or marked up, but a paraphrase is not. A line that
/// names the withdrawal's id, is marked as withdrawn or says the opposite is no copy.
#[derive(clap::Args)]
pub struct Args {
    /// Files or folders, or `-` for a draft on standard input [default: the project's files that git
    /// does not ignore, and every client's instruction and memory files]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    let targets = match args.paths.as_slice() {
        [] => files::of_project(&cx.environment, &workspace)?,
        paths => files::of_arguments(&cx.environment, paths)?,
    };
    let report = Scan { workspace: &workspace, ids: &[], deadline: None }.run(&targets)?;
    cx.output.report(&json!({ "copies": report.copies }), &report.problems, |text| write_report(text, &report))?;
    Ok(Outcome::found_if(!report.copies.is_empty() || report.has_gaps()))
}

fn write_report(text: &mut String, Report { copies, claims, files, .. }: &Report) -> fmt::Result {
    for Located { file, copy } in copies {
        writeln!(text, "{}:{}: repeats {}", one_line(file), copy.start.line, one_line(&copy.id))?;
        writeln!(text, "  withdrawn: {}", one_line(&copy.claim))?;
        writeln!(text, "  because:   {}", one_line(&copy.because))?;
        copy.instead.iter().try_for_each(|instead| writeln!(text, "  instead:   {}", one_line(instead)))?;
    }
    match (copies.len(), *claims) {
        (_, 0) => writeln!(text, "No withdrawal is in force."),
        (0, claims) => writeln!(text, "No copy of {} in {}.", count(claims, "withdrawn claim"), count(*files, "file")),
        _ => writeln!(text, "Correct each line or, to keep it as history, name the withdrawal's id on it."),
    }
}
