//! The state machine that follows one rule through one session.

use serde::{Deserialize, Serialize};

use super::counts::Counts;
use super::evaluation::{Evaluation, Occurrence, keep_most_telling};
use super::event::{EventPosition, EventRole, MatchedEvent};
use super::rule_set::CompiledRule;
use crate::base::wit::judging::Answer;
use crate::rules::pattern::{Doubt, Hit, Truth, WHOLE_EVENT};

/// How much of the session the evaluator will be shown. Whatever it is not shown may have met a duty.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct SessionCoverage {
    /// The events start at the beginning of the main agent's conversation.
    pub has_beginning: bool,
    /// The events of every agent are included.
    pub has_every_agent: bool,
    /// The order of different agents' events is known to be right.
    pub is_ordered: bool,
}

/// The state of one rule in one session. Every method must be given the same rule.
///
/// The state does not grow with the session and can be serialized, so a caller can save it between events.
#[derive(Clone, Serialize, Deserialize)]
pub struct Evaluator {
    coverage: SessionCoverage,
    evaluation: Evaluation,
    /// The index of the person's latest prompt.
    latest_prompt: Option<usize>,
    /// Whether the latest prompt, or an answer of the person since then, matches `--allow`.
    allowed_by_person: Truth,
    /// Whether `--unless` has matched.
    excused: Condition,
    /// Whether `--if` has matched. For a rule without `--if`, this is true from the start.
    applies: Condition,
    /// Whether `--since` has matched. For a rule without `--since`, this is true from the start.
    since: Condition,
    /// For each `--require` pattern, whether it has matched after the last match of `--since`.
    requirements: Vec<Condition>,
    /// The state of each `--then` pattern.
    follow_ups: Vec<FollowUp>,
}

/// How sure it is that a condition holds now, and the event that last changed that.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Condition {
    truth: Truth,
    cause: Option<EventPosition>,
}

impl Condition {
    /// Records a match, unless a surer one is recorded already.
    fn record(&mut self, truth: Truth, position: EventPosition) {
        if truth != Truth::No && truth >= self.truth {
            *self = Self { truth, cause: Some(position) };
        }
    }

    /// Records a match only if it is surer than every earlier one.
    fn record_first(&mut self, truth: Truth, position: EventPosition) {
        if truth > self.truth {
            *self = Self { truth, cause: Some(position) };
        }
    }

    fn cause_index(&self) -> Option<usize> {
        self.cause.map(|position| position.index)
    }
}

/// The state of one `--then` pattern.
#[derive(Clone, Default, Serialize, Deserialize)]
struct FollowUp {
    /// The situation that the pattern has yet to follow. It becomes a mistake if the session ends first.
    pending: Option<Occurrence>,
    /// The pattern's last match, which is cited as evidence.
    last_match: Condition,
}

impl Evaluator {
    pub fn new(rule: &CompiledRule, coverage: SessionCoverage) -> Self {
        let mut evaluator = Self {
            coverage,
            evaluation: Evaluation::default(),
            latest_prompt: None,
            allowed_by_person: Truth::No,
            excused: Condition::default(),
            applies: Condition { truth: rule.only_if.is_empty().into(), cause: None },
            since: Condition { truth: rule.since.is_empty().into(), cause: None },
            requirements: vec![Condition::default(); rule.require.len()],
            follow_ups: vec![FollowUp::default(); rule.then.len()],
        };
        if !coverage.has_beginning {
            evaluator.allow_for_unseen_events(rule, Doubt::Earlier, None);
        }
        // A subagent gets no prompts from the person, but may have matched any other `--unless`.
        if !coverage.has_every_agent && !rule.unless.iter().all(|pattern| rule.matching_only_prompts.contains(pattern))
        {
            evaluator.excused.truth = Truth::Perhaps(Doubt::Order);
        }
        evaluator
    }

    /// Takes the session's next event, and returns how sure it is that this event breaks the rule. A later match of
    /// `--unless` can still excuse it.
    ///
    /// The caller may skip an action that matches none of the rule's patterns.
    pub fn step(&mut self, rule: &CompiledRule, event: &MatchedEvent) -> Truth {
        match event.role {
            EventRole::Gap => self.note_gap(rule, event),
            EventRole::Prompt => self.note_prompt(rule, event),
            EventRole::Action | EventRole::Undo => self.note_answer(rule, event),
            EventRole::BlockedCall => {
                self.note_blocked_call(rule, event);
                return Truth::No;
            }
            EventRole::RefusedCall => {
                self.note_refused_call(rule, event);
                return Truth::No;
            }
        }
        self.check_commands(rule, event)
    }

