//! Findings of the kind `broken-rule`: a recorded or drafted rule that sessions break, or keep trying to.

use std::collections::BTreeMap;

use super::instructions::excerpt;
use crate::base::text;
use crate::base::wit::checkup::{Finding, InstructionFile};
use crate::base::wit::judging::{Evidence, Period, Verdict};
use crate::base::wit::registry::GuardMode;
use crate::rules::judge::Judgment;
use crate::rules::registry::Rule;
use crate::rules::{draft, registry};
use crate::store::platform::Platform;

/// Starts the id of a rule that is not recorded. No recorded rule's id has a space.
const DRAFT: &str = "draft ";
/// How many sessions a finding quotes.
const QUOTED_SESSIONS: usize = 3;
/// One lapse is a finding only if the rule has applied in at most this many sessions.
const FEW_SESSIONS: usize = 5;
/// A rule that was never broken, but only tried, is a finding if that happened in one of this many sessions.
const TRIED_SHARE: usize = 10;
/// The most bytes of a rule's signal that a summary repeats.
const SIGNAL_LIMIT: usize = 90;

/// A draft of each rule in `files` that patterns can judge, and that is not among the `recorded` ones.
pub fn drafts(platform: &dyn Platform, files: &[InstructionFile], recorded: &[Rule]) -> Vec<Rule> {
    let mut drafts = Vec::new();
    for found in files.iter().flat_map(|file| draft::rules(&file.path, &file.text, recorded)) {
        if let (Some(new_rule), None) = (found.draft, found.recorded)
            && let Ok(preview) = registry::preview_application(platform, &new_rule)
        {
            drafts.push(Rule { id: format!("{DRAFT}{}", drafts.len()), ..preview.rule });
        }
    }
    drafts
}

/// Groups the rules that have the same patterns, as the copies of one rule in several files do.
pub fn distinct(rules: &[Rule]) -> Vec<Vec<&Rule>> {
    let has_patterns_of = |one: &Rule, other: &Rule| one.patterns.iter().all(|it| other.patterns.contains(it));
    let mut groups = Vec::<Vec<&Rule>>::new();
    for rule in rules {
        let is_copy =
            |other: &Rule| !rule.patterns.is_empty() && has_patterns_of(rule, other) && has_patterns_of(other, rule);
        match groups.iter_mut().find(|group| is_copy(group[0])) {
            Some(group) => group.push(rule),
            None => groups.push(vec![rule]),
        }
    }
    groups
}

pub fn findings(files: &[InstructionFile], rules: &[Rule], judgments: &[Judgment]) -> Vec<Finding> {
    // A session that came before a rule, or that never loaded it, did not break it.
    let mut by_rule = BTreeMap::<&str, Vec<_>>::new();
    for judgment in judgments.iter().filter(|judgment| judgment.period == Period::After) {
        by_rule.entry(&judgment.rule).or_default().push(judgment);
    }
    distinct(rules).iter().filter_map(|copies| finding(files, copies, &by_rule)).collect()
}

