//! The output of `report`: as text, as JSON, and as an HTML page.

mod charts;
mod json;
mod page;
mod terminal;
mod wording;

use super::output::Output;
use super::page::Destination;
use crate::failure::Result;
use crate::ops::report::Report;
use crate::runtime::wit::verdicts::RuleReport;

pub fn print(output: Output, report: &Report, page: Destination) -> Result<()> {
    let ranked = ranked(report);
    let html = || page::render(&report.project, &ranked, jiff::Timestamp::now().as_millisecond());
    page.report(output, html, &json::body(&report.rules), &report.problems, |text| terminal::write(text, &ranked))
}

/// The rules, the most broken first. The JSON keeps them in the order in which they were recorded.
fn ranked(report: &Report) -> Vec<&RuleReport> {
    let mut rules: Vec<_> = report.rules.iter().collect();
    rules.sort_by_key(|rule| rule.rank);
    rules
}
