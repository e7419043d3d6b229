//! The output of `judge` and `verdict`.

use std::fmt::{self, Write};

use serde::Serialize;

use super::judgment;
use super::output::Output;
use super::text::one_line;
use crate::failure::Result;
use crate::ops::judge::Judged;
use crate::ops::plural::count;
use crate::runtime::wit::judging::{Period, Verdict};
use crate::runtime::wit::registry::Rule;
use crate::runtime::wit::verdicts::RuleJudgment;

/// If a rule was judged in more sessions than this, only those that went wrong since it was applied are listed.
const MAX_LISTED: usize = 8;

#[derive(Serialize)]
struct Body<'a> {
    judgments: &'a [RuleJudgment],
}

/// `sessions` is how many sessions were found. With `list_all`, the text lists every one of them.
pub fn print(output: Output, judged: &Judged, sessions: usize, list_all: bool) -> Result<()> {
    output.report(&Body { judgments: &judged.judgments }, &judged.problems, |text| {
        if judged.rules.is_empty() {
            return writeln!(text, "There is no change to judge. Record one with `takeback note --applied`.");
        }
        if sessions == 0 {
            return writeln!(
                text,
                "No transcript of this project was found. Name some with `takeback judge TRANSCRIPT...`."
            );
        }
        for rule in &judged.rules {
            write_rule(text, rule, &judged.judgments, list_all)?;
        }
        Ok(())
    })
}

/// Prints the judgment that `takeback verdict` recorded.
pub fn print_given(output: Output, given: &RuleJudgment) -> Result<()> {
    output.report(&Body { judgments: std::slice::from_ref(given) }, &[], |text| {
        writeln!(text, "Recorded for {}", one_line(&given.rule))?;
        judgment::write(text, given)
    })
}

fn write_rule(text: &mut String, rule: &Rule, judgments: &[RuleJudgment], list_all: bool) -> fmt::Result {
    let judgments: Vec<_> = judgments.iter().filter(|judgment| judgment.rule == rule.id).collect();
    let list_all = list_all || judgments.len() <= MAX_LISTED;
    writeln!(text, "{}  {}", one_line(&rule.id), one_line(&rule.signal))?;
    for judgment in &judgments {
        let went_wrong = matches!(judgment.verdict, Verdict::Recurring | Verdict::AddedWork);
        if list_all || (went_wrong && judgment.period != Period::Before) {
            judgment::write(text, judgment)?;
        }
    }
    if list_all {
        return Ok(());
    }
    let mut tallies = Vec::new();
    for verdict in Verdict::ALL {
        let number = judgments.iter().filter(|judgment| judgment.verdict == verdict).count();
        if number > 0 {
            tallies.push(format!("{number} {}", verdict.name()));
        }
    }
    let sessions = count(judgments.len(), "session");
    writeln!(text, "  {sessions}, baselines included: {} (--all lists them)", tallies.join(", "))
}