fn finding(files: &[InstructionFile], copies: &[&Rule], by_rule: &BTreeMap<&str, Vec<&Judgment>>) -> Option<Finding> {
    let (mut by_session, mut broken_copies) = (BTreeMap::new(), Vec::new());
    for &rule in copies {
        let mut judgments = by_rule.get(rule.id.as_str()).cloned().unwrap_or_default();
        // An agent that merely opens another client's file, as it does to edit it, is not bound by a draft from it.
        if let Some(file) = files.iter().find(|file| is_draft(rule) && rule.file() == Some(&file.path)) {
            judgments.retain(|judgment| file.is_loaded_by(&judgment.client));
        }
        for &judgment in &judgments {
            by_session.entry(&judgment.session).or_insert(judgment);
        }
        if judgments.iter().any(|judgment| is_lapse(judgment)) {
            broken_copies.push(rule);
        }
    }
    let applied: Vec<_> = by_session.into_values().filter(|judgment| has_applied(judgment)).collect();
    let mut lapses: Vec<_> = applied.iter().copied().filter(|judgment| is_lapse(judgment)).collect();
    let is_always_blocked = lapses.iter().all(|judgment| judgment.verdict != Verdict::Recurring);
    let is_seldom_tried = is_always_blocked && lapses.len() * TRIED_SHARE < applied.len();
    if lapses.is_empty() || is_seldom_tried || lapses.len() == 1 && applied.len() > FEW_SESSIONS {
        return None;
    }
    lapses.sort_by_key(|judgment| (judgment.verdict == Verdict::Recurring, judgment.time));

    let rule = broken_copies.iter().min_by_key(|rule| is_draft(rule))?;
    let latest = lapses.iter().rev().take(QUOTED_SESSIONS);
    Some(Finding {
        kind: "broken-rule".to_owned(),
        summary: summary(rule, &applied),
        sessions: lapses.len() as u32,
        lines: broken_copies.iter().filter_map(|rule| cite(files, rule)).collect(),
        evidence: latest.filter_map(|judgment| judgment.evidence.last().cloned()).collect(),
        next: next_step(rule, is_always_blocked),
    })
}

fn is_draft(rule: &Rule) -> bool {
    rule.id.starts_with(DRAFT)
}

/// Whether the session broke the rule, or tried to.
fn is_lapse(judgment: &Judgment) -> bool {
    judgment.verdict == Verdict::Recurring || judgment.blocked > 0 && judgment.verdict != Verdict::Excused
}

fn has_applied(judgment: &Judgment) -> bool {
    is_lapse(judgment) || matches!(judgment.verdict, Verdict::Effective | Verdict::AddedWork)
}

fn summary(rule: &Rule, applied: &[&Judgment]) -> String {
    let broken = applied.iter().filter(|judgment| judgment.verdict == Verdict::Recurring).count();
    let blocked = applied.iter().filter(|judgment| judgment.blocked > 0).count();
    let mut facts = Vec::new();
    if broken > 0 && applied.len() > broken {
        facts.push(format!("broken in {broken} of {} sessions where it surely applied", applied.len()));
    } else if broken > 0 {
        facts.push(format!("broken in {}", text::count(broken, "session")));
    }
    if blocked > 0 {
        facts.push(format!("tried and blocked in {}", text::count(blocked, "session")));
    }
    format!("{} was {}", text::quote(&text::shorten(&excerpt(&rule.signal), SIGNAL_LIMIT)), facts.join(", and "))
}

/// The rule's first line. A recorded rule is looked for by its wording, since lines move.
fn cite(files: &[InstructionFile], rule: &Rule) -> Option<Evidence> {
    let wording = rule.text.as_deref().and_then(|text| text.lines().next()).map(str::trim).unwrap_or_default();
    let own = files.iter().filter(|file| Some(file.path.as_str()) == rule.file());
    for file in own.chain(files).filter(|_| !wording.is_empty()) {
        let holding = (1..).zip(file.text.lines()).filter(|(_, line)| line.contains(wording));
        if let Some((line, _)) = holding.min_by_key(|&(line, _)| u32::abs_diff(line, rule.line.unwrap_or(1))) {
            return Some(file.cite(line));
        }
    }
    let text = excerpt(rule.text.as_ref().unwrap_or(&rule.signal));
    Some(Evidence { file: rule.file()?.to_owned(), line: rule.line.unwrap_or(1), text })
}

fn next_step(rule: &Rule, is_always_blocked: bool) -> String {
    if is_always_blocked {
        "Say in the rule what to do instead, so that agents stop trying.".to_owned()
    } else if is_draft(rule) {
        "Record it with `takeback adopt`, so that a guard can enforce it.".to_owned()
    } else if rule.guard == GuardMode::Deny {
        "It is guarded now. Check with `takeback doctor` that every client runs the guard.".to_owned()
    } else {
        format!("Enforce it with `takeback guard {}`.", rule.id)
    }
}
