//! Merges the lessons of many sessions into findings, and sets them against the changes that were already made.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::finder::{Haul, Occurrence};
use super::suggestion::{Lesson, STANDING_GAP};
use crate::base::problem::{Problem, Result};
use crate::base::wit::judging::{Answer, Evidence, Judgment, Period, Verdict};
use crate::base::wit::retro::{Circumstances, Finding, Proposal};
use crate::base::{input, text};
use crate::rules::registry::{Application, Change, Observation, Patterns};
use crate::rules::vet::Scope;
use crate::rules::{prove, vet};

const STUDY: &str = "https://arxiv.org/abs/2610.34938";
/// How many occurrences of a finding are quoted.
const QUOTED: usize = 4;

/// Every occurrence of one lesson. Never empty.
struct Group<'h>(Vec<(&'h Haul, &'h Occurrence)>);

pub fn conclude(digs: &[String], circumstances: &Circumstances) -> Result<Vec<Finding>> {
    let hauls = digs.iter().map(|dig| serde_json::from_str(dig)).collect::<Result<Vec<Haul>, _>>().map_err(|_| {
        Problem::new("bad-dig", "what a dig found is damaged").help("read the transcript again").invalid()
    })?;
    let (late, groups): (Vec<_>, Vec<_>) = groups(&hauls).partition(|group| group.lesson().kind == STANDING_GAP);
    let mut findings: Vec<_> =
        circumstances.changes.iter().filter_map(|change| regression(change, circumstances)).collect();
    for group in groups.iter().filter(|group| !group.lesson().must_recur || group.0.len() > 1) {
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

/// A fork replays its parent's history, which is not the mistake made again.
fn groups(hauls: &[Haul]) -> impl Iterator<Item = Group<'_>> {
    let (mut groups, mut seen) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    for haul in hauls {
        for occurrence in &haul.occurrences {
            let Occurrence { lesson, sighting, .. } = occurrence;
            if sighting.key.as_ref().is_none_or(|key| seen.insert((key, &lesson.kind))) {
                groups.entry((&lesson.kind, &lesson.subject)).or_default().push((haul, occurrence));
            }
        }
    }
    groups.into_values().map(Group)
}

impl Group<'_> {
    /// Of its occurrences' lessons, one that knows a remedy.
    fn lesson(&self) -> &Lesson {
        let mut lessons = self.0.iter().map(|(_, occurrence)| &occurrence.lesson);
        lessons.find(|lesson| !lesson.must_recur).unwrap_or(&self.0[0].1.lesson)
    }

    fn patterns(&self) -> Patterns {
        let mut patterns = Patterns::default();
        patterns.replace_from(&self.lesson().patterns.clone().into());
        patterns
    }

    fn finding(&self, proposal_kind: &str, location: Option<String>) -> Finding {
        let Lesson { kind, summary, advice, signal, .. } = self.lesson();
        let observation = Observation { signal: signal.clone(), source_id: None, location, producer: None };
        // A check is in no instruction file, so its wording could never be seen to be loaded.
        let wording = observation.location.as_ref().map(|_| advice.clone());
        let application = Application { observation, text: wording, at: None, patterns: self.patterns() };
        let is_sound = vet::vet(advice, Scope::Proposal).is_empty()
            && input::texts("it", [advice, signal]).is_ok()
            && application.patterns.check().is_ok();
        let proposal =
            Proposal { kind: proposal_kind.to_owned(), text: advice.clone(), application: Some(application) };
        Finding {
            kind: kind.clone(),
            summary: super::excerpt(summary, 400),
            sessions: self.0.iter().map(|(haul, _)| &haul.session).collect::<BTreeSet<_>>().len() as u32,
            occurrences: self.0.len() as u32,
            evidence: self.evidence(),
            proposal: is_sound.then_some(proposal),
            change: None,
            loaded: None,
            basis: None,
        }
    }

    /// Each file's first occurrence is quoted before any file's second.
    fn evidence(&self) -> Vec<Evidence> {
        let files = self.0.chunk_by(|a, b| a.0.file == b.0.file);
        let mut ranked: Vec<_> = files.flat_map(|file| file.iter().enumerate()).collect();
        ranked.sort_by_key(|&(place, _)| place);
        let quotes = ranked.into_iter().take(QUOTED).flat_map(|(_, (haul, occurrence))| {
            let quotes = occurrence.sighting.quotes.iter().chain(&occurrence.remedy);
            quotes.map(|(line, text)| Evidence { file: haul.file.clone(), line: *line, text: text.clone() })
        });
        let mut evidence: Vec<_> = quotes.collect();
        evidence.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        evidence.dedup();
        evidence
    }

    /// By its verdict on the same lines, by its patterns, or by naming every command that the advice does.
    fn is_covered_by(&self, change: &Change, judgments: &[Judgment]) -> bool {
        let is_ours = |cited: &Evidence| {
            let mut occurrences = self.0.iter().filter(|(haul, _)| haul.file == cited.file);
            occurrences.any(|(_, occurrence)| occurrence.sighting.quotes.iter().any(|(line, _)| *line == cited.line))
        };
        let mut recurring = judgments.iter().filter(|it| it.change == change.id && it.verdict == Verdict::Recurring);
        let said = format!("{} {}", change.signal, change.text.as_deref().unwrap_or_default());
        let mut named = self.lesson().advice.split('`').skip(1).step_by(2);
        recurring.any(|judgment| judgment.evidence.last().is_some_and(is_ours))
            || self.patterns().prevent.iter().any(|pattern| change.patterns.prevent.contains(pattern))
            || named.clone().count() >= 2 && named.all(|name| said.contains(name))
    }

    /// The finding, when a change covers it that has no `recurring` verdict since it was applied.
    fn covered(&self, change: &Change, judgments: &[Judgment]) -> Finding {
        let finding = Finding { change: Some(change.id.clone()), proposal: None, ..self.finding("", None) };
        let later: Vec<_> =
            judgments.iter().filter(|it| it.change == change.id && it.period != Period::Before).collect();
        // With several sessions, only a verdict can say that the mistake was in one of the later ones.
        let is_all_later = later.len() == judgments.iter().filter(|it| it.change == change.id).count();
        match later.first().filter(|_| is_all_later) {
            Some(judgment) => did_not_fire(change, judgment.loaded, finding),
            None => Finding { summary: format!("{}. {} was applied for this", finding.summary, change.id), ..finding },
        }
    }
}

/// The finding for a change whose targeted action has happened since it was applied.
fn regression(change: &Change, circumstances: &Circumstances) -> Option<Finding> {
    let is_regression =
        |it: &&Judgment| it.change == change.id && it.verdict == Verdict::Recurring && it.period != Period::Before;
    let judgments: Vec<_> = circumstances.judgments.iter().filter(is_regression).collect();
    let latest = judgments.iter().max_by_key(|judgment| judgment.time)?;
    let count = judgments.len() as u32;
    let finding =
        Finding { sessions: count, occurrences: count, evidence: latest.evidence.clone(), ..standing_gap(None) };
    Some(did_not_fire(change, latest.loaded, finding))
}

/// The proposal is to repair the change, and never to add a second rule beside it.
fn did_not_fire(change: &Change, loaded: Answer, finding: Finding) -> Finding {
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

fn standing_gap(late: Option<&Group>) -> Finding {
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

/// The file that this project keeps its instructions in.
fn instruction_file(circumstances: &Circumstances) -> String {
    let names = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"];
    let exists = |name: &&str| circumstances.repository.paths.iter().any(|path| path == name);
    names.into_iter().find(exists).unwrap_or(names[0]).to_owned()
}
