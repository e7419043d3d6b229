//! Tries rules on past sessions and stores nothing, so that an author can see whether the patterns work.

use std::collections::BTreeSet;

use super::request::{Backtest, EncodedDigest, JudgeRequest, Occasions};
use super::session::Session;
use super::{digest, verdict};
use crate::base::problem::{Problem, Result};
use crate::base::text;
use crate::base::wit::judging::Verdict;
use crate::rules::evaluate::{CompiledRule, RuleSet};
use crate::rules::pattern::{Doubt, Truth};
use crate::rules::registry::FlaggedPattern;
use crate::store::platform::Platform;

pub fn backtest(platform: &dyn Platform, request: &JudgeRequest, digests: &[EncodedDigest]) -> Result<Vec<Backtest>> {
    let RuleSet { rules, sources, .. } = RuleSet::new(request.active_rules());
    let transcripts = digest::decode(request, digests)?;
    let sessions = Session::gather(&transcripts, platform.now());
    let mut matched_sources = BTreeSet::new();
    for event in transcripts.iter().flat_map(|transcript| &transcript.events) {
        for hit in &event.hits {
            // The pattern has found its command even if the exit status, the folder or the branch is in doubt.
            if hit.truth >= Truth::Perhaps(Doubt::Status) {
                matched_sources.insert(sources[hit.pattern as usize].as_str());
            }
        }
    }
    Ok(rules.iter().map(|rule| backtest_rule(rule, &sessions, &matched_sources)).collect())
}

fn backtest_rule(rule: &CompiledRule, sessions: &[Session], matched_sources: &BTreeSet<&str>) -> Backtest {
    let judgments: Vec<_> = sessions.iter().map(|session| verdict::decide(rule, session).judgment).collect();
    let with = |verdict| judgments.iter().filter(move |judgment| judgment.verdict == verdict);
    let count = |verdict| with(verdict).count() as u32;
    let latest_mistake = with(Verdict::Recurring).max_by_key(|judgment| judgment.time);

    let mut warnings = Vec::from_iter(rule.pattern_problem.clone());
    for FlaggedPattern { flag, pattern } in &rule.recorded.patterns {
        if !sessions.is_empty() && !matched_sources.contains(pattern.as_str()) {
            warnings.push(never_matched(flag, pattern, sessions.len()));
        }
    }
    Backtest {
        rule: rule.recorded.id.clone(),
        sessions: sessions.len() as u32,
        met: count(Verdict::Recurring) + count(Verdict::AddedWork) + count(Verdict::Effective),
        recurred: count(Verdict::Recurring),
        unknown: count(Verdict::Unknown),
        occasions: Occasions {
            met: judgments.iter().map(|judgment| judgment.occasions.met).sum(),
            recurred: judgments.iter().map(|judgment| judgment.occasions.recurred).sum(),
        },
        blocked: judgments.iter().map(|judgment| judgment.blocked).sum(),
        evidence: latest_mistake.map(|judgment| judgment.evidence.clone()).unwrap_or_default(),
        warnings,
    }
}

fn never_matched(flag: &str, source: &str, sessions: usize) -> Problem {
    let message = format!("--{flag} {} has never matched in {}", text::quote(source), text::count(sessions, "session"));
    Problem::new("never-matched", message).help("if it should have, compare it with what `takeback events` shows")
}
