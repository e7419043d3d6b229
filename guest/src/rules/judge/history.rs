//! The computed verdicts of each rule. They are stored on the machine, because clients delete old transcripts.
//!
//! Each rule has its own file. Rows are only appended, and the last row for a session is the one that counts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::session::Session;
use super::stored_verdict::{StoredVerdict, VerdictKind};
use super::verdict::Decision;
use crate::base::problem::{Problem, Result};
use crate::base::text;
use crate::base::time::Timestamp;
use crate::rules::registry::Rule;
use crate::store::jsonl;
use crate::store::platform::{Durability, File, Platform, Tier};

/// One line of a history file: what one session showed about the rule.
#[derive(Serialize, Deserialize)]
pub struct HistoryRow {
    pub session: String,
    /// The [`patterns_hash`] of the rule when the session was judged.
    #[serde(rename = "revision")]
    patterns_hash: String,
    /// `None` cancels the session's earlier row, for example when more of the transcript made the verdict `unknown`.
    #[serde(rename = "finding")]
    pub stored: Option<StoredVerdict>,
    /// Identifies the deciding event. A fork and its parent that were decided by the same event have the same key, and
    /// the report counts them once.
    #[serde(rename = "key")]
    pub fork_key: Option<String>,
    /// The agents whose transcripts were read. `None` is the main agent.
    agents: Vec<Option<String>>,
    /// The time of the last activity that was read.
    until: Timestamp,
}

impl HistoryRow {
    /// Whether this row should take the place of the session's `old` one. It must be based on at least as much of the
    /// session, so that a deleted transcript cannot clear a verdict. A newly found mistake is always recorded.
    fn replaces(&self, old: &Self) -> bool {
        let covers_old = self.until >= old.until && old.agents.iter().all(|agent| self.agents.contains(agent));
        let differs = self.stored != old.stored || self.agents != old.agents;
        covers_old && differs || self.is_recurring() && !old.is_recurring()
    }

    fn is_recurring(&self) -> bool {
        self.stored.as_ref().is_some_and(|stored| stored.verdict == Some(VerdictKind::Recurring))
    }
}

/// The history file of one rule.
pub struct VerdictHistory<'p> {
    file: File<'p>,
    patterns_hash: String,
}

impl<'p> VerdictHistory<'p> {
    pub fn of(platform: &'p dyn Platform, rule: &Rule) -> Self {
        // The id is hashed because it may come from a teammate's row, and so may be unsafe as a file name.
        let name = format!("takeback/verdicts/{:016x}.jsonl", text::hash([&*rule.id]));
        Self { file: File::new(platform, Tier::Machine, name), patterns_hash: patterns_hash(rule) }
    }

    /// The last row of each session, by session id. Rows that were judged with other patterns are ignored.
    pub fn read(&self) -> Result<(BTreeMap<String, HistoryRow>, Vec<Problem>)> {
        let text = self.file.read_rows()?;
        let (lines, problems) = jsonl::parse::<HistoryRow>(&text, &self.file.label());
        let rows = lines.into_iter().map(|line| line.value).filter(|row| row.patterns_hash == self.patterns_hash);
        Ok((rows.map(|row| (row.session.clone(), row)).collect(), problems))
    }

    /// Appends a row for each session whose decision adds to what the file says.
    pub(super) fn update<'a>(&self, decisions: impl Iterator<Item = (&'a Session<'a>, &'a Decision)>) -> Result<()> {
        let (known, _) = self.read()?;
        let mut lines = String::new();
        for (session, decision) in decisions {
            let row = self.row(session, decision);
            let is_new = match known.get(&row.session) {
                Some(old) => row.replaces(old),
                None => row.stored.is_some(),
            };
            if is_new {
                lines += &jsonl::line(&row);
            }
        }
        if lines.is_empty() { Ok(()) } else { self.file.append_lines(&lines, Durability::Process) }
    }

    fn row(&self, session: &Session, decision: &Decision) -> HistoryRow {
        let is_counted = decision.is_clean || VerdictKind::of(decision.judgment.verdict).is_some();
        HistoryRow {
            session: session.id.to_owned(),
            patterns_hash: self.patterns_hash.clone(),
            stored: if is_counted { Some(StoredVerdict::new(&decision.judgment, session.began)) } else { None },
            fork_key: decision.fork_key.map(|key| format!("{key:016x}")),
            agents: session.transcripts.iter().map(|transcript| transcript.agent.clone()).collect(),
            until: session.last_active,
        }
    }
}

/// A hash of the patterns that decide the rule's verdicts, which are all but `--consult`. Stored rows carry this hash, so
/// computing it in another way would hide every existing history.
fn patterns_hash(rule: &Rule) -> String {
    let mut pieces = Vec::new();
    for (flag, sources) in rule.patterns.lists() {
        if flag != "consult" {
            pieces.push(flag);
            pieces.extend(sources.iter().map(String::as_str));
        }
    }
    format!("{:016x}", text::hash(pieces))
}
