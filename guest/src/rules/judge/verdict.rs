//! The table of verdicts, and what to do after each.

use super::evaluate;
use super::evaluate::{Course, Sighting};
use super::rules::Rule;
use super::session::{self, Session};
use crate::base::problem::Problem;
use crate::base::wit::judging::{Answer, Evidence, Judgment, Period, Verdict};
use crate::rules::pattern::{Doubt, Truth};
use crate::rules::registry::Change;

pub struct Decision {
    pub judgment: Judgment,
    /// What a fork's copy of the deciding event shares with it.
    pub key: Option<u64>,
    /// The change names no situation, and this session surely did not make the mistake.
    pub is_clean: bool,
}

/// A row of the table: the verdict, what it rests on, and for `unknown` what is missing.
type Row = (Verdict, Option<Sighting>, Option<String>);

pub fn decide(rule: &Rule, session: &Session) -> Decision {
    let course = evaluate::follow(rule, session);
    let consulted = match course.consulted {
        Truth::Yes => Answer::Yes,
        Truth::No if !rule.consult.is_empty() => Answer::No,
        _ => Answer::Unknown,
    };
    let is_whole = course.gap.is_none() && session.has_every_file();
    let is_clean = rule.when.is_empty() && !rule.prevent.is_empty() && course.mistake.is_none() && is_whole;
    let (verdict, sighting, missing) = first_row(rule, session, course);

    let deciding = sighting.as_ref().map(|sighting| session.moments[sighting.at]);
    let main = session.files[0];
    let loaded = sighting.as_ref().map_or(main.loaded(main.last_context, rule.index), |sighting| sighting.loaded);
    let time = deciding.map_or(session.last_active, |seen| seen.time());
    let period = session::period(rule.change, session.began, time, loaded);
    let judgment = Judgment {
        session: session.id.to_owned(),
        change: rule.change.id.clone(),
        verdict,
        loaded,
        consulted,
        period,
        time,
        evidence: sighting.map(|sighting| evidence(rule, session, sighting)).unwrap_or_default(),
        next: missing.or_else(|| next_step(rule.change, verdict, loaded, period)),
        given: None,
    };
    Decision { judgment, key: deciding.and_then(|seen| seen.key()), is_clean }
}

fn first_row(rule: &Rule, session: &Session, course: Course) -> Row {
    let Course { situation, mistake, mut waste, gap, .. } = course;
    let truth = |sighting: &Option<Sighting>| sighting.as_ref().map_or(Truth::No, |sighting| sighting.truth);
    let unknown = |sighting, missing: String| (Verdict::Unknown, sighting, Some(missing));
    if let Some(waste) = &mut waste {
        let applies = if rule.when.is_empty() { (waste.loaded == Answer::Yes).into() } else { truth(&situation) };
        waste.truth = waste.truth.min(applies);
        waste.support.extend(situation.as_ref().map(|situation| situation.at));
    }
    if truth(&mistake) == Truth::Yes {
        return (Verdict::Recurring, mistake, None);
    }
    if truth(&waste) == Truth::Yes {
        return (Verdict::AddedWork, waste, None);
    }
    if let Some(lack) =
        rule.fault.clone().or(rule.change.lack().filter(|_| rule.when.is_empty() || situation.is_some()))
    {
        return unknown(mistake.or(situation), sentence(&lack));
    }
    if gap.is_some() {
        return unknown(gap, missing(Doubt::Damage).to_owned());
    }
    if !session.has_main_file() && situation.is_some() {
        return unknown(situation, "Only a subagent's transcript was read. Judge it with its parent's.".to_owned());
    }
    if let Some(agent) = session.unread.filter(|_| situation.is_some()) {
        return unknown(
            situation,
            format!("The transcript of the subagent {agent} was not read. Judge the two together."),
        );
    }
    for sighting in [&mistake, &waste, &situation] {
        if let Truth::Perhaps(doubt) = truth(sighting) {
            let settle = format!("If you can tell, say so with `takeback verdict {}`.", rule.change.id);
            return unknown(sighting.clone(), format!("{} {settle}", missing(doubt)));
        }
    }
    match situation {
        None => (Verdict::NotEncountered, None, None),
        Some(_) if session.is_live && !rule.then.is_empty() => {
            unknown(situation, "The session may still be going, so --then is open. Judge again later.".to_owned())
        }
        Some(_) => (Verdict::Effective, situation, None),
    }
}

fn evidence(rule: &Rule, session: &Session, sighting: Sighting) -> Vec<Evidence> {
    let mut indices = sighting.support;
    indices.push(sighting.at);
    indices.sort_unstable();
    indices.dedup();
    let mut evidence = Vec::new();
    for seen in indices.into_iter().map(|index| session.moments[index]) {
        let quotes = seen.moment.quotes.iter().filter(|(pattern, ..)| rule.all.contains(pattern));
        evidence.push(seen.evidence());
        evidence.extend(quotes.map(|(_, line, text)| seen.file.evidence(*line, text)));
    }
    evidence
}

fn missing(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::Damage => "A part of the transcript cannot be read. If it is still being written, judge again later.",
        Doubt::Unparsed => "A command could not be parsed.",
        Doubt::Unresolved => "A command's text does not show its program, an argument or a file.",
        Doubt::Unrecorded => "The transcript does not show what a call returned or wrote.",
        Doubt::Order => "The transcripts have no times by which to order the agents' work.",
        Doubt::Answered => "The person may have asked for it in answer to a question.",
        Doubt::Status => {
            "A command's exit status is missing, came too late, or is masked by a pipe or a later command."
        }
        Doubt::Folder => "A command may have run outside the project.",
        Doubt::Branch => "A call may not have run, or not to its end.",
        Doubt::Earlier => "The transcript continues a history that it does not hold, as a fork's may.",
    }
}

/// A problem and its help, as prose.
pub fn sentence(problem: &Problem) -> String {
    let mut text = format!("{}: {}.", problem.message, problem.help.as_deref().unwrap_or_default());
    if let Some(first) = text.get_mut(..1).filter(|_| problem.code != "bad-pattern") {
        first.make_ascii_uppercase();
    }
    text
}

/// What a verdict asks of the change's author. It is never to take the change away, nor to add a rule beside it.
pub fn next_step(change: &Change, verdict: Verdict, loaded: Answer, period: Period) -> Option<String> {
    let step = match (verdict, loaded) {
        (Verdict::Recurring, Answer::Yes) => {
            "The agent had the change loaded: reword it, or make it a check.".to_owned()
        }
        (Verdict::Recurring, Answer::No) => {
            "The change was not loaded: move it to where this agent loads it.".to_owned()
        }
        (Verdict::Recurring, Answer::Unknown) if change.text.is_none() => format!(
            "To find out whether the change was loaded, record its wording with `takeback note --amend {} --text`.",
            change.id
        ),
        (Verdict::Recurring, Answer::Unknown) => {
            "To find out whether the change was loaded, start this client in the project and ask it to quote the rule."
                .to_owned()
        }
        (Verdict::AddedWork, _) => "Audit the instruction: narrow it to the situation that needs this work.".to_owned(),
        _ => return None,
    };
    Some(if period == Period::Before {
        format!("This is the baseline, and does not count against the change. Were it a later session: {step}")
    } else {
        step
    })
}