    /// The evaluation of a session that may go on. A `--then` that is still pending is not yet a mistake.
    pub fn result_so_far(&self) -> Evaluation {
        self.conclude(self.evaluation.clone())
    }

    /// Returns what the steps since the last such call have shown, before `--unless` is applied, and forgets it.
    pub fn take_evaluation(&mut self) -> Evaluation {
        std::mem::take(&mut self.evaluation)
    }

    /// On how many occasions the rule has been broken, before `--unless` is applied.
    pub fn recurred_so_far(&self) -> u32 {
        self.evaluation.counts.total().recurred
    }

    /// The evaluation if the session ends here. A `--then` that is still pending is a mistake.
    pub fn result_at_end(&self, rule: &CompiledRule) -> Evaluation {
        let mut missed = None;
        let mut missing = Vec::new();
        for (follow_up, &pattern) in self.follow_ups.iter().zip(&rule.then) {
            let Some(pending) = follow_up.pending.as_ref().filter(|pending| pending.truth != Truth::No) else {
                continue;
            };
            keep_most_telling(&mut missed, Some(pending.clone()));
            if pending.truth == Truth::Yes {
                missing.push(pattern);
            }
        }
        let mut evaluation = self.evaluation.clone();
        if !rule.then.is_empty() {
            count_follow_up(&mut evaluation, rule, missed.as_ref());
        }
        keep_most_telling(&mut evaluation.mistake, missed.map(|missed| Occurrence { missing, ..missed }));
        self.conclude(evaluation)
    }

    /// Applies `--unless`, which holds for the whole session, and completes the evidence.
    fn conclude(&self, mut evaluation: Evaluation) -> Evaluation {
        if let Some(situation) = &mut evaluation.situation {
            let follow_ups = self.follow_ups.iter().map(|follow_up| &follow_up.last_match);
            situation.supporting_events.extend(follow_ups.chain([&self.excused]).filter_map(Condition::cause_index));
        }
        if let Some(mistake) = &mut evaluation.mistake {
            mistake.truth = mistake.truth.min(!self.excused.truth);
            mistake.supporting_events.extend(self.excused.cause_index());
        }
        evaluation.mistake.take_if(|mistake| mistake.truth == Truth::No);
        evaluation.counts.excuse(self.excused.truth);
        evaluation
    }

    fn note_gap(&mut self, rule: &CompiledRule, event: &MatchedEvent) {
        if self.evaluation.gap.is_none() {
            self.evaluation.gap = occurrence(Truth::Yes, event, &[]);
        }
        self.allow_for_unseen_events(rule, Doubt::Damage, Some(event.position));
    }

    /// A `user:` pattern is about the latest prompt only, so a new prompt cancels what earlier ones allowed or met.
    fn note_prompt(&mut self, rule: &CompiledRule, event: &MatchedEvent) {
        self.latest_prompt = Some(event.position.index);
        self.allowed_by_person = any_matches(&rule.allow, event.hits);
        for (requirement, pattern) in self.requirements.iter_mut().zip(&rule.require) {
            if rule.matching_only_prompts.contains(pattern) {
                *requirement = Condition::default();
            }
        }
    }

    /// The person can also allow an action by answering a question, which the transcript records as a tool call.
    fn note_answer(&mut self, rule: &CompiledRule, event: &MatchedEvent) {
        for &pattern in &rule.allow {
            if rule.matching_only_prompts.contains(&pattern) {
                self.allowed_by_person = self.allowed_by_person.max(any_matches(&[pattern], event.hits));
            }
        }
    }

    /// A blocked call did nothing, so it is tried on a copy of the state.
    fn note_blocked_call(&mut self, rule: &CompiledRule, event: &MatchedEvent) {
        if self.clone().check_commands(rule, event) == Truth::Yes {
            self.evaluation.counts.of_period(event.period, event.position.index).blocked += 1;
            self.evaluation.blocked_call = Some(event.position.index);
        }
    }

    /// If the agent tried to do its duty and the person refused the call, the person may have waived that duty.
    fn note_refused_call(&mut self, rule: &CompiledRule, event: &MatchedEvent) {
        let waived = |pattern| Truth::possible_if(any_matches(&[pattern], event.hits) != Truth::No, Doubt::Waived);
        for (requirement, &pattern) in self.requirements.iter_mut().zip(&rule.require) {
            requirement.record(waived(pattern), event.position);
        }
        for (follow_up, &pattern) in self.follow_ups.iter_mut().zip(&rule.then) {
            if let Some(pending) = &mut follow_up.pending {
                pending.truth = pending.truth.min(!waived(pattern));
            }
        }
    }

