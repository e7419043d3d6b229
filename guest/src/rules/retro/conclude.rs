//! Merges the suggestions of many transcripts into findings, and compares them with the rules that already exist.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::finder::{Mistakes, Occurrence};
use super::suggestion::{STANDING_GAP, Suggestion};
use crate::base::problem::{Problem, Result};
use crate::base::wit::findings::{Application, Change as Rule, Patterns};
use crate::base::wit::judging::{Answer, Evidence, Judgment, Period, Verdict};
use crate::base::wit::retro::{Circumstances, Finding, Proposal};
use crate::base::{input, text};
use crate::rules::registry::{self, Observation};
use crate::rules::vet::Scope;
use crate::rules::{prove, vet};

/// The study that a `standing-gap` finding cites.
const STUDY: &str = "https://arxiv.org/abs/2610.34938";
/// How many occurrences of a finding are quoted.
const QUOTED_OCCURRENCES: usize = 4;

/// All occurrences of one mistake, each with the transcript that it is from. Never empty.
struct OccurrenceGroup<'h>(Vec<(&'h Mistakes, &'h Occurrence)>);

/// Turns the results of several `MistakeFinder`s into findings. Those seen in the most sessions come first.
pub fn conclude(finder_results: &[String], circumstances: &Circumstances) -> Result<Vec<Finding>> {
    let transcripts =
        finder_results.iter().map(|json| serde_json::from_str(json)).collect::<Result<Vec<Mistakes>, _>>().map_err(
            |_| Problem::new("bad-dig", "what a dig found is damaged").help("read the transcript again").invalid(),
        )?;
    let (late, groups): (Vec<_>, Vec<_>) =
        groups(&transcripts).partition(|group| group.suggestion().kind == STANDING_GAP);
    let mut findings: Vec<_> =
        circumstances.changes.iter().filter_map(|change| regression(change, circumstances)).collect();
    for group in groups.iter().filter(|group| !group.suggestion().must_recur || group.0.len() > 1) {
        match circumstances.changes.iter().find(|change| group.is_covered_by(change, &circumstances.judgments)) {
            Some(change) if findings.iter().any(|finding| finding.change.as_ref() == Some(&change.id)) => {}
            Some(change) => findings.push(group.covered(change, &circumstances.judgments)),
            None => findings.push(group.finding("instruction", Some(instruction_file(circumstances)))),
        }
    }
    findings.sort_by_key(|finding| Reverse((finding.sessions, finding.occurrences)));
    if !prove::has_ci_or_pre_commit(&circumstances.repository) {
        findings.push(standing_gap(late.iter().max_by_key(|group| group.0.len())));
    }
    Ok(findings)
}

/// Groups occurrences by their suggestion's kind and subject. A failure that a fork copied from its parent counts once.
fn groups(transcripts: &[Mistakes]) -> impl Iterator<Item = OccurrenceGroup<'_>> {
    let (mut groups, mut seen) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    for mistakes in transcripts {
        for occurrence in &mistakes.occurrences {
            let Occurrence { suggestion, evidence, .. } = occurrence;
            if evidence.key.as_ref().is_none_or(|key| seen.insert((key, &suggestion.kind))) {
                groups.entry((&suggestion.kind, &suggestion.subject)).or_default().push((mistakes, occurrence));
            }
        }
    }
    groups.into_values().map(OccurrenceGroup)
}

