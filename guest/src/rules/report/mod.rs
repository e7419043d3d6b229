//! The report, which adds up the stored verdicts of each rule. It reads no transcript.
//!
//! A [`ReportedSession`] is the verdict that counts for one session. A [`RuleReport`] tallies a rule's sessions before
//! and after the rule was applied, and says what to do next. The [`Overview`] holds one for each rule of the project.

mod sessions;
mod statistics;

use sessions::ReportedSession;

use crate::base::wit::judging::{Answer, Period, Verdict};
use crate::base::wit::reporting::{Answers, Basis, ChangeReport as RuleReport, Overview, Point, Tally};
use crate::rules::judge::{GivenVerdicts, StoredVerdict, VerdictKind, advice};
use crate::rules::registry::{self, Rule, RuleList};
use crate::store::platform::Platform;
use crate::store::project::Project;

pub fn report(platform: &dyn Platform, project: &Project) -> Overview {
    let RuleList { changes: rules, mut problems } = registry::rules(platform, project);
    let given = GivenVerdicts::read(platform, &mut problems);
    let mut reports = Vec::new();
    for rule in rules {
        let sessions = sessions::read(platform, &rule, &given, &mut problems);
        reports.push(summarize(rule, &sessions));
    }
    Overview { changes: reports, problems }
}

fn summarize(rule: Rule, sessions: &[ReportedSession]) -> RuleReport {
    use VerdictKind::{AddedWork, Excused, Recurring};
    let counted: Vec<_> = sessions.iter().filter(|session| !session.has_verdict(Excused)).collect();
    let judged: Vec<_> = counted.iter().copied().filter(|session| session.stored.verdict.is_some()).collect();
    let since_rule: Vec<_> = judged.iter().copied().filter(|session| session.period != Period::Before).collect();
    let count =
        |wanted: &dyn Fn(&ReportedSession) -> bool| counted.iter().filter(|session| wanted(session)).count() as u32;
    let [before, after, apart] = [Period::Before, Period::After, Period::Apart].map(|period| {
        let recurred = count(&|session| session.period == period && session.has_verdict(Recurring));
        statistics::tally(recurred, count(&|session| session.period == period))
    });
    let latest_failure =
        since_rule.iter().copied().rfind(|session| session.has_verdict(Recurring) || session.has_verdict(AddedWork));
    let cited = latest_failure.or(judged.last().copied());
    let has_no_situation = rule.patterns.when.is_empty() && !rule.patterns.prevent.is_empty();
    RuleReport {
        basis: if has_no_situation { Basis::Sessions } else { Basis::Situations },
        trend: statistics::trend(&before, &after),
        added_work: count(&|session| session.period == Period::After && session.has_verdict(AddedWork)),
        given: count(&|session| session.given_because.is_some()),
        excused: (sessions.len() - counted.len()) as u32,
        loaded: count_answers(since_rule.iter().map(|session| session.stored.loaded)),
        consulted: count_answers(since_rule.iter().map(|session| session.stored.consulted)),
        timeline: sessions.iter().filter_map(timeline_point).collect(),
        last_evidence: cited.map(|session| session.stored.evidence()).unwrap_or_default(),
        next: next_step(&rule, latest_failure, &after, &apart),
        change: rule,
        before,
        after,
        apart,
    }
}

/// What the rule's author should do, if anything.
fn next_step(rule: &Rule, latest_failure: Option<&ReportedSession>, after: &Tally, apart: &Tally) -> Option<String> {
    if rule.ended {
        return None;
    }
    if let Some(ReportedSession { stored, period, .. }) = latest_failure {
        return advice::next_step(rule, stored.verdict?.to_verdict(), stored.loaded, *period);
    }
    if after.met > 0 {
        return None;
    }
    if let Some(problem) = rule.missing_patterns() {
        return Some(advice::as_sentence(&problem));
    }
    if apart.met > 0 {
        // Every session since the rule was applied lacked it, so give the advice for a rule that is not loaded.
        return advice::next_step(rule, Verdict::Recurring, Answer::No, Period::Apart);
    }
    Some("No later session has been seen to meet the situation. Keep the change, and look again later.".to_owned())
}

/// The session's point on the timeline. A session without a verdict has none.
fn timeline_point(session: &ReportedSession) -> Option<Point> {
    let StoredVerdict { verdict, time, loaded, consulted, .. } = session.stored;
    Some(Point {
        session: session.id.clone(),
        time,
        verdict: verdict?.to_verdict(),
        period: session.period,
        loaded,
        consulted,
        given: session.given_because.clone(),
    })
}

fn count_answers(answers: impl Iterator<Item = Answer>) -> Answers {
    let mut counts = Answers { yes: 0, no: 0, unknown: 0 };
    for answer in answers {
        match answer {
            Answer::Yes => counts.yes += 1,
            Answer::No => counts.no += 1,
            Answer::Unknown => counts.unknown += 1,
        }
    }
    counts
}
