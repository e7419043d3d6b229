//! Tries a change's patterns on past sessions.

use std::collections::BTreeSet;

use super::rules::{Rule, Rules};
use super::session::Session;
use super::{digest, verdict};
use crate::base::problem::{Problem, Result};
use crate::base::text;
use crate::base::wit::judging::{Digest, Docket, Trial, Verdict};
use crate::rules::pattern::{Doubt, Truth};
use crate::store::platform::Platform;

pub fn backtest(platform: &dyn Platform, docket: &Docket, digests: &[Digest]) -> Result<Vec<Trial>> {
    let rules = Rules::of(docket);
    let files = digest::decode(docket, digests)?;
    let sessions = Session::gather(&files, platform.now());
    let hits = files.iter().flat_map(|file| &file.moments).flat_map(|moment| &moment.hits);
    let seen = hits.filter(|hit| hit.truth >= Truth::Perhaps(Doubt::Status));
    let matched = seen.map(|hit| rules.sources[hit.pattern as usize].as_str()).collect();
    Ok(rules.list.iter().map(|rule| trial(rule, &sessions, &matched)).collect())
}

fn trial(rule: &Rule, sessions: &[Session], matched: &BTreeSet<&str>) -> Trial {
    let judgments: Vec<_> = sessions.iter().map(|session| verdict::decide(rule, session).judgment).collect();
    let with = |verdict| judgments.iter().filter(move |judgment| judgment.verdict == verdict);
    let count = |verdict| with(verdict).count() as u32;
    let lists = rule.change.patterns.lists().into_iter().filter(|_| !sessions.is_empty());
    let patterns = lists.flat_map(|(flag, sources)| sources.iter().map(move |source| (flag, source)));
    let unmatched = patterns.filter(|(_, source)| !matched.contains(source.as_str())).map(|(flag, source)| {
        let message =
            format!("--{flag} {} has never matched in {}", text::quote(source), text::count(sessions.len(), "session"));
        Problem::new("never-matched", message).help("if it should have, compare it with what `takeback events` shows")
    });
    Trial {
        change: rule.change.id.clone(),
        sessions: sessions.len() as u32,
        met: count(Verdict::Recurring) + count(Verdict::AddedWork) + count(Verdict::Effective),
        recurred: count(Verdict::Recurring),
        unknown: count(Verdict::Unknown),
        evidence: with(Verdict::Recurring)
            .max_by_key(|last| last.time)
            .map(|last| last.evidence.clone())
            .unwrap_or_default(),
        warnings: rule.fault.clone().into_iter().chain(unmatched).collect(),
    }
}
