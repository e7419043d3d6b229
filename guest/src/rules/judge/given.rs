//! Verdicts that a person or an agent records, for what patterns cannot see. They take the place of computed verdicts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::advice::{self, Loaded};
use super::digest::{self, TranscriptDigest};
use super::period::period;
use super::request::{EncodedDigest, GivenVerdict, JudgeRequest, Judgment};
use super::session::Session;
use super::stored_verdict::{StoredVerdict, VerdictKind};
use super::verdict;
use crate::base::problem::{Problem, Result};
use crate::base::wit::judging::{Evidence, Verdict};
use crate::base::{input, text, time};
use crate::rules::evaluate::{Counts, RuleSet};
use crate::rules::registry::Rule;
use crate::store::jsonl;
use crate::store::platform::{Durability, File, Platform, Tier};

/// One line of the file of given verdicts.
#[derive(Serialize, Deserialize)]
pub struct GivenVerdictRow {
    /// When the verdict was given.
    ts: String,
    #[serde(rename = "change")]
    rule_id: String,
    pub session: String,
    pub because: String,
    #[serde(rename = "finding")]
    pub stored: StoredVerdict,
}

/// The latest given verdict for each rule and session, by rule id and then by session id.
pub struct GivenVerdicts(BTreeMap<String, BTreeMap<String, GivenVerdictRow>>);

impl GivenVerdicts {
    /// Reads all that it can, and adds a problem for whatever it cannot.
    pub fn read(platform: &dyn Platform, problems: &mut Vec<Problem>) -> Self {
        let file = file(platform);
        let text = file.read_rows().map_err(|error| problems.push(error.into_problem())).unwrap_or_default();
        let (lines, damage) = jsonl::parse::<GivenVerdictRow>(&text, &file.label());
        problems.extend(damage);
        let mut rows = BTreeMap::<_, BTreeMap<_, _>>::new();
        for row in lines.into_iter().map(|line| line.value) {
            rows.entry(row.rule_id.clone()).or_default().insert(row.session.clone(), row);
        }
        Self(rows)
    }

    pub fn for_rule(&self, rule: &Rule) -> impl Iterator<Item = &GivenVerdictRow> {
        self.0.get(&rule.id).into_iter().flat_map(BTreeMap::values)
    }

    /// Returns the judgment that was given for the same rule and session, or `computed` if none was.
    pub fn overrule(&self, rule: &Rule, computed: Judgment) -> Judgment {
        let Some(row) = self.0.get(&rule.id).and_then(|rows| rows.get(&computed.session)) else { return computed };
        let StoredVerdict { verdict, time, loaded, .. } = row.stored;
        let verdict = verdict.map_or(Verdict::Excused, VerdictKind::to_verdict);
        let period = row.stored.period(rule);
        Judgment {
            verdict,
            loaded,
            period,
            time,
            evidence: row.stored.evidence(),
            next: advice::next_step(rule, verdict, row.stored.loaded(), period),
            given: Some(row.because.clone()),
            ..without_counts(computed)
        }
    }
}

/// Records a verdict for the request's only rule, in the session of `digest`. The digest must have been built with the
/// lines that the verdict cites.
pub fn give(
    platform: &dyn Platform,
    request: &JudgeRequest,
    digest: &EncodedDigest,
    given: &GivenVerdict,
) -> Result<Judgment> {
    let because = input::text("the reason", &given.because)?;
    let rules = RuleSet::new(request.active_rules()).rules;
    let [rule] = rules.as_slice() else {
        let problem = Problem::new("change-ended", "a verdict is given on one change that has not ended");
        return Err(problem.help("see the changes with `takeback report`").invalid());
    };
    let transcripts = digest::decode(request, std::slice::from_ref(digest))?;
    let (transcript, session) = (&transcripts[0], &Session::gather(&transcripts, platform.now())[0]);
    check(transcript, given).map_err(Problem::invalid)?;

    let deciding = transcript.cited_events.iter().max_by_key(|event| event.line);
    let loaded_state = deciding.map_or(transcript.last_loaded_state, |event| event.loaded_state);
    let loaded = transcript.loaded(loaded_state, rule.index);
    let is_probably_loaded = transcript.is_probably_loaded(loaded_state, rule.index);
    let time = deciding.and_then(|event| event.time).unwrap_or(transcript.began);
    let period = period(rule.recorded, session.began, time, loaded);
    let judgment = Judgment {
        verdict: given.verdict,
        loaded,
        period,
        time,
        evidence: given.lines.iter().map(|&line| cite(transcript, line)).collect(),
        next: advice::next_step(rule.recorded, given.verdict, Loaded::new(loaded, is_probably_loaded), period),
        given: Some(because.to_owned()),
        ..without_counts(verdict::decide(rule, session).judgment)
    };
    let row = GivenVerdictRow {
        ts: time::format(platform.now()),
        rule_id: judgment.rule.clone(),
        session: judgment.session.clone(),
        because: because.to_owned(),
        stored: StoredVerdict::new(&judgment, session.began, is_probably_loaded),
    };
    file(platform).append_lines(&jsonl::line(&row), Durability::Power)?;
    Ok(judgment)
}

/// Clears what the patterns found in a session, since a given verdict may contradict it.
fn without_counts(computed: Judgment) -> Judgment {
    Judgment { occasions: Counts::default().into(), blocked: 0, why_unknown: None, ..computed }
}

/// Checks that the verdict is one that can be stored, and that it cites lines which the transcript has.
fn check(transcript: &TranscriptDigest, given: &GivenVerdict) -> Result<(), Problem> {
    const FIND_LINES: &str = "find the lines with `takeback events TRANSCRIPT`";
    if VerdictKind::of(given.verdict).is_none() {
        let help =
            "give `recurring`, `added-work` or `effective`, or take the session out of the counts with `excused`";
        return Err(Problem::new("bad-verdict", "no verdict is written for `unknown` or `not-encountered`").help(help));
    }
    if given.lines.is_empty() && given.verdict != Verdict::Excused {
        return Err(Problem::new("no-evidence", "a verdict cites at least one line").help(FIND_LINES));
    }
    if let Some(line) = given.lines.iter().find(|line| !(1..=transcript.line_count).contains(line)) {
        let length = text::count(transcript.line_count as usize, "line");
        let message = format!("there is no line {line}: the transcript has {length}");
        return Err(Problem::new("no-such-line", message).help(FIND_LINES).in_file(&transcript.name));
    }
    Ok(())
}

fn cite(transcript: &TranscriptDigest, line: u32) -> Evidence {
    let event = transcript.cited_events.iter().find(|event| event.line == line);
    transcript.evidence(line, event.map_or("(no event begins here)", |event| &event.text))
}

fn file(platform: &dyn Platform) -> File<'_> {
    File::new(platform, Tier::Machine, "takeback/verdicts/given.jsonl")
}
