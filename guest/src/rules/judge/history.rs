//! The verdicts of one change, kept on the machine because clients delete old transcripts.
//!
//! Rows are appended, and a session's last row stands for it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::rules;
use super::session::{self, Session};
use super::verdict::Decision;
use crate::base::problem::{Problem, Result};
use crate::base::text;
use crate::base::time::Timestamp;
use crate::base::wit::judging::{Answer, Evidence, Judgment, Period, Verdict};
use crate::rules::registry::Change;
use crate::store::jsonl;
use crate::store::platform::{Durability, File, Platform, Tier};

/// What is stored of a judgment.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// None for a session that counts only in the N of "in k of N sessions".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Stored>,
    /// When the session began, or else `time`. The period is not stored, since an amendment may move the change's date.
    began: Option<Timestamp>,
    pub time: Timestamp,
    #[serde(with = "AnswerJson")]
    pub loaded: Answer,
    #[serde(with = "AnswerJson")]
    pub consulted: Answer,
    evidence: Vec<(String, u32, String)>,
}

/// The verdicts that are written.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stored {
    Recurring,
    AddedWork,
    Effective,
    Excused,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Answer", rename_all = "kebab-case")]
enum AnswerJson {
    Yes,
    No,
    Unknown,
}

impl Stored {
    pub fn of(verdict: Verdict) -> Option<Self> {
        [Self::Recurring, Self::AddedWork, Self::Effective, Self::Excused]
            .into_iter()
            .find(|stored| stored.verdict() == verdict)
    }

    pub fn verdict(self) -> Verdict {
        match self {
            Self::Recurring => Verdict::Recurring,
            Self::AddedWork => Verdict::AddedWork,
            Self::Effective => Verdict::Effective,
            Self::Excused => Verdict::Excused,
        }
    }
}

impl Finding {
    pub fn of(judgment: &Judgment, session: &Session) -> Self {
        let &Judgment { verdict, time, loaded, consulted, .. } = judgment;
        let evidence = judgment.evidence.iter().map(|line| (line.file.clone(), line.line, line.text.clone())).collect();
        Self { verdict: Stored::of(verdict), began: Some(session.began), time, loaded, consulted, evidence }
    }

    pub fn period(&self, change: &Change) -> Period {
        session::period(change, self.began.unwrap_or(self.time), self.time, self.loaded)
    }

    pub fn evidence(&self) -> Vec<Evidence> {
        self.evidence.iter().cloned().map(|(file, line, text)| Evidence { file, line, text }).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Row {
    pub session: String,
    /// Of the patterns that it was judged by.
    revision: String,
    /// None takes the session's earlier row out of the counts.
    pub finding: Option<Finding>,
    /// Two sessions with one key were decided by one event, which a fork replayed.
    pub key: Option<String>,
    /// How much of the session was read: its agents, where the main one is null, and up to when.
    agents: Vec<Option<String>>,
    until: Timestamp,
}

impl Row {
    /// A verdict on a part of a session does not replace one on more of it, unless it shows the mistake.
    fn replaces(&self, old: &Self) -> bool {
        let recurs =
            |row: &Self| row.finding.as_ref().is_some_and(|finding| finding.verdict == Some(Stored::Recurring));
        let covers = self.until >= old.until && old.agents.iter().all(|agent| self.agents.contains(agent));
        let differs = self.finding != old.finding || self.agents != old.agents;
        covers && differs || recurs(self) && !recurs(old)
    }
}

pub struct History<'p> {
    file: File<'p>,
    revision: String,
}

impl<'p> History<'p> {
    pub fn of(platform: &'p dyn Platform, change: &Change) -> Self {
        // An id may come from a teammate's row, and is no file name.
        let name = format!("takeback/verdicts/{:016x}.jsonl", text::hash([&*change.id]));
        Self { file: File::new(platform, Tier::Machine, name), revision: format!("{:016x}", rules::revision(change)) }
    }

    /// Each session's last row under the change's present patterns.
    pub fn read(&self) -> Result<(BTreeMap<String, Row>, Vec<Problem>)> {
        let text = self.file.read_rows()?;
        let (lines, problems) = jsonl::parse::<Row>(&text, &self.file.label());
        let rows = lines.into_iter().map(|line| line.value).filter(|row| row.revision == self.revision);
        Ok((rows.map(|row| (row.session.clone(), row)).collect(), problems))
    }

    pub fn update<'a>(&self, decisions: impl Iterator<Item = (&'a Session<'a>, &'a Decision)>) -> Result<()> {
        let (known, _) = self.read()?;
        let rows = decisions.map(|(session, decision)| Row {
            session: session.id.to_owned(),
            revision: self.revision.clone(),
            finding: (decision.is_clean || Stored::of(decision.judgment.verdict).is_some())
                .then(|| Finding::of(&decision.judgment, session)),
            key: decision.key.map(|key| format!("{key:016x}")),
            agents: session.files.iter().map(|file| file.agent.clone()).collect(),
            until: session.last_active,
        });
        let is_news = |row: &Row| known.get(&row.session).map_or(row.finding.is_some(), |old| row.replaces(old));
        let lines: String = rows.filter(is_news).map(|row| jsonl::line(&row)).collect();
        if lines.is_empty() { Ok(()) } else { self.file.append_lines(&lines, Durability::Process) }
    }
}
