//! Decides the verdict for one rule in one session.

use super::advice::{self, Loaded};
use super::period::period;
use super::request::Judgment;
use super::session::Session;
use super::stored_verdict::StoredCounts;
use crate::base::wit::judging::{Answer, Evidence, Verdict};
use crate::rules::evaluate::{CompiledRule, Evaluation, Occurrence};
use crate::rules::pattern::{Doubt, Truth};

/// A judgment, with the other facts that the verdict history needs.
pub struct Decision {
    pub judgment: Judgment,
    /// The key that the deciding event shares with its copies in forks.
    pub fork_key: Option<u64>,
    /// True when the rule has `--prevent` but no `--when`, and this session surely did not break it. Such a session
    /// gets no stored verdict, but counts in the N of "broken in k of N sessions".
    pub is_clean: bool,
    /// Whether the rule was loaded according to the project's history, where the transcript does not say.
    pub is_probably_loaded: bool,
    /// The last call that would have broken the rule, and was blocked.
    pub blocked_call: Option<Evidence>,
    /// The occasions and blocked calls of each period that has any.
    pub counts: Vec<StoredCounts>,
}

/// A verdict and what it rests on.
struct Conclusion {
    verdict: Verdict,
    occurrence: Option<Occurrence>,
    /// Set only for `unknown`: a sentence that says what is missing, and is the same for every session with that cause.
    why_unknown: Option<String>,
    /// What to do about an `unknown` verdict, where `why_unknown` does not say it all.
    help: Option<String>,
}

impl Conclusion {
    fn sure(verdict: Verdict, occurrence: Option<Occurrence>) -> Self {
        Self { verdict, occurrence, why_unknown: None, help: None }
    }

    fn unknown(occurrence: Option<Occurrence>, why: impl Into<String>) -> Self {
        Self { verdict: Verdict::Unknown, occurrence, why_unknown: Some(why.into()), help: None }
    }

    fn help(self, help: String) -> Self {
        Self { help: Some(help), ..self }
    }
}

pub fn decide(rule: &CompiledRule, session: &Session) -> Decision {
    let evaluation = session.evaluate(rule);
    let consulted = match evaluation.consulted {
        Truth::Yes => Answer::Yes,
        Truth::No if !rule.consult.is_empty() => Answer::No,
        _ => Answer::Unknown,
    };
    let is_fully_read = evaluation.gap.is_none() && session.has_every_transcript();
    let is_clean = rule.when.is_empty() && !rule.prevent.is_empty() && evaluation.mistake.is_none() && is_fully_read;
    let blocked_call = evaluation.blocked_call.map(|index| session.events[index].evidence());
    let total = evaluation.counts.total();
    let parts = evaluation.counts.0.iter();
    let counts =
        parts.map(|part| StoredCounts { at: session.moment(part.first_event, rule), counts: part.counts }).collect();
    let Conclusion { verdict, occurrence, why_unknown, help } = conclude(rule, session, evaluation);

    let is_probably_loaded = occurrence.as_ref().is_some_and(|occurrence| {
        let deciding = &session.events[occurrence.event];
        deciding.transcript.is_probably_loaded(deciding.digested.loaded_state, rule.index)
    });
    let (loaded, time, fork_key, evidence) = match occurrence {
        Some(occurrence) => {
            let deciding = &session.events[occurrence.event];
            (occurrence.loaded, deciding.time(), deciding.fork_key(), evidence(rule, session, occurrence))
        }
        None => {
            let main = session.transcripts[0];
            (main.loaded(main.last_loaded_state, rule.index), session.last_active, None, Vec::new())
        }
    };
    let period = period(rule.recorded, session.began, time, loaded);
    let judgment = Judgment {
        session: session.id.to_owned(),
        client: session.transcripts[0].client.clone(),
        rule: rule.recorded.id.clone(),
        verdict,
        loaded,
        consulted,
        period,
        time,
        occasions: total.into(),
        blocked: total.blocked,
        evidence,
        next: help
            .or_else(|| why_unknown.clone())
            .or_else(|| advice::next_step(rule.recorded, verdict, Loaded::new(loaded, is_probably_loaded), period)),
        why_unknown,
        given: None,
    };
    Decision { judgment, fork_key, is_clean, is_probably_loaded, blocked_call, counts }
}

