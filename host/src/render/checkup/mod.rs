//! The output of `checkup`: as text, as JSON, and as an HTML page.

mod page;
mod terminal;
mod wording;

use serde_json::{Value, json};

use super::output::Output;
use super::page::Destination;
use crate::failure::Result;
use crate::ops::checkup::Checkup;
use crate::runtime::wit::checkup::Finding;

/// Only the text is cut to a screenful. The JSON and the page always have every finding.
pub fn print(output: Output, checkup: &Checkup, shows_all: bool, page: Destination) -> Result<()> {
    let body = json!({ "findings": checkup.findings.iter().map(finding_json).collect::<Value>() });
    let html = || page::render(checkup, jiff::Timestamp::now().as_millisecond());
    page.report(output, html, &body, &checkup.problems, |text| terminal::write(text, checkup, shows_all))
}

fn finding_json(finding: &Finding) -> Value {
    json!({
        "kind": finding.kind,
        "summary": finding.summary,
        "sessions": finding.sessions,
        "evidence": finding.lines.iter().chain(&finding.evidence).collect::<Vec<_>>(),
        "next": finding.next,
    })
}
