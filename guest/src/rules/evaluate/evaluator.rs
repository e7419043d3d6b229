//! The state machine that follows one rule through one session.

use super::evaluation::{Evaluation, Occurrence, keep_most_telling};
use super::event::{EventPosition, EventRole, MatchedEvent};
use super::rule_set::CompiledRule;
use crate::base::wit::judging::Answer;
use crate::rules::pattern::{Doubt, Hit, Truth, WHOLE_EVENT};

/// How much of the session the evaluator will be shown. Whatever it is not shown may have met a duty.
#[derive(Clone, Copy)]
pub struct SessionCoverage {
    /// The events start at the beginning of the main agent's conversation.
    pub has_beginning: bool,
    /// The events of every agent are included, in an order that is known to be right.
    pub has_every_agent_in_order: bool,
}

/// The state of one rule in one session.
#[derive(Clone)]
pub struct Evaluator<'r> {
    rule: &'r CompiledRule<'r>,
    coverage: SessionCoverage,
    evaluation: Evaluation,
    /// The index of the person's latest prompt.
    latest_prompt: Option<usize>,
    /// Whether the latest prompt, or an answer of the person since then, matches `--allow`.
    allowed_by_person: Truth,
    /// Whether `--since` has matched. For a rule without `--since`, this is true from the start.
    since: Condition,
    /// For each `--require` pattern, whether it has matched after the last match of `--since`.
    requirements: Vec<Condition>,
    /// The state of each `--then` pattern.
    follow_ups: Vec<FollowUp>,
}

/// How sure it is that a condition holds now, and the event that last changed that.
#[derive(Clone, Copy, Default)]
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

    fn cause_index(&self) -> Option<usize> {
        self.cause.map(|position| position.index)
    }
}

/// The state of one `--then` pattern.
#[derive(Clone, Default)]
struct FollowUp {
    /// The situation that the pattern has yet to follow. It becomes a mistake if the session ends first.
    pending: Option<Occurrence>,
    /// The pattern's last match, which is cited as evidence.
    last_match: Condition,
}

impl<'r> Evaluator<'r> {
    pub fn new(rule: &'r CompiledRule<'r>, coverage: SessionCoverage) -> Self {
        let mut evaluator = Self {
            rule,
            coverage,
            evaluation: Evaluation::default(),
            latest_prompt: None,
            allowed_by_person: Truth::No,
            since: Condition { truth: rule.since.is_empty().into(), cause: None },
            requirements: vec![Condition::default(); rule.require.len()],
            follow_ups: vec![FollowUp::default(); rule.then.len()],
        };
        if !coverage.has_beginning {
            evaluator.allow_for_unseen_events(Doubt::Earlier, None);
        }
        evaluator
    }

    /// Takes the session's next event, and returns how sure it is that this event breaks the rule.
    ///
    /// The caller may skip an action that matches none of the rule's patterns.
    pub fn step(&mut self, event: &MatchedEvent) -> Truth {
        match event.role {
            EventRole::Gap => self.note_gap(event),
            EventRole::Prompt => self.note_prompt(event),
            EventRole::Action => self.note_answer(event),
        }
        let rule = self.rule;
        let whole_event_hits = &event.hits[event.hits.partition_point(|hit| hit.command_index != WHOLE_EVENT)..];
        let mut broken = Truth::No;
        // The commands of a line are taken in order, so `make lint && git commit` meets its duty before it commits.
        for hits in event.hits.chunk_by(|a, b| a.command_index == b.command_index) {
            if any_matches(&rule.all, hits) == Truth::No {
                continue;
            }
            self.update_duties(event.position, hits);
            self.evaluation.consulted = self.evaluation.consulted.max(any_matches(&rule.consult, hits));
            if !event.is_replayed {
                let allowed_here = any_matches(&rule.allow, hits).max(any_matches(&rule.allow, whole_event_hits));
                broken = broken.max(self.check_command(event, hits, self.allowed_by_person.max(allowed_here)));
            }
        }
        broken
    }

    /// The evaluation of a session that may go on. A `--then` that is still pending is not yet a mistake.
    pub fn result_so_far(&self) -> Evaluation {
        let mut evaluation = self.evaluation.clone();
        if let Some(situation) = &mut evaluation.situation {
            for follow_up in &self.follow_ups {
                situation.supporting_events.extend(follow_up.last_match.cause_index());
            }
        }
        evaluation
    }

    /// The evaluation if the session ends here. A `--then` that is still pending is a mistake.
    pub fn result_at_end(&self) -> Evaluation {
        let mut evaluation = self.result_so_far();
        for follow_up in &self.follow_ups {
            if let Some(pending) = &follow_up.pending
                && pending.truth != Truth::No
            {
                keep_most_telling(&mut evaluation.mistake, Some(pending.clone()));
            }
        }
        evaluation
    }

