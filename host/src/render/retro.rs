//! The output of `retro`.

use std::collections::HashMap;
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
use crate::runtime::wit::retro::{Finding, Prompt, Proposal};

/// Of several sessions, this many rejections without a proposal are shown, in one line each.
const REJECTIONS_SHOWN: usize = 8;

pub fn print(output: Output, retro: &Retro, found: &Found, shows_prompts: bool) -> Result<()> {
    let Retro { findings, prompts, judged } = retro;
    let mut body = json!({
        "transcripts": found.sources().map(Source::label).collect::<Value>(),
        "findings": findings.iter().map(finding_json).collect::<Value>(),
        "judgments": judged.judgments,
    });
    if shows_prompts {
        body["prompts"] = prompts.iter().map(|it| json!({ "action": it.action, "prompt": it.prompt })).collect();
    }
    output.report(&body, &judged.problems, |text| {
        let total = count(findings.len(), "finding");
        match &found.sessions[..] {
            [] => writeln!(text, "{total} in the repository, and no session to read")?,
            [only] => writeln!(text, "{total} in {}", one_line(&only.sources[0].label()))?,
            all => writeln!(text, "{total} in {}", count(all.len(), "session"))?,
        }
        let is_minor = |it: &&Finding| found.sessions.len() > 1 && it.kind == "rejected" && it.proposal.is_none();
        let (minor, major): (Vec<_>, Vec<_>) = findings.iter().partition(is_minor);
        for (number, finding) in (1..).zip(major) {
            write_finding(text, number, finding)?;
        }
        write_rejections(text, &minor)?;
        if shows_prompts {
            write_prompts(text, prompts)?;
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

fn write_rejections(text: &mut String, findings: &[&Finding]) -> fmt::Result {
    if !findings.is_empty() {
        writeln!(text, "\nOther rejections, for which no change is proposed:")?;
    }
    for finding in findings.iter().take(REJECTIONS_SHOWN) {
        writeln!(text, "  {} ({})", one_line(&finding.summary), count(finding.sessions as usize, "session"))?;
    }
    if findings.len() > REJECTIONS_SHOWN {
        writeln!(text, "  and {} more, which --json lists", findings.len() - REJECTIONS_SHOWN)?;
    }
    Ok(())
}

fn write_prompts(text: &mut String, prompts: &[Prompt]) -> fmt::Result {
    if prompts.is_empty() {
        return writeln!(text, "\nNo prompt came after the agent had begun.");
    }
    for of_file in prompts.chunk_by(|one, next| one.prompt.file == next.prompt.file) {
        writeln!(text, "\nLater prompts in {}", one_line(&of_file[0].prompt.file))?;
        for Prompt { action, prompt } in of_file {
            writeln!(text, "  {}: {}", action.line, one_line(&action.text))?;
            writeln!(text, "    {}: {}", prompt.line, one_line(&prompt.text))?;
        }
    }
    Ok(())
}

fn write_judgments(text: &mut String, judged: &Judged, sessions: usize) -> fmt::Result {
    if sessions > 1 && !judged.rules.is_empty() {
        return writeln!(text, "\nThe applied changes were judged too: see `takeback report`.");
    }
    let signals: HashMap<_, _> = judged.rules.iter().map(|rule| (&rule.id, rule.signal.as_str())).collect();
    for judgment in judged.judgments.iter().filter(|judgment| judgment.verdict != Verdict::NotEncountered) {
        let signal = signals.get(&judgment.rule).copied().unwrap_or_default();
        writeln!(text, "\n{}  {}", one_line(&judgment.rule), one_line(signal))?;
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
