//! The mistakes of one transcript, as they are kept until all transcripts have been read.

use serde::{Deserialize, Serialize};

use super::excerpt;
use super::suggestion::Suggestion;
use crate::activity::event::Event;
use crate::base::wit::judging::Evidence;

/// The most bytes quoted from a command, an error or a prompt.
const QUOTE_LIMIT: usize = 240;

/// The mistakes found in one transcript.
#[derive(Default, Serialize, Deserialize)]
pub struct Mistakes {
    pub(super) file: String,
    pub(super) session: String,
    pub(super) occurrences: Vec<Occurrence>,
}

/// One time that a mistake was made.
#[derive(Serialize, Deserialize)]
pub struct Occurrence {
    #[serde(rename = "lesson")]
    pub suggestion: Suggestion,
    #[serde(rename = "sighting")]
    pub evidence: FailureEvidence,
    /// The command that worked, if one did. For a rejection, this is the person's reason.
    pub remedy: Option<Quote>,
}

/// The lines of a transcript that show a failure.
#[derive(Clone, Serialize, Deserialize)]
pub struct FailureEvidence {
    /// The event's id and time. A forked session copies both, so a failure with the same key is counted once.
    pub key: Option<String>,
    /// The command and its error, after any earlier command that led to the failure.
    pub quotes: Vec<Quote>,
}

impl FailureEvidence {
    pub fn new(event: &Event, quotes: Vec<Quote>) -> Self {
        Self { key: event.id.as_ref().zip(event.time).map(|(id, time)| format!("{id} {time}")), quotes }
    }
}

/// The number of a transcript's line, and text from it that is safe to show.
#[derive(Clone, Serialize, Deserialize)]
pub struct Quote(pub u32, pub String);

impl Quote {
    pub fn new(line: u32, text: &str) -> Self {
        Self(line, excerpt(text, QUOTE_LIMIT))
    }

    pub fn in_file(&self, file: &str) -> Evidence {
        Evidence { file: file.to_owned(), line: self.0, text: self.1.clone() }
    }
}