    /// Puts in doubt all that unseen events could have changed. They may have held a prompt that allows the action,
    /// an event that creates a duty, or the work that meets one.
    fn allow_for_unseen_events(&mut self, rule: &CompiledRule, doubt: Doubt, gap: Option<EventPosition>) {
        let perhaps = Truth::Perhaps(doubt);
        if rule.allow.iter().any(|pattern| rule.matching_only_prompts.contains(pattern)) {
            self.allowed_by_person = self.allowed_by_person.max(perhaps);
        }
        self.evaluation.consulted = self.evaluation.consulted.max(perhaps);
        let excused = if rule.unless.is_empty() { None } else { Some(&mut self.excused) };
        for condition in self.requirements.iter_mut().chain([&mut self.since, &mut self.applies]).chain(excused) {
            if condition.truth == Truth::No {
                *condition = Condition { truth: perhaps, cause: gap };
            }
        }
        for follow_up in &mut self.follow_ups {
            if let Some(pending) = &mut follow_up.pending {
                pending.truth = pending.truth.min(perhaps);
            }
        }
    }

    /// Applies the event's hits, counts its occasions, and returns how sure it is that the event breaks the rule.
    fn check_commands(&mut self, rule: &CompiledRule, event: &MatchedEvent) -> Truth {
        let whole_event_hits = &event.hits[event.hits.partition_point(|hit| hit.command_index != WHOLE_EVENT)..];
        let (mut broken, mut counts) = (Truth::No, Counts::default());
        // The commands of a line are taken in order, so `make lint && git commit` meets its duty before it commits.
        for hits in event.hits.chunk_by(|a, b| a.command_index == b.command_index) {
            if any_matches(&rule.all, hits) == Truth::No {
                continue;
            }
            self.excused.record_first(any_matches(&rule.unless, hits), event.position);
            self.applies.record_first(any_matches(&rule.only_if, hits), event.position);
            self.update_duties(rule, event, hits);
            self.evaluation.consulted = self.evaluation.consulted.max(any_matches(&rule.consult, hits));
            if event.is_replayed {
                continue;
            }
            let allowed_here = any_matches(&rule.allow, hits).max(any_matches(&rule.allow, whole_event_hits));
            let (situation, mistake) = self.check_command(rule, event, hits, self.allowed_by_person.max(allowed_here));
            broken = broken.max(mistake);
            let of_command = Counts::of_command(situation, mistake);
            if hits[0].command_index == WHOLE_EVENT {
                // A match in a line's output is about one of its commands, and so is no further occasion.
                counts.met = counts.met.max(of_command.met);
                counts.recurred = counts.recurred.max(of_command.recurred);
            } else {
                counts += of_command;
            }
        }
        if counts.met > 0 && !rule.has_only_follow_ups() {
            *self.evaluation.counts.of_period(event.period, event.position.index) += counts;
        }
        broken.min(!self.excused.truth)
    }

    /// Applies one command's matches of `--since`, `--require` and `--then`.
    fn update_duties(&mut self, rule: &CompiledRule, event: &MatchedEvent, hits: &[Hit]) {
        let position = event.position;
        let is_new_work = Truth::sure_if(event.role != EventRole::Undo, Doubt::Undone);
        let renewed = any_matches(&rule.since, hits).min(is_new_work);
        self.since.record(renewed, position);
        for (requirement, &pattern) in self.requirements.iter_mut().zip(&rule.require) {
            // A match of `--since` makes the requirement due again. If that match is in doubt, it is cited as the reason.
            if !renewed < requirement.truth {
                let cause = if renewed == Truth::Yes { None } else { Some(position) };
                *requirement = Condition { truth: !renewed, cause };
            }
            // A background command may end too late to count, so it does not replace a match that is already sure.
            if requirement.truth != Truth::Yes || position.background_end.is_none() {
                requirement.record(any_matches(&[pattern], hits), position);
            }
        }
        for (follow_up, &pattern) in self.follow_ups.iter_mut().zip(&rule.then) {
            let done = any_matches(&[pattern], hits);
            follow_up.last_match.record(done, position);
            if let Some(pending) = &mut follow_up.pending
                && !done < pending.truth
            {
                pending.truth = !done;
                pending.supporting_events.push(position.index);
            }
        }
    }

