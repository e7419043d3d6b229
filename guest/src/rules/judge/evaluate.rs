//! Follows one change through one session: where its situation arose, and where its action happened.

use super::digest::Kind;
use super::rules::{Rule, matched, sketch};
use super::session::{self, Seen, Session};
use crate::base::wit::judging::{Answer, Period};
use crate::rules::pattern::{Doubt, Hit, Truth, WHOLE_EVENT};

/// The best instance of something in a session.
#[derive(Clone)]
pub struct Sighting {
    pub truth: Truth,
    /// The deciding moment, as an index into the session's.
    pub at: usize,
    /// The moments that explain it.
    pub support: Vec<usize>,
    pub loaded: Answer,
    pub period: Period,
}

impl Sighting {
    /// A sure instance is preferred, then one that speaks for or against the change.
    fn rank(&self) -> impl Ord + use<> {
        (
            self.truth == Truth::Yes,
            self.period == Period::After,
            self.period == Period::Apart,
            self.loaded == Answer::Yes,
        )
    }
}

/// How surely something holds so far, and the moment that made it so.
#[derive(Clone, Copy, Default)]
struct State {
    truth: Truth,
    at: Option<usize>,
}

impl State {
    fn raise(&mut self, truth: Truth, at: usize) {
        if truth != Truth::No && truth >= self.truth {
            *self = Self { truth, at: Some(at) };
        }
    }
}

#[derive(Default)]
pub struct Course {
    pub situation: Option<Sighting>,
    pub mistake: Option<Sighting>,
    pub waste: Option<Sighting>,
    pub consulted: Truth,
    /// The first part of the session that could not be read.
    pub gap: Option<Sighting>,
}

struct Follower<'a> {
    rule: &'a Rule<'a>,
    session: &'a Session<'a>,
    course: Course,
    prompt: Option<usize>,
    /// The latest prompt allows the action.
    asked: Truth,
    /// `--since` has matched.
    owed: State,
    /// For each `--require`, whether it has matched since then.
    met: Vec<State>,
    /// For each `--then`, the situation that still waits for it.
    waiting: Vec<Option<Sighting>>,
    /// For each `--then`, its last match.
    answered: Vec<State>,
}

pub fn follow(rule: &Rule, session: &Session) -> Course {
    let mut follower = Follower {
        rule,
        session,
        course: Course::default(),
        prompt: None,
        asked: Truth::No,
        owed: State { truth: rule.since.is_empty().into(), at: None },
        met: vec![State::default(); rule.require.len()],
        waiting: vec![None; rule.then.len()],
        answered: vec![State::default(); rule.then.len()],
    };
    if !session.has_beginning() {
        follower.suppose_anything(Doubt::Earlier, None);
    }
    // A rule with no patterns is still told of gaps.
    let wanted = if rule.all.is_empty() { u64::MAX } else { sketch(rule.all.iter().copied()) };
    let mut followed = 0;
    for (index, seen) in session.moments.iter().enumerate().filter(|(_, seen)| seen.sketch & wanted != 0) {
        // Of the prompts that match nothing, only the latest has an effect.
        if let Some(prompt) = seen.prompt.filter(|prompt| (followed..index).contains(prompt)) {
            follower.moment(prompt, &session.moments[prompt]);
        }
        follower.moment(index, seen);
        followed = index + 1;
    }
    follower.finish()
}

