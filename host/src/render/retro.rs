//! The output of `retro`.

use std::fmt::{self, Write};

use serde_json::{Value, json};

use super::output::Output;
use super::text::one_line;
use super::{judgment, note_command};
use crate::discovery::transcripts::{Found, Source};
use crate::failure::Result;
use crate::ops::judge::Judged;
use crate::ops::plural::count;
use crate::ops::retro::Retro;
use crate::runtime::wit::judging::Verdict;
use crate::runtime::wit::retro::{Finding, Proposal};

pub fn print(output: Output, Retro { findings, judged }: &Retro, found: &Found) -> Result<()> {
    let body = json!({
        "transcripts": found.sources().map(Source::label).collect::<Value>(),
        "findings": findings.iter().map(finding_json).collect::<Value>(),
        "judgments": judged.judgments,
    });
    output.report(&body, &judged.problems, |text| {
        let total = count(findings.len(), "finding");
        match &found.sessions[..] {
            [] => writeln!(text, "{total} in the repository, and no session to read")?,
            [only] => writeln!(text, "{total} in {}", one_line(&only.sources[0].label()))?,
            all => writeln!(text, "{total} in {}", count(all.len(), "session"))?,
        }
        for (number, finding) in (1..).zip(findings) {
            write_finding(text, number, finding)?;
        }
        write_judgments(text, judged, found.sessions.len())
    })
}

fn write_finding(text: &mut String, number: usize, finding: &Finding) -> fmt::Result {
    write!(text, "\n{number}. {}", finding.kind)?;
    if finding.occurrences > 1 {
        write!(text, ", {} times in {}", finding.occurrences, count(finding.sessions as usize, "session"))?;
    }
    writeln!(text, "\n  {}", one_line(&finding.summary))?;
    judgment::write_evidence(text, &finding.evidence)?;
    let Some(proposal) = &finding.proposal else { return writeln!(text, "  No change is proposed.") };
    writeln!(text, "  Proposed {}: {}", proposal.kind, one_line(&proposal.text))?;
    if let Some(rule) = &proposal.application {
        writeln!(text, "  Once it is applied, record it:\n    {}", note_command::command(rule))?;
    }
    Ok(())
}

fn write_judgments(text: &mut String, judged: &Judged, sessions: usize) -> fmt::Result {
    if sessions > 1 && !judged.rules.is_empty() {
        return writeln!(text, "\nThe applied changes were judged too: see `takeback report`.");
    }
    for judgment in judged.judgments.iter().filter(|judgment| judgment.verdict != Verdict::NotEncountered) {
        let rule = judged.rules.iter().find(|rule| rule.id == judgment.rule);
        writeln!(text, "\n{}  {}", one_line(&judgment.rule), one_line(rule.map_or("", |rule| &rule.signal)))?;
        judgment::write(text, judgment)?;
    }
    Ok(())
}

fn finding_json(finding: &Finding) -> Value {
    let mut object = json!({
        "kind": finding.kind,
        "summary": finding.summary,
        "sessions": finding.sessions,
        "occurrences": finding.occurrences,
        "evidence": finding.evidence,
        "proposal": finding.proposal.as_ref().map(proposal_json),
    });
    if let Some(rule_id) = &finding.change {
        object["change"] = json!(rule_id);
    }
    if let Some(loaded) = finding.loaded {
        object["loaded"] = json!(loaded.name());
    }
    if let Some(basis) = &finding.basis {
        object["basis"] = json!(basis);
    }
    object
}

fn proposal_json(proposal: &Proposal) -> Value {
    let mut object = json!({ "kind": proposal.kind, "text": proposal.text });
    if let Some(rule) = &proposal.application {
        object["command"] = json!(note_command::command(rule));
    }
    object
}
