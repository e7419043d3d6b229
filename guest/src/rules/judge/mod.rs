//! The judge, which turns transcripts into verdicts.
//!
//! 1. A [`JudgeRequest`] names the project and the rules to judge.
//! 2. A [`DigestBuilder`] reads one transcript and keeps the prompts, the gaps and the events that match a pattern.
//!    The result is a [`TranscriptDigest`](digest::TranscriptDigest). Digests are cached, so an unchanged transcript is
//!    read only once.
//! 3. A [`Session`] joins the digests of a main agent and its subagents into one list of events, and runs an
//!    [`Evaluator`](crate::rules::evaluate::Evaluator) over that list for each rule.
//! 4. [`verdict::decide`] turns the evaluation into a judgment. Whatever only may have happened becomes `unknown`.
//! 5. The [`VerdictHistory`] stores the verdicts for the report. [`GivenVerdicts`], which a person or an agent
//!    recorded, take the place of computed ones.

pub(super) mod advice;
mod backtest;
mod cache;
mod digest;
mod digest_builder;
mod event_collector;
mod excerpt;
mod given;
mod harness_log;
mod history;
mod loaded_rules;
mod period;
mod request;
mod session;
mod stored_verdict;
#[cfg(test)]
mod tests;
mod verdict;

pub use backtest::backtest;
pub use cache::recall;
pub use digest_builder::DigestBuilder;
pub use given::{GivenVerdicts, give};
pub use harness_log::digest_log;
pub use history::VerdictHistory;
pub use request::{Backtest, EncodedDigest, GivenVerdict, HarnessLog, JudgeRequest, JudgeResult, TranscriptInfo};
use session::Session;
pub use stored_verdict::{StoredVerdict, VerdictKind};

use crate::base::problem::Result;
use crate::rules::evaluate::RuleSet;
use crate::store::platform::Platform;

/// Judges every active rule in every session that the digests belong to, and stores the verdicts and the new digests.
pub fn judge(platform: &dyn Platform, request: &JudgeRequest, digests: &[EncodedDigest]) -> Result<JudgeResult> {
    let rules = RuleSet::new(request.active_rules()).rules;
    let transcripts = digest::decode(request, digests)?;
    let sessions = Session::gather(&transcripts, platform.now());
    let mut problems: Vec<_> = rules.iter().filter_map(|rule| rule.pattern_problem.clone()).collect();
    for transcript in sessions.iter().flat_map(|session| &session.transcripts) {
        problems.extend(transcript.problems());
    }
    let given = GivenVerdicts::read(platform, &mut problems);

    let has_new_digests = digests.iter().any(|digest| digest.fresh);
    let mut stored = Ok(());
    let mut judgments_by_session: Vec<_> = sessions.iter().map(|_| Vec::with_capacity(rules.len())).collect();
    for rule in &rules {
        let decisions: Vec<_> = sessions.iter().map(|session| verdict::decide(rule, session)).collect();
        // A `--then` verdict can change with no new digest, because a session counts as ended after a long silence.
        if stored.is_ok() && (has_new_digests || !rule.then.is_empty()) {
            stored = VerdictHistory::of(platform, rule.recorded).update(sessions.iter().zip(&decisions));
        }
        for (judgments, decision) in judgments_by_session.iter_mut().zip(decisions) {
            judgments.push(given.overrule(rule.recorded, decision.judgment));
        }
    }
    // A cached digest tells later runs that its verdicts are in the history, so cache it only once they are.
    if stored.is_ok() && has_new_digests {
        stored = cache::store(platform, request, digests);
    }
    if let Err(error) = stored {
        problems.push(error.into_problem().help("the verdicts are right, but are not in the history"));
    }
    Ok(JudgeResult { judgments: judgments_by_session.into_iter().flatten().collect(), problems })
}
