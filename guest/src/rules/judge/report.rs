//! Adds up the history of each change.

use std::collections::BTreeSet;

use super::given::Given;
use super::history::{Finding, History, Stored};
use super::verdict;
use crate::base::problem::Problem;
use crate::base::wit::judging::{Answer, Period};
use crate::base::wit::reporting::{Answers, Basis, ChangeReport, Interval, Overview, Point, Tally, Trend};
use crate::rules::registry;
use crate::rules::registry::{Change, ChangeList};
use crate::store::platform::Platform;
use crate::store::project::Project;

/// The fewest sessions on each side for before and after to be compared.
const ENOUGH: u32 = 5;

/// One session's standing.
struct Entry {
    session: String,
    period: Period,
    finding: Finding,
    given: Option<String>,
}

impl Entry {
    fn is(&self, verdict: Stored) -> bool {
        self.finding.verdict == Some(verdict)
    }
}

pub fn report(platform: &dyn Platform, project: &Project) -> Overview {
    let ChangeList { changes, mut problems } = registry::changes(platform, project);
    let given = Given::read(platform, &mut problems);
    let report = |change| {
        let entries = entries(platform, &change, &given, &mut problems);
        summarize(change, &entries)
    };
    Overview { changes: changes.into_iter().map(report).collect(), problems }
}

/// Oldest first. A given verdict stands in place of a computed one.
fn entries(platform: &dyn Platform, change: &Change, given: &Given, problems: &mut Vec<Problem>) -> Vec<Entry> {
    let history = History::of(platform, change).read();
    let (mut computed, damage) = history.map_err(|error| problems.push(error.into_problem())).unwrap_or_default();
    problems.extend(damage);
    let (mut entries, mut keys) = (Vec::new(), BTreeSet::new());
    for row in given.on(change) {
        keys.extend(computed.remove(&row.session).and_then(|replaced| replaced.key));
        entries.push(Entry {
            session: row.session.clone(),
            period: row.finding.period(change),
            finding: row.finding.clone(),
            given: Some(row.because.clone()),
        });
    }
    for row in computed.into_values() {
        if let Some(finding) = row.finding
            && row.key.is_none_or(|key| keys.insert(key))
        {
            entries.push(Entry { session: row.session, period: finding.period(change), finding, given: None });
        }
    }
    entries.sort_by_key(|entry| entry.finding.time);
    entries
}

fn summarize(change: Change, entries: &[Entry]) -> ChangeReport {
    let counted: Vec<_> = entries.iter().filter(|entry| !entry.is(Stored::Excused)).collect();
    let judged = counted.iter().copied().filter(|entry| entry.finding.verdict.is_some());
    let later: Vec<_> = judged.clone().filter(|entry| entry.period != Period::Before).collect();
    let count = |wanted: &dyn Fn(&Entry) -> bool| counted.iter().filter(|entry| wanted(entry)).count() as u32;
    let [before, after, apart] = [Period::Before, Period::After, Period::Apart].map(|period| {
        let recurred = count(&|entry| entry.period == period && entry.is(Stored::Recurring));
        tally(recurred, count(&|entry| entry.period == period))
    });
    let wrong = later.iter().copied().rfind(|entry| entry.is(Stored::Recurring) || entry.is(Stored::AddedWork));
    let has_no_situation = change.patterns.when.is_empty() && !change.patterns.prevent.is_empty();
    ChangeReport {
        basis: if has_no_situation { Basis::Sessions } else { Basis::Situations },
        trend: trend(&before, &after),
        added_work: count(&|entry| entry.period == Period::After && entry.is(Stored::AddedWork)),
        given: count(&|entry| entry.given.is_some()),
        excused: (entries.len() - counted.len()) as u32,
        loaded: answers(later.iter().map(|entry| entry.finding.loaded)),
        consulted: answers(later.iter().map(|entry| entry.finding.consulted)),
        timeline: entries.iter().filter_map(point).collect(),
        last_evidence: wrong.or(judged.clone().next_back()).map(|entry| entry.finding.evidence()).unwrap_or_default(),
        next: next_step(&change, wrong, &after, &apart),
        change,
        before,
        after,
        apart,
    }
}

fn next_step(change: &Change, wrong: Option<&Entry>, after: &Tally, apart: &Tally) -> Option<String> {
    match (wrong, change.lack()) {
        _ if change.ended => None,
        (Some(Entry { finding, period, .. }), _) => {
            verdict::next_step(change, finding.verdict?.verdict(), finding.loaded, *period)
        }
        (None, Some(lack)) if after.met == 0 => Some(verdict::sentence(&lack)),
        _ if after.met > 0 => None,
        _ if apart.met > 0 => verdict::next_step(change, Stored::Recurring.verdict(), Answer::No, Period::Apart),
        _ => Some(
            "No later session has been seen to meet the situation. Keep the change, and look again later.".to_owned(),
        ),
    }
}

fn point(entry: &Entry) -> Option<Point> {
    let &Finding { verdict, time, loaded, consulted, .. } = &entry.finding;
    let (session, period, given) = (entry.session.clone(), entry.period, entry.given.clone());
    Some(Point { session, time, verdict: verdict?.verdict(), period, loaded, consulted, given })
}

fn answers(answers: impl Iterator<Item = Answer> + Clone) -> Answers {
    let count = |wanted| answers.clone().filter(|&answer| answer == wanted).count() as u32;
    Answers { yes: count(Answer::Yes), no: count(Answer::No), unknown: count(Answer::Unknown) }
}

/// With Wilson's score interval, which stays honest at 0 of n and n of n.
fn tally(recurred: u32, met: u32) -> Tally {
    const Z: f64 = 1.959_964;
    let (k, n) = (f64::from(recurred), f64::from(met));
    let (centre, spread) = (k + Z * Z / 2.0, Z * (k * (n - k) / n + Z * Z / 4.0).sqrt());
    let bound = |edge: f64| (edge / (n + Z * Z) * 1e4).round().abs() / 1e4;
    Tally {
        met,
        recurred,
        interval: (met > 0).then(|| Interval { low: bound(centre - spread), high: bound(centre + spread) }),
    }
}

fn trend(before: &Tally, after: &Tally) -> Trend {
    match (before.interval, after.interval) {
        _ if before.met.min(after.met) < ENOUGH => Trend::NotEnoughData,
        (Some(before), Some(after)) if after.high < before.low => Trend::Fell,
        (Some(before), Some(after)) if after.low > before.high => Trend::Rose,
        _ => Trend::NoClearChange,
    }
}
