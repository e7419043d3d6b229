//! The state of one rule's guard in one session.

use serde::{Deserialize, Serialize};

use super::firings::Sequel;
use crate::base::time::{SECOND, Timestamp};
use crate::base::wit::judging::{Answer, Period};
use crate::rules::evaluate::{CompiledRule, Evaluator, EventPosition, EventRole, MatchedEvent, SessionCoverage};
use crate::rules::pattern::{Doubt, Hit, Truth, WHOLE_EVENT};

/// How often all guards together may send an agent back in one session.
pub const SEND_BACK_LIMIT: usize = 3;

/// A call's result is waited for this long, and only for this many calls. Some calls never get one.
const RESULT_PATIENCE: Timestamp = 15 * 60 * SECOND;
const AWAITED_LIMIT: usize = 16;

/// Every method must be given the same rule.
#[derive(Serialize, Deserialize)]
pub struct GuardState {
    evaluator: Evaluator,
    /// The calls that may meet a duty or excuse the agent, and whose results have not come yet.
    awaited: Vec<AwaitedCall>,
    /// How often the agent has been refused since it last kept the rule or got a prompt.
    pub refusals: u32,
    /// The index of the event for whose `--then` the agent was last sent back.
    sent_back_for: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct AwaitedCall {
    key: u64,
    requested: Timestamp,
    /// Indices into the rule's own list of patterns. Unlike the patterns' numbers, they do not depend on other rules.
    patterns: Vec<usize>,
}

/// Says that a call or a stop surely breaks the rule.
pub struct Objection {
    /// The index of the event that is the rule's situation.
    pub event: usize,
    /// The duties that are not met. Empty when the call matches `--prevent`.
    pub missing: Vec<u32>,
}

impl GuardState {
    pub fn new(rule: &CompiledRule, coverage: SessionCoverage, reports_prompts: bool) -> Self {
        let mut evaluator = Evaluator::new(rule, coverage);
        if !reports_prompts || !coverage.has_beginning {
            suppose(&mut evaluator, rule, EventRole::Prompt, rule.matching_prompts.iter().copied());
        }
        Self { evaluator, awaited: Vec::new(), refusals: 0, sent_back_for: None }
    }

    /// Tries an event that has not happened yet.
    pub fn check(&self, rule: &CompiledRule, event: &MatchedEvent) -> Option<Objection> {
        if !rule.is_matched_by(event.hits) {
            return None;
        }
        let mut trial = self.with_benefit_of_doubt(rule);
        if trial.step(rule, event) != Truth::Yes {
            return None;
        }
        let is_banned = event.hits.iter().any(|hit| hit.truth == Truth::Yes && rule.prevent.contains(&hit.pattern));
        let missing = if is_banned { Vec::new() } else { trial.take_evaluation().mistake?.missing };
        Some(Objection { event: event.position.index, missing })
    }

    /// Returns the `--then` patterns that are surely owed, unless the agent has been sent back for them already.
    pub fn check_stop(&mut self, rule: &CompiledRule) -> Option<Objection> {
        let mistake = self.with_benefit_of_doubt(rule).result_at_end(rule).mistake?;
        if mistake.truth != Truth::Yes || self.sent_back_for.replace(mistake.event) == Some(mistake.event) {
            return None;
        }
        Some(Objection { event: mistake.event, missing: mistake.missing })
    }

    /// Takes an event that has happened. If it is the agent's answer to a refusal, returns what kind of answer.
    pub fn observe(&mut self, rule: &CompiledRule, event: &MatchedEvent) -> Option<Sequel> {
        if event.role == EventRole::Prompt {
            self.give_up_waiting(rule, self.awaited.len());
            self.refusals = 0;
        } else if event.role != EventRole::Gap && !rule.is_matched_by(event.hits) {
            return None;
        }
        let broken = self.evaluator.step(rule, event);
        let situation = self.evaluator.take_evaluation().situation;
        if self.refusals == 0 {
            return None;
        }
        let is_settled = if rule.then.is_empty() {
            situation.is_some_and(|situation| situation.truth == Truth::Yes)
        } else {
            self.evaluator.result_at_end(rule).mistake.is_none_or(|mistake| mistake.truth != Truth::Yes)
        };
        let sequel = match broken {
            Truth::Yes => Sequel::Bypassed,
            Truth::Perhaps(_) => Sequel::Unclear,
            Truth::No if is_settled => Sequel::Complied,
            Truth::No => return None,
        };
        self.refusals = 0;
        Some(sequel)
    }

    /// Notes a call that is about to run. Until its result comes, any duty that it may meet is in doubt.
    pub fn await_result(&mut self, rule: &CompiledRule, key: u64, hits: &[Hit], now: Timestamp) {
        let mut patterns = Vec::new();
        for (index, pattern) in rule.all.iter().enumerate() {
            if hits.iter().any(|hit| hit.pattern == *pattern) && rule.excusing().any(|excusing| excusing == *pattern) {
                patterns.push(index);
            }
        }
        if !patterns.is_empty() {
            self.awaited.push(AwaitedCall { key, requested: now, patterns });
        }
        let overdue = self.awaited.partition_point(|call| now.saturating_sub(call.requested) > RESULT_PATIENCE);
        self.give_up_waiting(rule, overdue.max(self.awaited.len().saturating_sub(AWAITED_LIMIT)));
    }

    pub fn stop_waiting(&mut self, key: u64) {
        self.awaited.retain(|call| call.key != key);
    }

    /// Takes it that the oldest `count` awaited calls may have run.
    fn give_up_waiting(&mut self, rule: &CompiledRule, count: usize) {
        for call in self.awaited.drain(..count) {
            suppose(&mut self.evaluator, rule, EventRole::Action, call.patterns.iter().map(|&index| rule.all[index]));
        }
    }

    /// A copy of the evaluator in which the awaited calls may have run, and the agent may have said anything. No hook
    /// reports what an agent says between its calls.
    fn with_benefit_of_doubt(&self, rule: &CompiledRule) -> Evaluator {
        let awaited = self.awaited.iter().flat_map(|call| &call.patterns).map(|&index| rule.all[index]);
        let said = rule.excusing().filter(|pattern| rule.matching_messages.contains(pattern));
        let mut evaluator = self.evaluator.clone();
        suppose(&mut evaluator, rule, EventRole::Action, awaited.chain(said));
        evaluator
    }
}

/// An event of a running session, which has no transcript to cite and no period.
pub fn live_event(index: usize, role: EventRole, hits: &[Hit]) -> MatchedEvent<'_> {
    let position = EventPosition { index, ..EventPosition::default() };
    MatchedEvent { position, role, hits, is_replayed: false, loaded: Answer::Unknown, period: Period::After }
}

/// Gives `evaluator` an unseen event that may have matched `patterns`. Like an event that a fork copied, it can meet a
/// duty but is no occasion.
fn suppose(evaluator: &mut Evaluator, rule: &CompiledRule, role: EventRole, patterns: impl Iterator<Item = u32>) {
    let perhaps = |pattern| Hit { command_index: WHOLE_EVENT, pattern, truth: Truth::Perhaps(Doubt::Unrecorded) };
    let hits: Vec<_> = patterns.map(perhaps).collect();
    evaluator.step(rule, &MatchedEvent { is_replayed: true, ..live_event(0, role, &hits) });
}
