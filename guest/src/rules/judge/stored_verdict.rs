//! The form in which a judgment is stored on the machine. The field names are the stored keys.

use serde::{Deserialize, Serialize};

use super::period::period;
use crate::base::time::Timestamp;
use crate::base::wit::judging::{Answer, Evidence, Judgment, Period, Verdict};
use crate::rules::registry::Rule;

/// What is stored of a judgment.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredVerdict {
    /// `None` for a session that has no verdict, and counts only in the N of "broken in k of N sessions".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<VerdictKind>,
    /// When the session began. If a row lacks this, `time` is used in its place.
    began: Option<Timestamp>,
    /// When the deciding event happened.
    pub time: Timestamp,
    #[serde(with = "AnswerJson")]
    pub loaded: Answer,
    #[serde(with = "AnswerJson")]
    pub consulted: Answer,
    /// The file, line and text of each piece of evidence.
    evidence: Vec<(String, u32, String)>,
}

/// The verdicts that are stored: all but `unknown` and `not-encountered`.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum VerdictKind {
    Recurring,
    AddedWork,
    Effective,
    Excused,
}

/// Tells serde how to write the generated [`Answer`] type.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Answer", rename_all = "kebab-case")]
enum AnswerJson {
    Yes,
    No,
    Unknown,
}

impl VerdictKind {
    pub fn of(verdict: Verdict) -> Option<Self> {
        match verdict {
            Verdict::Recurring => Some(Self::Recurring),
            Verdict::AddedWork => Some(Self::AddedWork),
            Verdict::Effective => Some(Self::Effective),
            Verdict::Excused => Some(Self::Excused),
            Verdict::Unknown | Verdict::NotEncountered => None,
        }
    }

    pub fn to_verdict(self) -> Verdict {
        match self {
            Self::Recurring => Verdict::Recurring,
            Self::AddedWork => Verdict::AddedWork,
            Self::Effective => Verdict::Effective,
            Self::Excused => Verdict::Excused,
        }
    }
}

impl StoredVerdict {
    pub fn new(judgment: &Judgment, session_began: Timestamp) -> Self {
        let &Judgment { verdict, time, loaded, consulted, .. } = judgment;
        let evidence = judgment.evidence.iter().map(|line| (line.file.clone(), line.line, line.text.clone())).collect();
        Self { verdict: VerdictKind::of(verdict), began: Some(session_began), time, loaded, consulted, evidence }
    }

    /// The period is computed each time and never stored, because an amendment can change the rule's date.
    pub fn period(&self, rule: &Rule) -> Period {
        period(rule, self.began.unwrap_or(self.time), self.time, self.loaded)
    }

    pub fn evidence(&self) -> Vec<Evidence> {
        self.evidence.iter().cloned().map(|(file, line, text)| Evidence { file, line, text }).collect()
    }
}
