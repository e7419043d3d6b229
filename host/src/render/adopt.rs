//! The output of `adopt`.

use std::fmt::{self, Write};

use serde_json::{Value, json};

use super::output::Output;
use super::text::one_line;
use super::time::{moment, timestamp};
use super::{judgment, note_command};
use crate::failure::Result;
use crate::ops::adopt::{Adoption, FoundRule};
use crate::ops::plural::count;
use crate::runtime::wit::findings::Patterns;

/// Lists the rules, before the user is asked which drafts to record.
pub fn print_choices(output: Output, adoption: &Adoption) -> Result<()> {
    output.report(&(), adoption.shallow_clone.as_slice(), |text| write_rules(text, &adoption.rules))
}

/// Prints the result. If `choices_were_shown`, what [`print_choices`] printed is not repeated.
pub fn print(output: Output, adoption: &Adoption, choices_were_shown: bool) -> Result<()> {
    let mut problems = adoption.problems.clone();
    if !choices_were_shown {
        problems.extend(adoption.shallow_clone.clone());
    }
    let body =
        json!({ "rules": adoption.rules.iter().map(rule_json).collect::<Value>(), "recorded": adoption.recorded });
    output.report(&body, &problems, |text| {
        if !choices_were_shown {
            write_rules(text, &adoption.rules)?;
        }
        if !adoption.recorded.is_empty() {
            let recorded = count(adoption.recorded.len(), "change");
            writeln!(text, "Recorded {recorded}. See `takeback report`, and commit .lisa/.")?;
        } else if adoption.has_unrecorded_draft() {
            writeln!(
                text,
                "Nothing was recorded. Choose drafts with `takeback adopt --accept 1,2` or `--accept all`."
            )?;
        }
        Ok(())
    })
}

fn rule_json(FoundRule { file, rule, changed_at, number, backtest }: &FoundRule) -> Value {
    json!({
        "number": number,
        "file": file,
        "line": rule.line,
        "text": rule.text,
        "at": changed_at.map(timestamp),
        "patterns": rule.draft.as_ref().map(|draft| patterns_json(&draft.patterns)),
        "backtest": backtest,
        "change": rule.change,
    })
}

fn patterns_json(patterns: &Patterns) -> Value {
    patterns.by_flag().map(|(flag, list)| (flag, json!(list))).collect()
}

fn write_rules(text: &mut String, rules: &[FoundRule]) -> fmt::Result {
    if rules.is_empty() {
        return writeln!(text, "No rule was found. Name the instruction files with `takeback adopt FILE...`.");
    }
    let (drafted, others): (Vec<_>, Vec<_>) = rules.iter().partition(|found| found.number.is_some());
    if !others.is_empty() {
        writeln!(text, "These need judgment, since no pattern can tell whether they were kept:")?;
        for found in others {
            writeln!(text, "  {}", heading(found))?;
        }
        writeln!(text)?;
    }
    for (number, found) in (1..).zip(&drafted) {
        writeln!(text, "{number}. {}", heading(found))?;
        if let Some(draft) = &found.rule.draft {
            writeln!(text, "  {}", note_command::pattern_flags(&draft.patterns))?;
        }
        if let Some(backtest) = &found.backtest {
            judgment::write_backtest(text, backtest)?;
        }
        if let Some(id) = &found.rule.change {
            writeln!(text, "  recorded as {}", one_line(id))?;
        }
    }
    writeln!(text, "\n{} of {} got a draft.", drafted.len(), count(rules.len(), "rule"))
}

fn heading(found: &FoundRule) -> String {
    let date = found.changed_at.map_or_else(|| "not committed".to_owned(), moment);
    let wording = found.rule.text.split_whitespace().collect::<Vec<_>>().join(" ");
    one_line(&format!("{}:{} ({date}): {wording}", found.file, found.rule.line)).into_owned()
}
