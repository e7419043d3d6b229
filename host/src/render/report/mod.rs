//! The output of `report`: as text, as JSON, and as an HTML page.

mod charts;
mod json;
mod page;
mod page_file;
mod terminal;
mod wording;

use std::fmt::Write;
use std::path::Path;

use super::output::Output;
use crate::failure::Result;
use crate::ops::report::Report;
use crate::runtime::wit::verdicts::RuleReport;

/// Prints the report. If there is a `page_path`, the page is first saved there.
pub fn print(output: Output, report: &Report, page_path: Option<&Path>) -> Result<()> {
    if let Some(path) = page_path {
        page_file::save(path, &html(report))?;
    }
    output.report(&json::body(&report.rules), &report.problems, |text| {
        terminal::write(text, &ranked(report))?;
        if let Some(path) = page_path {
            writeln!(text, "\nWrote {}", path.display())?;
        }
        Ok(())
    })
}

/// Prints the page itself on standard output.
pub fn print_page(output: Output, report: &Report) -> Result<()> {
    output.report(&(), &report.problems, |text| text.write_str(&html(report)))
}

fn html(report: &Report) -> String {
    page::render(&report.project, &ranked(report), jiff::Timestamp::now().as_millisecond())
}

/// The rules, the most broken first. The JSON keeps them in the order in which they were recorded.
fn ranked(report: &Report) -> Vec<&RuleReport> {
    let mut rules: Vec<_> = report.rules.iter().collect();
    rules.sort_by_key(|rule| rule.rank);
    rules
}
