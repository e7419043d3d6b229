//! Turns the mistakes of many transcripts into findings, and compares them with the rules that already exist.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::finder::FinderResult;
use super::group::OccurrenceGroup;
use super::grouping;
use super::mistakes::Mistakes;
use super::rejection::REJECTED;
use super::suggestion::{Correction, STANDING_GAP};
use crate::base::problem::Result;
use crate::base::text;
use crate::base::wit::findings::Change as Rule;
use crate::base::wit::judging::{Answer, Judgment, Period, Verdict};
use crate::base::wit::retro::{Circumstances, Finding, Proposal};
use crate::rules::prove;

/// The study that a `standing-gap` finding cites.
const STUDY: &str = "https://arxiv.org/abs/2610.34938";

/// A mistake that two or more sessions made, and that an instruction can prevent.
pub struct RepeatedMistake {
    /// The finding, which always has a proposal.
    pub finding: Finding,
    /// What to look for in the instructions, and what to write there instead. `None` when no one command is at fault.
    pub correction: Option<Correction>,
}

/// The mistakes that are worth a team's attention, whether or not a rule covers them. Those seen in the most sessions
/// come first. Their proposals are for `instruction_file`.
pub fn repeated(transcripts: &[Mistakes], instruction_file: &str) -> Vec<RepeatedMistake> {
    let mut mistakes = Vec::new();
    for group in grouping::by_cause(transcripts) {
        // People refuse one action for many reasons. Only the refusals whose reasons agree are one mistake.
        let sessions = if group.suggestion.kind == REJECTED { group.typical_sessions } else { group.sessions() };
        if sessions < 2 || group.suggestion.kind == STANDING_GAP {
            continue;
        }
        let finding = Finding { sessions, ..group.finding("instruction", Some(instruction_file.to_owned())) };
        if finding.proposal.is_some() {
            mistakes.push(RepeatedMistake { finding, correction: group.suggestion.correction });
        }
    }
    mistakes.sort_by_key(|mistake| rank(&mistake.finding));
    mistakes
}

/// Turns the results of several `MistakeFinder`s into findings. Those seen in the most sessions come first.
pub fn conclude(finder_results: &[String], circumstances: &Circumstances) -> Result<Vec<Finding>> {
    let transcripts: Vec<_> =
        finder_results.iter().map(|json| Ok(FinderResult::parse(json)?.mistakes)).collect::<Result<_>>()?;
    let (late, groups): (Vec<_>, Vec<_>) =
        grouping::by_cause(&transcripts).into_iter().partition(|group| group.suggestion.kind == STANDING_GAP);
    let rules = JudgedRule::all(circumstances);
    let location = instruction_file(circumstances);
    let mut findings: Vec<_> = rules.iter().filter_map(JudgedRule::regression).collect();
    let mut reported: FxHashSet<_> = findings.iter().filter_map(|finding| finding.change.clone()).collect();
    for group in &groups {
        match covering_rule(group, &rules) {
            Some(judged) if reported.insert(judged.rule.id.clone()) => findings.push(judged.finding_for(group)),
            Some(_) => {}
            None => findings.push(group.finding("instruction", Some(location.clone()))),
        }
    }
    findings.sort_by_key(rank);
    if !prove::has_ci_or_pre_commit(&circumstances.repository) {
        findings.push(standing_gap(late.iter().max_by_key(|group| group.occurrences())));
    }
    Ok(findings)
}

/// The key that findings are sorted by. Rejections with no lesson in common come after all else.
fn rank(finding: &Finding) -> (bool, Reverse<(u32, u32)>) {
    let is_anecdote = finding.kind == REJECTED && finding.proposal.is_none();
    (is_anecdote, Reverse((finding.sessions, finding.occurrences)))
}

/// An existing rule, with its judgments on the same transcripts.
struct JudgedRule<'c> {
    rule: &'c Rule,
    judgments: Vec<&'c Judgment>,
    /// The file and the line of each event that broke the rule.
    violations: FxHashSet<(&'c str, u32)>,
}

/// The first rule that already addresses the mistake of `group`. Any of these shows that a rule does:
///
/// - One of its `recurring` verdicts cites the same transcript line.
/// - It has the same `prevent` pattern.
/// - The advice has two or more code spans, and the rule's wording contains them all.
fn covering_rule<'r>(group: &OccurrenceGroup, rules: &'r [JudgedRule<'r>]) -> Option<&'r JudgedRule<'r>> {
    let prevented = group.patterns().prevent;
    let named: Vec<_> = group.suggestion.advice.split('`').skip(1).step_by(2).collect();
    rules.iter().find(|JudgedRule { rule, violations, .. }| {
        let says = |name: &&str| rule.signal.contains(name) || rule.text.as_ref().is_some_and(|it| it.contains(name));
        group.failed_lines().any(|line| violations.contains(&line))
            || prevented.iter().any(|pattern| rule.patterns.prevent.contains(pattern))
            || named.len() >= 2 && named.iter().all(says)
    })
}

impl<'c> JudgedRule<'c> {
    fn all(circumstances: &'c Circumstances) -> Vec<Self> {
        let mut by_rule = FxHashMap::<&str, Vec<_>>::default();
        for judgment in &circumstances.judgments {
            by_rule.entry(&judgment.change).or_default().push(judgment);
        }
        let mut rules = Vec::new();
        for rule in &circumstances.changes {
            let judgments = by_rule.remove(rule.id.as_str()).unwrap_or_default();
            let recurring = judgments.iter().filter(|judgment| judgment.verdict == Verdict::Recurring);
            let cited = recurring.filter_map(|judgment| judgment.evidence.last());
            let violations = cited.map(|evidence| (evidence.file.as_str(), evidence.line)).collect();
            rules.push(Self { rule, judgments, violations });
        }
        rules
    }

    /// The finding for a rule that has been broken since it was applied, or `None` if it has not been.
    fn regression(&self) -> Option<Finding> {
        let broken = self.judgments.iter().filter(|it| it.verdict == Verdict::Recurring && it.period != Period::Before);
        let count = broken.clone().count() as u32;
        let latest = broken.max_by_key(|judgment| judgment.time)?;
        let finding =
            Finding { sessions: count, occurrences: count, evidence: latest.evidence.clone(), ..standing_gap(None) };
        Some(did_not_fire(self.rule, latest.loaded, finding))
    }

    /// The finding for a mistake that this rule addresses, when the judge has not found the rule broken.
    fn finding_for(&self, group: &OccurrenceGroup) -> Finding {
        let finding = Finding { change: Some(self.rule.id.clone()), proposal: None, ..group.finding("", None) };
        // If some sessions predate the rule, the mistake may be from one of those, so the rule cannot be said to have
        // failed.
        let is_all_later = self.judgments.iter().all(|judgment| judgment.period != Period::Before);
        match self.judgments.first() {
            Some(judgment) if is_all_later => did_not_fire(self.rule, judgment.loaded, finding),
            _ => Finding { summary: format!("{}. {} was applied for this", finding.summary, self.rule.id), ..finding },
        }
    }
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
