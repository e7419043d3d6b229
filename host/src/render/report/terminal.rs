//! The report as plain text.

use std::fmt::{self, Write};

use super::wording::{CAVEAT, NO_CHANGES};
use crate::render::text::one_line;
use crate::runtime::wit::verdicts::RuleReport;

pub fn write(text: &mut String, changes: &[RuleReport]) -> fmt::Result {
    for report in changes {
        write_change(text, report)?;
    }
    writeln!(text, "{}", if changes.is_empty() { NO_CHANGES.to_owned() } else { CAVEAT.replace(". ", ".\n") })
}

fn write_change(text: &mut String, report: &RuleReport) -> fmt::Result {
    writeln!(text, "{}  {}", one_line(&report.rule.id), one_line(&report.rule.signal))?;
    writeln!(text, "  {}", one_line(&report.provenance()))?;
    writeln!(text, "  {}", report.measure())?;
    let mut line = |label: &str, value: &str| writeln!(text, "    {label:<11} {}", one_line(value.trim_end()));
    for (label, tally) in report.tallies() {
        line(label, &format!("{:<10}  {}", tally.fraction(), tally.estimate().unwrap_or_default()))?;
    }
    line("Trend", report.trend.phrase())?;
    for (label, value) in report.facts() {
        line(label, &value)?;
    }
    for (index, evidence) in report.last_evidence.iter().enumerate() {
        line(
            if index == 0 { "Evidence" } else { "" },
            &format!("{}:{}: {}", evidence.file, evidence.line, evidence.text),
        )?;
    }
    if let Some(next) = &report.next {
        line("Next", next)?;
    }
    writeln!(text)
}