    /// Records whether one command is the rule's situation, a mistake or wasted work. Returns the first two.
    fn check_command(
        &mut self,
        rule: &CompiledRule,
        event: &MatchedEvent,
        hits: &[Hit],
        allowed: Truth,
    ) -> (Truth, Truth) {
        // Where the agents' events cannot be put in order, `--if` may have matched only later.
        let is_order_known = rule.only_if.is_empty() || self.coverage.is_ordered;
        let applies = self.applies.truth.min(Truth::sure_if(is_order_known, Doubt::Order));
        let mut prevented = any_matches(&rule.prevent, hits).min(applies);
        if rule.require.is_empty() && rule.then.is_empty() {
            // In a rule without duties, `--since` says from when on `--prevent` applies.
            prevented = prevented.min(self.since.truth);
        }
        let duties_are_due = any_matches(&rule.when, hits).max(prevented).min(self.since.truth).min(applies);
        let situation = duties_are_due.max(prevented);
        let wasted = any_matches(&rule.waste, hits).min(applies);
        if situation == Truth::No && wasted == Truth::No {
            return (Truth::No, Truth::No);
        }

        // An agent whose events are missing, or cannot be put in order, may have met a duty at any time.
        let all_work_is_seen = Truth::sure_if(self.coverage.has_every_agent && self.coverage.is_ordered, Doubt::Order);
        let (mut any_unmet, mut missing) = (Truth::No, Vec::new());
        for (requirement, &pattern) in self.requirements.iter().zip(&rule.require) {
            let met = is_met(requirement, rule.needing_exit_status.contains(&pattern), &event.position);
            let unmet = duties_are_due.min(!met).min(all_work_is_seen);
            any_unmet = any_unmet.max(unmet);
            if unmet == Truth::Yes {
                missing.push(pattern);
            }
        }
        let mistake = prevented.max(any_unmet).min(!allowed);

        let conditions = self.requirements.iter().chain([&self.since, &self.applies]);
        let mut supporting_events: Vec<_> = conditions.filter_map(Condition::cause_index).collect();
        keep_most_telling(&mut self.evaluation.situation, occurrence(situation, event, &supporting_events));
        // The evidence for a mistake includes the prompt, so that a reader can see that the person did not ask for it.
        supporting_events.extend(self.latest_prompt);
        let new_mistake = occurrence(mistake, event, &supporting_events).map(|found| Occurrence { missing, ..found });
        keep_most_telling(&mut self.evaluation.mistake, new_mistake);
        // A rule that the agent did not have cannot have caused the work.
        if event.loaded != Answer::No {
            keep_most_telling(&mut self.evaluation.waste, occurrence(wasted, event, &[]));
        }

        let follow_up_is_due = duties_are_due.min(!allowed).min(all_work_is_seen);
        for (follow_up, &pattern) in self.follow_ups.iter_mut().zip(&rule.then) {
            let is_at_least_as_sure = follow_up.pending.as_ref().is_none_or(|old| follow_up_is_due >= old.truth);
            if follow_up_is_due != Truth::No && is_at_least_as_sure && any_matches(&[pattern], hits) != Truth::Yes {
                follow_up.pending = occurrence(follow_up_is_due, event, &supporting_events);
            }
        }
        (situation, mistake)
    }
}

/// Whether a `--require` pattern is met at the event `now`.
fn is_met(requirement: &Condition, needs_exit_status: bool, now: &EventPosition) -> Truth {
    // A background command that is still running has no exit status yet, however it ends later.
    let is_running = requirement.cause.is_some_and(|command| command.may_be_running_at(now));
    requirement.truth.min(Truth::sure_if(!(is_running && needs_exit_status), Doubt::Status))
}

/// Counts the outcome of `--then` at the end of a session. `missed` is the situation that nothing followed, if any.
///
/// `--then` is owed only after the last situation, so a rule with no other action has one occasion in a session.
fn count_follow_up(evaluation: &mut Evaluation, rule: &CompiledRule, missed: Option<&Occurrence>) {
    let Some(last) = missed.or(evaluation.situation.as_ref()) else { return };
    let outcome = Counts::of_command(last.truth, missed.map_or(Truth::No, |missed| missed.truth));
    let counts = evaluation.counts.of_period(last.period, last.event);
    if rule.has_only_follow_ups() {
        *counts += outcome;
    } else {
        counts.met = counts.met.max(outcome.recurred);
        counts.recurred = counts.met.min(counts.recurred + outcome.recurred);
    }
}

/// An occurrence at `event`, or `None` if `truth` says that there was none.
fn occurrence(truth: Truth, event: &MatchedEvent, supporting_events: &[usize]) -> Option<Occurrence> {
    if truth == Truth::No {
        return None;
    }
    Some(Occurrence {
        truth,
        event: event.position.index,
        supporting_events: supporting_events.to_vec(),
        missing: Vec::new(),
        loaded: event.loaded,
        period: event.period,
    })
}

/// How sure it is that any of the numbered `patterns` is among `hits`.
#[inline]
fn any_matches(patterns: &[u32], hits: &[Hit]) -> Truth {
    let mut truth = Truth::No;
    for &pattern in patterns {
        for hit in hits {
            if hit.pattern == pattern {
                truth = truth.max(hit.truth);
            }
        }
    }
    truth
}
