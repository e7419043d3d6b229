//! The form in which a judgment is stored on the machine. The field names are the stored keys.

use serde::{Deserialize, Serialize};

use super::advice::Loaded;
use super::period::period;
use super::request::Judgment;
use crate::base::time::Timestamp;
use crate::base::wit::judging::{Answer, Evidence, Period, Verdict};
use crate::rules::evaluate::Counts;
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
    pub loaded: Answer,
    /// Whether the rule was loaded according to the project's history, where `loaded` is unknown.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    probably_loaded: bool,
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

/// The facts about an event from which its period follows. The period itself is never stored, because an amendment can
/// change the rule's date.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    /// When the session began.
    pub began: Timestamp,
    pub time: Timestamp,
    pub loaded: Answer,
}

impl Moment {
    pub fn period(&self, rule: &Rule) -> Period {
        period(rule, self.began, self.time, self.loaded)
    }
}

/// The counts of one period of a session.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredCounts {
    /// The first event that was counted.
    pub at: Moment,
    pub counts: Counts,
}

/// Why a session's verdict is `unknown`.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct StoredUnknown {
    pub at: Moment,
    pub why: String,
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
    pub fn new(judgment: &Judgment, session_began: Timestamp, probably_loaded: bool) -> Self {
        let &Judgment { verdict, time, loaded, consulted, .. } = judgment;
        let evidence = judgment.evidence.iter().map(|line| (line.file.clone(), line.line, line.text.clone())).collect();
        Self {
            verdict: VerdictKind::of(verdict),
            began: Some(session_began),
            time,
            loaded,
            probably_loaded,
            consulted,
            evidence,
        }
    }

    pub fn loaded(&self) -> Loaded {
        Loaded::new(self.loaded, self.probably_loaded)
    }

    pub fn period(&self, rule: &Rule) -> Period {
        Moment { began: self.began.unwrap_or(self.time), time: self.time, loaded: self.loaded }.period(rule)
    }

    pub fn evidence(&self) -> Vec<Evidence> {
        self.evidence.iter().cloned().map(|(file, line, text)| Evidence { file, line, text }).collect()
    }
}