impl OccurrenceGroup<'_> {
    /// The suggestion that stands for the group. One that came from a remedy is preferred, since it says what to do.
    fn suggestion(&self) -> &Suggestion {
        let mut suggestions = self.0.iter().map(|(_, occurrence)| &occurrence.suggestion);
        suggestions.find(|suggestion| !suggestion.must_recur).unwrap_or(&self.0[0].1.suggestion)
    }

    fn patterns(&self) -> Patterns {
        Patterns::from_flagged(&registry::patterns_from_json(&self.suggestion().patterns.clone().into()))
    }

    fn finding(&self, proposal_kind: &str, location: Option<String>) -> Finding {
        let Suggestion { kind, summary, advice, signal, .. } = self.suggestion();
        let observation = Observation { signal: signal.clone(), source_id: None, location, producer: None };
        // A proposed check has no `location` in an instruction file. Store no wording for it, or the judge would search
        // the loaded instructions for that wording in vain.
        let wording = observation.location.as_ref().map(|_| advice.clone());
        let application = Application { observation, text: wording, at: None, patterns: self.patterns() };
        let is_sound = vet::vet(advice, Scope::Proposal).is_empty()
            && input::texts("it", [advice, signal]).is_ok()
            && registry::check_patterns(&application.patterns.flagged()).is_ok();
        let proposal =
            Proposal { kind: proposal_kind.to_owned(), text: advice.clone(), application: Some(application) };
        Finding {
            kind: kind.clone(),
            summary: super::excerpt(summary, 400),
            sessions: self.0.iter().map(|(mistakes, _)| &mistakes.session).collect::<BTreeSet<_>>().len() as u32,
            occurrences: self.0.len() as u32,
            evidence: self.evidence(),
            proposal: if is_sound { Some(proposal) } else { None },
            change: None,
            loaded: None,
            basis: None,
        }
    }

    /// The quotes of a few occurrences. To cover as many transcripts as possible, the first occurrence in each is taken
    /// before the second in any.
    fn evidence(&self) -> Vec<Evidence> {
        let files = self.0.chunk_by(|a, b| a.0.file == b.0.file);
        let mut ranked: Vec<_> = files.flat_map(|file| file.iter().enumerate()).collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        let mut evidence = Vec::new();
        for (_, (mistakes, occurrence)) in ranked.into_iter().take(QUOTED_OCCURRENCES) {
            for (line, text) in occurrence.evidence.quotes.iter().chain(&occurrence.remedy) {
                evidence.push(Evidence { file: mistakes.file.clone(), line: *line, text: text.clone() });
            }
        }
        evidence.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        evidence.dedup();
        evidence
    }

    /// Whether the existing rule `change` already addresses this mistake. Any of these shows that it does:
    ///
    /// - One of its `recurring` verdicts cites the same transcript line.
    /// - It has the same `prevent` pattern.
    /// - The advice has two or more code spans, and the rule's wording contains them all.
    fn is_covered_by(&self, change: &Rule, judgments: &[Judgment]) -> bool {
        let is_ours = |cited: &Evidence| {
            let mut occurrences = self.0.iter().filter(|(mistakes, _)| mistakes.file == cited.file);
            occurrences.any(|(_, occurrence)| occurrence.evidence.quotes.iter().any(|(line, _)| *line == cited.line))
        };
        let mut recurring = judgments.iter().filter(|it| it.change == change.id && it.verdict == Verdict::Recurring);
        let said = format!("{} {}", change.signal, change.text.as_deref().unwrap_or_default());
        let mut named = self.suggestion().advice.split('`').skip(1).step_by(2);
        recurring.any(|judgment| judgment.evidence.last().is_some_and(is_ours))
            || self.patterns().prevent.iter().any(|pattern| change.patterns.prevent.contains(pattern))
            || named.clone().count() >= 2 && named.all(|name| said.contains(name))
    }

    /// The finding for a mistake that the rule `change` addresses, when the judge has not found that rule broken.
    fn covered(&self, change: &Rule, judgments: &[Judgment]) -> Finding {
        let finding = Finding { change: Some(change.id.clone()), proposal: None, ..self.finding("", None) };
        let later: Vec<_> =
            judgments.iter().filter(|it| it.change == change.id && it.period != Period::Before).collect();
        // If some sessions predate the rule, the mistake may be from one of those, so the rule cannot be said to have
        // failed.
        let is_all_later = later.len() == judgments.iter().filter(|it| it.change == change.id).count();
        match later.first() {
            Some(judgment) if is_all_later => did_not_fire(change, judgment.loaded, finding),
            _ => Finding { summary: format!("{}. {} was applied for this", finding.summary, change.id), ..finding },
        }
    }
}

/// The finding for a rule that has been broken since it was applied, or `None` if it has not been.
fn regression(change: &Rule, circumstances: &Circumstances) -> Option<Finding> {
    let is_regression =
        |it: &&Judgment| it.change == change.id && it.verdict == Verdict::Recurring && it.period != Period::Before;
    let judgments: Vec<_> = circumstances.judgments.iter().filter(is_regression).collect();
    let latest = judgments.iter().max_by_key(|judgment| judgment.time)?;
    let count = judgments.len() as u32;
    let finding =
        Finding { sessions: count, occurrences: count, evidence: latest.evidence.clone(), ..standing_gap(None) };
    Some(did_not_fire(change, latest.loaded, finding))
}

/// Turns `finding` into a report that the rule `change` did not work. It proposes to repair that rule, because a second
/// rule beside it would fail in the same way.
fn did_not_fire(change: &Rule, loaded: Answer, finding: Finding) -> Finding {
    let place = change.location.as_ref().map(|location| format!(" in {location}")).unwrap_or_default();
    let (state, repair) = match loaded {
        Answer::Yes => ("it was loaded", format!("Reword {}{place}, or make it a check.", change.id)),
        Answer::No => ("it was not loaded", format!("Move {}{place} to where this agent loads it.", change.id)),
        Answer::Unknown => (
            "it is unknown whether it was loaded",
            format!("Find out whether this client loads {}{place}: move it if not, and reword it if so.", change.id),
        ),
    };
    let signal = text::quote(&text::shorten(&change.signal, 200));
    Finding {
        kind: "guidance-did-not-fire".to_owned(),
        summary: format!("This is guidance that existed but did not fire, and {state}: {signal}"),
        proposal: Some(Proposal { kind: "repair".to_owned(), text: repair, application: None }),
        change: Some(change.id.clone()),
        loaded: Some(loaded),
        basis: None,
        ..finding
    }
}

/// The finding for a repository without CI or a pre-commit hook. It proposes a check only if `late` shows one that
/// would have caught a real mistake.
fn standing_gap(late: Option<&OccurrenceGroup>) -> Finding {
    let gap = "This repository has neither CI nor a pre-commit step";
    let reason = "a check that no mistake calls for tends to go unused";
    let finding = match late.map(|group| group.finding("check", None)) {
        Some(finding) => {
            Finding { summary: format!("{gap}, and {}. Add that check only: {reason}", finding.summary), ..finding }
        }
        None => Finding {
            kind: STANDING_GAP.to_owned(),
            summary: format!("{gap}. No mistake here is one that a check would have caught, and {reason}"),
            sessions: 0,
            occurrences: 0,
            evidence: Vec::new(),
            proposal: None,
            change: None,
            loaded: None,
            basis: None,
        },
    };
    Finding { basis: Some(STUDY.to_owned()), ..finding }
}

/// The project's main instruction file, or `AGENTS.md` if it has none yet.
fn instruction_file(circumstances: &Circumstances) -> String {
    let names = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"];
    let exists = |name: &&str| circumstances.repository.paths.iter().any(|path| path == name);
    names.into_iter().find(exists).unwrap_or(names[0]).to_owned()
}
