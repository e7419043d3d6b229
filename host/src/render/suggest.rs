//! The output of `suggest`.

use std::fmt::{self, Write};

use serde_json::{Value, json};

use super::output::Output;
use super::text::one_line;
use super::{evidence, time};
use crate::failure::Result;
use crate::ops::plural::count;
use crate::ops::suggest::{FoundAdmission, Suggested};
use crate::runtime::wit::judging::Evidence;
use crate::runtime::wit::suggestions::{Place, Suggestion};

const COPIES_SHOWN: usize = 5;
const ADMISSIONS_SHOWN: usize = 10;

/// `since` is the revision that the user gave, on which the numbers depend.
pub fn print(output: Output, suggested: &Suggested, since: Option<&str>) -> Result<()> {
    let Suggested { suggestions, admissions, problems } = suggested;
    let admission_json = |found: &FoundAdmission| json!({ "file": found.file, "line": found.line, "text": found.text });
    let body = json!({
        "suggestions": Value::from_iter(suggestions.iter().map(suggestion_json)),
        "admissions": Value::from_iter(admissions.iter().map(admission_json)),
    });
    output.report(&body, problems, |text| {
        write_suggestions(text, suggestions, since)?;
        write_admissions(text, admissions)
    })
}

fn suggestion_json(Suggestion { number, claim, instead, file, commit, copies, .. }: &Suggestion) -> Value {
    let copies = Value::from_iter(copies.iter().map(|Place { file, line }| json!({ "file": file, "line": line })));
    json!({ "number": number, "claim": claim, "instead": instead, "file": file, "commit": commit, "copies": copies })
}

fn write_suggestions(text: &mut String, suggestions: &[Suggestion], since: Option<&str>) -> fmt::Result {
    if suggestions.is_empty() {
        return writeln!(text, "No corrected statement still stands elsewhere.");
    }
    for Suggestion { number, claim, instead, file, commit, time, copies, .. } in suggestions {
        let (verb, day) = (if instead.is_some() { "changed" } else { "deleted" }, time::day(*time));
        writeln!(text, "{number}. {}", one_line(claim))?;
        writeln!(text, "   {verb} in {} by {commit:.8} on {day}", one_line(file))?;
        if let Some(instead) = instead {
            writeln!(text, "   now: {}", one_line(instead))?;
        }
        for Place { file, line } in copies.iter().take(COPIES_SHOWN) {
            writeln!(text, "   still in {}:{line}", one_line(file))?;
        }
        if copies.len() > COPIES_SHOWN {
            writeln!(text, "   and in {}", count(copies.len() - COPIES_SHOWN, "more place"))?;
        }
        writeln!(text)?;
    }
    let quoted = since.and_then(|revision| shlex::try_quote(revision).ok());
    let since = quoted.map(|revision| format!(" --since {}", one_line(&revision))).unwrap_or_default();
    writeln!(text, "If one was wrong, withdraw it: takeback suggest{since} --accept N --because 'WHAT DISPROVED IT'")
}

fn write_admissions(text: &mut String, admissions: &[FoundAdmission]) -> fmt::Result {
    if admissions.is_empty() {
        return Ok(());
    }
    writeln!(text, "\nAn agent took back a claim in {}, newest first:", count(admissions.len(), "message"))?;
    for FoundAdmission { file, line, text: said, .. } in admissions.iter().take(ADMISSIONS_SHOWN) {
        let place = evidence::place(&[Evidence { file: file.clone(), line: *line, text: String::new() }]);
        writeln!(text, "  {place}\n    {}", one_line(said))?;
    }
    if admissions.len() > ADMISSIONS_SHOWN {
        writeln!(text, "  and {} more, which `--json` lists", admissions.len() - ADMISSIONS_SHOWN)?;
    }
    writeln!(text, "If others may rely on such a claim, put it into words for `takeback withdraw`.")
}
