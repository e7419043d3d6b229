//! What a checkup keeps of one transcript, besides what the judge and `retro` keep.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::base::time::Timestamp;

#[derive(Default, Serialize, Deserialize)]
pub struct Trace {
    /// The name by which evidence cites the transcript.
    pub file: String,
    /// A subagent's transcript has the session of its parent.
    pub session: String,
    pub client: String,
    pub began: Timestamp,
    /// The length of the longest instructions that the transcript records.
    pub instruction_bytes: usize,
    /// The agent's last failure on each missing path or task, by its index among the suspects.
    pub failures: BTreeMap<usize, Failure>,
    /// The indices of the missing paths that the agent read or wrote.
    pub used: BTreeSet<usize>,
    /// The indices of the moves whose new file the agent read.
    pub opened: BTreeSet<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Failure {
    pub line: u32,
    pub text: String,
    pub time: Option<Timestamp>,
    /// The event's id and time. A fork copies both, so a failure with the same key counts once.
    pub key: Option<String>,
}

/// How many sessions these transcripts belong to.
pub fn count_sessions<'t>(traces: impl IntoIterator<Item = &'t Trace>) -> u32 {
    traces.into_iter().map(|trace| &trace.session).collect::<BTreeSet<_>>().len() as u32
}
