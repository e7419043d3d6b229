//! Shows judgments, their evidence and backtests, as text and as JSON.

use std::fmt::{self, Write};

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;

use super::evidence;
use super::text::one_line;
use crate::ops::plural::count;
use crate::runtime::wit::judging::{Answer, Evidence, Period, Verdict};
use crate::runtime::wit::verdicts::{Backtest, Occasions, RuleJudgment};

impl Verdict {
    pub const ALL: [Self; 6] =
        [Self::Recurring, Self::AddedWork, Self::Unknown, Self::NotEncountered, Self::Effective, Self::Excused];

    pub fn name(self) -> &'static str {
        match self {
            Self::Recurring => "recurring",
            Self::AddedWork => "added-work",
            Self::Unknown => "unknown",
            Self::NotEncountered => "not-encountered",
            Self::Effective => "effective",
            Self::Excused => "excused",
        }
    }
}

impl Answer {
    pub fn name(self) -> &'static str {
        match self {
            Self::Yes => "yes",
            Self::No => "no",
            Self::Unknown => "unknown",
        }
    }
}

impl Period {
    pub fn name(self) -> &'static str {
        match self {
            Self::Before => "before",
            Self::After => "after",
            Self::Apart => "apart",
        }
    }
}

/// Serializes as `{session, change, verdict, loaded, consulted, baseline, period, occasions, blocked, evidence, next,
/// given?}`.
impl Serialize for RuleJudgment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("session", &self.session)?;
        map.serialize_entry("change", &self.rule)?;
        map.serialize_entry("verdict", self.verdict.name())?;
        map.serialize_entry("loaded", self.loaded.name())?;
        map.serialize_entry("consulted", self.consulted.name())?;
        map.serialize_entry("baseline", &(self.period == Period::Before))?;
        map.serialize_entry("period", self.period.name())?;
        map.serialize_entry("occasions", &self.occasions)?;
        map.serialize_entry("blocked", &self.blocked)?;
        map.serialize_entry("evidence", &self.evidence)?;
        map.serialize_entry("next", &self.next)?;
        if let Some(because) = &self.given {
            map.serialize_entry("given", because)?;
        }
        map.end()
    }
}

/// Serializes as `{met, recurred}`.
impl Serialize for Occasions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("met", self.met), ("recurred", self.recurred)])
    }
}

/// Serializes as `{file, line, text}`.
impl Serialize for Evidence {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("file", &self.file)?;
        map.serialize_entry("line", &self.line)?;
        map.serialize_entry("text", &self.text)?;
        map.end()
    }
}

/// Serializes as `{sessions, met, recurred, unknown, evidence}`.
impl Serialize for Backtest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { sessions, met, recurred, unknown, evidence, .. } = self;
        json!({ "sessions": sessions, "met": met, "recurred": recurred, "unknown": unknown, "evidence": evidence })
            .serialize(serializer)
    }
}

pub fn write(text: &mut String, judgment: &RuleJudgment) -> fmt::Result {
    let RuleJudgment { session, verdict, loaded, consulted, period, occasions, blocked, evidence, next, given, .. } =
        judgment;
    let period = match period {
        Period::Before => ", baseline",
        Period::After => "",
        Period::Apart => ", counted apart",
    };
    let (verdict, loaded, consulted) = (verdict.name(), loaded.name(), consulted.name());
    writeln!(text, "  {verdict} in session {} (loaded {loaded}, consulted {consulted}{period})", one_line(session))?;
    if occasions.met > 1 {
        writeln!(text, "    broken on {} of {} occasions", occasions.recurred, occasions.met)?;
    }
    if *blocked > 0 {
        writeln!(text, "    tried and blocked: {}", count(*blocked as usize, "call"))?;
    }
    write_evidence(text, evidence)?;
    if let Some(because) = given {
        writeln!(text, "    given, not computed: {}", one_line(because))?;
    }
    if let Some(next) = next {
        writeln!(text, "    next: {}", one_line(next))?;
    }
    Ok(())
}

pub fn write_evidence(text: &mut String, cited: &[Evidence]) -> fmt::Result {
    for line in evidence::lines(cited) {
        writeln!(text, "    {line}")?;
    }
    Ok(())
}

pub fn write_backtest(text: &mut String, backtest: &Backtest) -> fmt::Result {
    let &Backtest { sessions, met, recurred, unknown, .. } = backtest;
    if sessions == 0 {
        return writeln!(text, "  no past session was found to try it on");
    }
    let undecided = if unknown > 0 { format!("; {unknown} cannot be decided") } else { String::new() };
    let sessions = count(sessions as usize, "past session");
    writeln!(text, "  of {sessions}, {met} met the situation and {recurred} made the mistake{undecided}")?;
    write_evidence(text, &backtest.evidence)
}