/// The table of verdicts. The first case that applies wins, so a sure mistake outranks every doubt, and every doubt
/// outranks `effective`.
fn conclude(rule: &CompiledRule, session: &Session, evaluation: Evaluation) -> Conclusion {
    let Evaluation { situation, mistake, mut waste, gap, .. } = evaluation;
    // Work is blamed on the rule only if its situation arose or, for a rule without `--when`, if it was loaded.
    if let Some(waste) = &mut waste {
        let applies = if rule.when.is_empty() { (waste.loaded == Answer::Yes).into() } else { truth_of(&situation) };
        waste.truth = waste.truth.min(applies);
        waste.supporting_events.extend(situation.as_ref().map(|situation| situation.event));
    }
    if truth_of(&mistake) == Truth::Yes {
        return Conclusion::sure(Verdict::Recurring, mistake);
    }
    if truth_of(&waste) == Truth::Yes {
        return Conclusion::sure(Verdict::AddedWork, waste);
    }
    if let Some(problem) = &rule.pattern_problem {
        return Conclusion::unknown(mistake.or(situation), advice::as_sentence(problem));
    }
    if let Some(problem) = rule.recorded.missing_patterns()
        && (rule.when.is_empty() || situation.is_some())
    {
        return Conclusion::unknown(mistake.or(situation), advice::as_sentence(&problem));
    }
    if gap.is_some() {
        return Conclusion::unknown(gap, advice::explain_doubt(Doubt::Damage));
    }
    if !session.has_main_transcript() && situation.is_some() {
        return Conclusion::unknown(situation, "Only a subagent's transcript was read. Judge it with its parent's.");
    }
    if let Some(agent) = session.unread_subagent
        && situation.is_some()
    {
        let help = format!("The transcript of the subagent {agent} was not read. Judge the two together.");
        return Conclusion::unknown(situation, "The transcript of a subagent was not read.").help(help);
    }
    for occurrence in [&mistake, &waste, &situation] {
        if let Truth::Perhaps(doubt) = truth_of(occurrence) {
            let (reason, id) = (advice::explain_doubt(doubt), &rule.recorded.id);
            let help = format!("{reason} If you can tell, say so with `takeback verdict {id}`.");
            return Conclusion::unknown(occurrence.clone(), reason).help(help);
        }
    }
    if situation.is_none() {
        return Conclusion::sure(Verdict::NotEncountered, None);
    }
    if session.is_live && !rule.then.is_empty() {
        return Conclusion::unknown(situation, "The session may still be going, so --then is open. Judge again later.");
    }
    Conclusion::sure(Verdict::Effective, situation)
}

fn truth_of(occurrence: &Option<Occurrence>) -> Truth {
    occurrence.as_ref().map_or(Truth::No, |occurrence| occurrence.truth)
}

/// The occurrence's events in order, each with the lines of its text or its output that the rule's patterns matched.
fn evidence(rule: &CompiledRule, session: &Session, occurrence: Occurrence) -> Vec<Evidence> {
    let missing = describe_missing(rule, &occurrence);
    let mut indices = occurrence.supporting_events;
    indices.push(occurrence.event);
    indices.sort_unstable();
    indices.dedup();
    let mut evidence = Vec::new();
    for index in indices {
        let event = &session.events[index];
        let (mut line, mut outputs) = (event.evidence(), Vec::new());
        for quote in event.digested.quotes.iter().filter(|quote| rule.all.contains(&quote.pattern)) {
            match quote.result_line {
                Some(result_line) => outputs.push(event.transcript.evidence(result_line, &quote.text)),
                None if line.text.contains(&quote.text) => {}
                None => line.text += &format!(" [matched: {}]", quote.text),
            }
        }
        if index == occurrence.event {
            line.text += &missing;
        }
        evidence.push(line);
        evidence.extend(outputs);
    }
    evidence
}

/// Names the duties that were not met, as in ` [missing before it: run:make lint]`. Empty if there are none.
fn describe_missing(rule: &CompiledRule, occurrence: &Occurrence) -> String {
    let Some(first) = occurrence.missing.first() else { return String::new() };
    let side = if rule.require.contains(first) { "before" } else { "after" };
    let sources: Vec<_> = occurrence.missing.iter().filter_map(|&pattern| rule.source(pattern)).collect();
    format!(" [missing {side} it: {}]", sources.join(", "))
}