    fn note_gap(&mut self, event: &MatchedEvent) {
        if self.evaluation.gap.is_none() {
            self.evaluation.gap = occurrence(Truth::Yes, event, &[]);
        }
        self.allow_for_unseen_events(Doubt::Damage, Some(event.position));
    }

    /// A `user:` pattern is about the latest prompt only, so a new prompt cancels what earlier ones allowed or met.
    fn note_prompt(&mut self, event: &MatchedEvent) {
        self.latest_prompt = Some(event.position.index);
        self.allowed_by_person = any_matches(&self.rule.allow, event.hits);
        for (requirement, pattern) in self.requirements.iter_mut().zip(&self.rule.require) {
            if self.rule.matching_only_prompts.contains(pattern) {
                *requirement = Condition::default();
            }
        }
    }

    /// The person can also allow an action by answering a question, which the transcript records as a tool call.
    fn note_answer(&mut self, event: &MatchedEvent) {
        for &pattern in &self.rule.allow {
            if self.rule.matching_only_prompts.contains(&pattern) {
                self.allowed_by_person = self.allowed_by_person.max(any_matches(&[pattern], event.hits));
            }
        }
    }

    /// Puts in doubt all that unseen events could have changed. They may have held a prompt that allows the action,
    /// an event that creates a duty, or the work that meets one.
    fn allow_for_unseen_events(&mut self, doubt: Doubt, gap: Option<EventPosition>) {
        let perhaps = Truth::Perhaps(doubt);
        if self.rule.allow.iter().any(|pattern| self.rule.matching_only_prompts.contains(pattern)) {
            self.allowed_by_person = self.allowed_by_person.max(perhaps);
        }
        self.evaluation.consulted = self.evaluation.consulted.max(perhaps);
        for condition in self.requirements.iter_mut().chain([&mut self.since]) {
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

    /// Applies one command's matches of `--since`, `--require` and `--then`.
    fn update_duties(&mut self, position: EventPosition, hits: &[Hit]) {
        let renewed = any_matches(&self.rule.since, hits);
        self.since.record(renewed, position);
        for (requirement, &pattern) in self.requirements.iter_mut().zip(&self.rule.require) {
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
        for (follow_up, &pattern) in self.follow_ups.iter_mut().zip(&self.rule.then) {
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

    /// Records whether one command is the rule's situation, a mistake or wasted work. Returns whether it is a mistake.
    fn check_command(&mut self, event: &MatchedEvent, hits: &[Hit], allowed: Truth) -> Truth {
        let rule = self.rule;
        let mut prevented = any_matches(&rule.prevent, hits);
        if rule.require.is_empty() && rule.then.is_empty() {
            // In a rule without duties, `--since` says from when on `--prevent` applies.
            prevented = prevented.min(self.since.truth);
        }
        let duties_are_due = any_matches(&rule.when, hits).max(prevented).min(self.since.truth);
        let situation = duties_are_due.max(prevented);
        let wasted = any_matches(&rule.waste, hits);
        if situation == Truth::No && wasted == Truth::No {
            return Truth::No;
        }

        // An agent whose events are missing, or cannot be put in order, may have met a duty at any time.
        let all_work_is_seen = Truth::sure_if(self.coverage.has_every_agent_in_order, Doubt::Order);
        let unmet = self.any_requirement_unmet(&event.position).min(all_work_is_seen);
        let mistake = prevented.max(duties_are_due.min(unmet)).min(!allowed);

        let mut supporting_events: Vec<_> =
            self.requirements.iter().chain([&self.since]).filter_map(Condition::cause_index).collect();
        keep_most_telling(&mut self.evaluation.situation, occurrence(situation, event, &supporting_events));
        // The evidence for a mistake includes the prompt, so that a reader can see that the person did not ask for it.
        supporting_events.extend(self.latest_prompt);
        keep_most_telling(&mut self.evaluation.mistake, occurrence(mistake, event, &supporting_events));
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
        mistake
    }

    fn any_requirement_unmet(&self, now: &EventPosition) -> Truth {
        let mut unmet = Truth::No;
        for (requirement, pattern) in self.requirements.iter().zip(&self.rule.require) {
            // A background command that is still running has no exit status yet, however it ends later.
            let is_running = requirement.cause.is_some_and(|command| command.may_be_running_at(now));
            let status_is_late = is_running && self.rule.needing_exit_status.contains(pattern);
            let met = requirement.truth.min(Truth::sure_if(!status_is_late, Doubt::Status));
            unmet = unmet.max(!met);
        }
        unmet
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
