//! Verdicts that a person or an agent gives, on what patterns cannot see.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::digest::{self, Reduced};
use super::history::{Finding, Stored};
use super::rules::Rules;
use super::session::{self, Session};
use super::verdict;
use crate::base::problem::{Problem, Result};
use crate::base::wit::judging::{Digest, Docket, Evidence, Judgment, Ruling, Verdict};
use crate::base::{input, text, time};
use crate::rules::registry::Change;
use crate::store::jsonl;
use crate::store::platform::{Durability, File, Platform, Tier};

#[derive(Serialize, Deserialize)]
pub struct Row {
    ts: String,
    change: String,
    pub session: String,
    pub because: String,
    pub finding: Finding,
}

/// The last row for each change and session.
pub struct Given(BTreeMap<String, BTreeMap<String, Row>>);

impl Given {
    pub fn read(platform: &dyn Platform, problems: &mut Vec<Problem>) -> Self {
        let file = file(platform);
        let text = file.read_rows().map_err(|error| problems.push(error.into_problem())).unwrap_or_default();
        let (lines, damage) = jsonl::parse::<Row>(&text, &file.label());
        problems.extend(damage);
        let mut rows = BTreeMap::<_, BTreeMap<_, _>>::new();
        for row in lines.into_iter().map(|line| line.value) {
            rows.entry(row.change.clone()).or_default().insert(row.session.clone(), row);
        }
        Self(rows)
    }

    pub fn on(&self, change: &Change) -> impl Iterator<Item = &Row> {
        self.0.get(&change.id).into_iter().flat_map(BTreeMap::values)
    }

    pub fn overrule(&self, change: &Change, computed: Judgment) -> Judgment {
        let Some(Row { because, finding, .. }) = self.0.get(&change.id).and_then(|rows| rows.get(&computed.session))
        else {
            return computed;
        };
        let (&Finding { verdict, time, loaded, .. }, period) = (finding, finding.period(change));
        let verdict = verdict.map_or(Verdict::Excused, Stored::verdict);
        let next = verdict::next_step(change, verdict, loaded, period);
        Judgment {
            verdict,
            loaded,
            period,
            time,
            evidence: finding.evidence(),
            next,
            given: Some(because.clone()),
            ..computed
        }
    }
}

pub fn give(platform: &dyn Platform, docket: &Docket, digest: &Digest, ruling: &Ruling) -> Result<Judgment> {
    let because = input::text("the reason", &ruling.because)?;
    let rules = Rules::of(docket);
    let [rule] = &rules.list[..] else {
        let problem = Problem::new("change-ended", "a verdict is given on one change that has not ended");
        return Err(problem.help("see the changes with `takeback report`").invalid());
    };
    let files = digest::decode(docket, std::slice::from_ref(digest))?;
    let (file, session) = (&files[0], &Session::gather(&files, platform.now())[0]);
    let evidence = cite(file, ruling)?;

    let deciding = file.cited.iter().max_by_key(|moment| moment.line);
    let loaded = file.loaded(deciding.map_or(file.last_context, |moment| moment.context), rule.index);
    let time = deciding.and_then(|moment| moment.time).unwrap_or(file.began);
    let period = session::period(rule.change, session.began, time, loaded);
    let judgment = Judgment {
        verdict: ruling.verdict,
        loaded,
        period,
        time,
        evidence,
        next: verdict::next_step(rule.change, ruling.verdict, loaded, period),
        given: Some(because.to_owned()),
        ..verdict::decide(rule, session).judgment
    };
    let row = Row {
        ts: time::format(platform.now()),
        change: judgment.change.clone(),
        session: judgment.session.clone(),
        because: because.to_owned(),
        finding: Finding::of(&judgment, session),
    };
    self::file(platform).append_lines(&jsonl::line(&row), Durability::Power)?;
    Ok(judgment)
}

fn cite(file: &Reduced, ruling: &Ruling) -> Result<Vec<Evidence>> {
    const FIND_LINES: &str = "find the lines with `takeback events TRANSCRIPT`";
    let problem = if Stored::of(ruling.verdict).is_none() {
        Problem::new("bad-verdict", "no verdict is written for `unknown` or `not-encountered`")
            .help("give `recurring`, `added-work` or `effective`, or take the session out of the counts with `excused`")
    } else if ruling.lines.is_empty() && ruling.verdict != Verdict::Excused {
        Problem::new("no-evidence", "a verdict cites at least one line").help(FIND_LINES)
    } else if let Some(line) = ruling.lines.iter().find(|line| !(1..=file.lines).contains(line)) {
        let message =
            format!("there is no line {line}: the transcript has {}", text::count(file.lines as usize, "line"));
        Problem::new("no-such-line", message).help(FIND_LINES).in_file(&file.name)
    } else {
        let text = |line| {
            file.cited.iter().find(|moment| moment.line == line).map_or("(no event begins here)", |moment| &moment.text)
        };
        return Ok(ruling.lines.iter().map(|&line| file.evidence(line, text(line))).collect());
    };
    Err(problem.invalid())
}

fn file(platform: &dyn Platform) -> File<'_> {
    File::new(platform, Tier::Machine, "takeback/verdicts/given.jsonl")
}
