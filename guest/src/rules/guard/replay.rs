//! Runs a rule's guard over past sessions, beside the judge's evaluator, and stores nothing.

use super::state::{GuardState, SEND_BACK_LIMIT};
use crate::base::problem::{Problem, Result};
use crate::base::text;
use crate::base::wit::guards::{GuardReplay, ReplayedCall};
use crate::rules::evaluate::{CompiledRule, Evaluator, EventRole, MatchedEvent, RuleSet};
use crate::rules::judge::{self, EncodedDigest, JudgeRequest, Session};
use crate::rules::pattern::Truth;
use crate::store::platform::Platform;

/// A guard is a nuisance if it stops more than one call in this many, and more than [`FEW_DENIALS`] calls in all.
const CALLS_PER_DENIAL: usize = 50;
const FEW_DENIALS: usize = 5;

/// The digests must have been made for a request that keeps the hits of requested calls.
pub fn replay(platform: &dyn Platform, request: &JudgeRequest, digests: &[EncodedDigest]) -> Result<Vec<GuardReplay>> {
    if !request.is_for_replay {
        return Err(Problem::new("bad-digest", "the judge was not prepared for a replay").invalid());
    }
    let transcripts = judge::decode_digests(request, digests)?;
    let sessions = Session::gather(&transcripts, platform.now());
    let mut replays = Vec::new();
    for rule in &RuleSet::new(request.active_rules()).rules {
        let mut replay = GuardReplay {
            rule: rule.recorded.id.clone(),
            sessions: sessions.len() as u32,
            calls: transcripts.iter().map(|transcript| transcript.call_count).sum(),
            notable_calls: Vec::new(),
            sent_back: Vec::new(),
            warnings: Vec::new(),
        };
        for session in &sessions {
            replay_session(rule, session, &mut replay);
        }
        replay.warnings = warnings(rule, &replay);
        replays.push(replay);
    }
    Ok(replays)
}

fn replay_session(rule: &CompiledRule, session: &Session, replay: &mut GuardReplay) {
    let mut guard = GuardState::new(rule, session.coverage(), true);
    let mut judge = Evaluator::new(rule, session.coverage());
    let mut notable_calls = Vec::new();
    let mut sent_back = Vec::new();
    for (index, recorded) in session.events.iter().enumerate() {
        let event = session.matched_event(index, rule);
        let requested_hits = recorded.digested.requested_hits.as_deref();
        if event.role == EventRole::Prompt {
            sent_back.extend(guard.check_stop(rule));
        }
        let denied = requested_hits
            .is_some_and(|hits| guard.check(rule, &MatchedEvent { role: EventRole::Action, hits, ..event }).is_some());
        // An action that is no call is a message, which no hook reports.
        if requested_hits.is_some() || event.role != EventRole::Action {
            guard.observe(rule, &event);
        }

        let recurred_before = judge.recurred_so_far();
        judge.step(rule, &event);
        let recurred = judge.recurred_so_far() - recurred_before;
        if denied || recurred > 0 {
            let (session, evidence) = (session.id.to_owned(), recorded.evidence());
            notable_calls.push(ReplayedCall { session, evidence, denied, recurred });
        }
    }
    if !session.is_live {
        sent_back.extend(guard.check_stop(rule));
    }
    // A later match of `--unless` excuses the whole session.
    if judge.result_so_far().mistake.is_none_or(|mistake| mistake.truth != Truth::Yes) {
        notable_calls.retain(|call| call.denied);
        for call in &mut notable_calls {
            call.recurred = 0;
        }
    }
    replay.notable_calls.append(&mut notable_calls);
    for objection in sent_back.iter().take(SEND_BACK_LIMIT) {
        replay.sent_back.push(session.events[objection.event].evidence());
    }
}

fn warnings(rule: &CompiledRule, replay: &GuardReplay) -> Vec<Problem> {
    let mut warnings = Vec::from_iter(rule.pattern_problem.clone());
    let denied = replay.notable_calls.iter().filter(|call| call.denied).count();
    if denied > FEW_DENIALS && denied * CALLS_PER_DENIAL > replay.calls as usize {
        let percent = 100.0 * denied as f64 / f64::from(replay.calls);
        let problem = Problem::new("broad-guard", format!("this guard objects to {percent:.0}% of all calls"));
        warnings.push(problem.help("check the examples, and narrow the patterns or begin with --warn"));
    }
    for &pattern in &rule.matching_messages {
        let source = text::quote(rule.source(pattern).unwrap_or_default());
        let problem = Problem::new("unseen-pattern", format!("a guard cannot enforce {source}"));
        warnings.push(problem.help("no hook reports what an agent says between its calls, so only `judge` sees it"));
    }
    warnings
}