impl Follower<'_> {
    fn moment(&mut self, at: usize, seen: &Seen) {
        let (rule, hits) = (self.rule, &*seen.moment.hits);
        match seen.moment.kind {
            Kind::Gap => {
                self.course.gap = self.course.gap.take().or(self.sighting(Truth::Yes, at, []));
                self.suppose_anything(Doubt::Damage, Some(at));
            }
            Kind::Prompt => {
                self.prompt = Some(at);
                self.asked = matched(&rule.allow, hits);
                let lapsed =
                    self.met.iter_mut().zip(&rule.require).filter(|(_, pattern)| rule.about_prompts.contains(pattern));
                lapsed.for_each(|(met, _)| *met = State::default());
            }
            Kind::Act => {
                let answered = rule.allow.iter().filter(|pattern| rule.about_prompts.contains(pattern));
                self.asked = self.asked.max(Truth::any(answered.map(|&pattern| matched(&[pattern], hits))));
            }
        }
        let whole = &hits[hits.partition_point(|hit| hit.step != WHOLE_EVENT)..];
        for step in hits.chunk_by(|a, b| a.step == b.step).filter(|step| matched(&rule.all, step) != Truth::No) {
            let allowed = self.asked.max(matched(&rule.allow, step)).max(matched(&rule.allow, whole));
            self.keep_duties(at, step);
            self.course.consulted = self.course.consulted.max(matched(&rule.consult, step));
            if !seen.is_replayed {
                self.step(at, step, allowed);
            }
        }
    }

    /// What was not read may have been the prompt that allows the action, what created a duty, or the work that was due.
    fn suppose_anything(&mut self, doubt: Doubt, at: Option<usize>) {
        let doubt = Truth::Perhaps(doubt);
        if self.rule.allow.iter().any(|pattern| self.rule.about_prompts.contains(pattern)) {
            self.asked = self.asked.max(doubt);
        }
        self.course.consulted = self.course.consulted.max(doubt);
        let unseen = self.met.iter_mut().chain([&mut self.owed]).filter(|state| state.truth == Truth::No);
        unseen.for_each(|state| *state = State { truth: doubt, at });
        self.waiting.iter_mut().flatten().for_each(|waiting| waiting.truth = waiting.truth.min(doubt));
    }

    fn keep_duties(&mut self, at: usize, hits: &[Hit]) {
        let renewed = matched(&self.rule.since, hits);
        self.owed.raise(renewed, at);
        for (met, &pattern) in self.met.iter_mut().zip(&self.rule.require) {
            if !renewed < met.truth {
                *met = State { truth: !renewed, at: (renewed != Truth::Yes).then_some(at) };
            }
            if met.truth != Truth::Yes || self.session.moments[at].moment.ended.is_none() {
                met.raise(matched(&[pattern], hits), at);
            }
        }
        for ((waiting, answered), &pattern) in self.waiting.iter_mut().zip(&mut self.answered).zip(&self.rule.then) {
            let done = matched(&[pattern], hits);
            answered.raise(done, at);
            if let Some(waiting) = waiting.as_mut().filter(|waiting| !done < waiting.truth) {
                waiting.truth = !done;
                waiting.support.push(at);
            }
        }
    }

    fn step(&mut self, at: usize, hits: &[Hit], allowed: Truth) {
        let rule = self.rule;
        // With no duty for `--since` to create, it says when the action is one.
        let gate = if rule.require.is_empty() && rule.then.is_empty() { self.owed.truth } else { Truth::Yes };
        let prevented = matched(&rule.prevent, hits).min(gate);
        let reached = matched(&rule.when, hits).max(prevented).min(self.owed.truth);
        let wasted = matched(&rule.waste, hits);
        if prevented.max(reached).max(wasted) == Truth::No {
            return;
        }
        // A duty may have been done at any time by an agent whose work is missing, or cannot be placed.
        let in_order = Truth::sure_if(self.session.is_ordered && self.session.has_every_file(), Doubt::Order);
        let duties = self.met.iter().zip(&rule.require);
        let unmet = Truth::any(duties.map(|(met, pattern)| !self.met_by(at, *met, pattern))).min(in_order);
        let duty: Vec<_> = self.met.iter().chain([&self.owed]).filter_map(|state| state.at).collect();
        let with_prompt = || duty.iter().copied().chain(self.prompt);

        let mistake = self.sighting(prevented.max(reached.min(unmet)).min(!allowed), at, with_prompt());
        let is_awaited = !rule.then.is_empty();
        let waits = self.sighting(reached.min(!allowed).min(in_order).min(is_awaited.into()), at, with_prompt());
        let situation = self.sighting(reached.max(prevented), at, duty.iter().copied());
        let mut waste = self.sighting(wasted, at, []);
        waste.take_if(|waste| waste.loaded == Answer::No);

        prefer(&mut self.course.mistake, mistake);
        prefer(&mut self.course.situation, situation);
        prefer(&mut self.course.waste, waste);
        for (waiting, &pattern) in self.waiting.iter_mut().zip(&rule.then) {
            let is_stronger = |new: &&Sighting| waiting.as_ref().is_none_or(|old| new.truth >= old.truth);
            if let Some(waits) = waits.as_ref().filter(is_stronger).filter(|_| matched(&[pattern], hits) != Truth::Yes)
            {
                *waiting = Some(waits.clone());
            }
        }
    }

    /// A command in the background may not have ended by the moment `at`, however it ended later.
    fn met_by(&self, at: usize, met: State, pattern: &u32) -> Truth {
        let moments = &self.session.moments;
        let is_running = met.at.is_some_and(|began| moments[began].outlasts(&moments[at]));
        let is_late = is_running && self.rule.about_endings.contains(pattern);
        met.truth.min(Truth::sure_if(!is_late, Doubt::Status))
    }

    fn sighting(&self, truth: Truth, at: usize, support: impl IntoIterator<Item = usize>) -> Option<Sighting> {
        let seen = (truth != Truth::No).then(|| self.session.moments[at])?;
        let loaded = seen.file.loaded(seen.moment.context, self.rule.index);
        let period = session::period(self.rule.change, self.session.began, seen.time(), loaded);
        Some(Sighting { truth, at, support: support.into_iter().collect(), loaded, period })
    }

    fn finish(mut self) -> Course {
        if !self.session.is_live {
            for waiting in self.waiting {
                prefer(&mut self.course.mistake, waiting.filter(|waiting| waiting.truth != Truth::No));
            }
        }
        if let Some(situation) = &mut self.course.situation {
            situation.support.extend(self.answered.iter().filter_map(|answered| answered.at));
        }
        self.course
    }
}

/// Of two that rank alike the earlier stays, so that a session's evidence does not move as it grows.
fn prefer(best: &mut Option<Sighting>, candidate: Option<Sighting>) {
    if candidate.as_ref().map(Sighting::rank) > best.as_ref().map(Sighting::rank) {
        *best = candidate;
    }
}
