//! A digest: the small part of a transcript that the judge needs, and its encoding as one line of text.

use base64_simd::STANDARD_NO_PAD as BASE64;
use serde::{Deserialize, Serialize};

use super::loaded_rules::{NO, PROBABLY, YES};
use super::request::{EncodedDigest, JudgeRequest, TranscriptInfo};
use crate::activity::event::CommandEnd;
use crate::base::problem::{Problem, Result};
use crate::base::text;
use crate::base::time::Timestamp;
use crate::base::wit::judging::{Answer, Evidence};
use crate::rules::evaluate::EventRole;
use crate::rules::pattern::Hit;

/// At most this many unreadable parts of one transcript are reported as problems.
const REPORTED_GAPS: usize = 5;

/// What is kept of one transcript. It is valid only for the request that it was built for.
#[derive(Default, Serialize, Deserialize)]
pub struct TranscriptDigest {
    /// The name by which evidence cites the transcript, usually its path.
    pub name: String,
    pub session: String,
    /// The name of the transcript's format, such as `claude-code`.
    pub client: String,
    /// The subagent whose transcript this is. `None` for a main agent's transcript.
    pub agent: Option<String>,
    /// When the transcript's file was created.
    pub created: Option<Timestamp>,
    pub began: Timestamp,
    pub last_active: Timestamp,
    pub ending: Ending,
    /// Whether the transcript continues an earlier conversation that it does not contain.
    pub continues: bool,
    /// The subagents that the agent started and whose events are not in this transcript.
    pub spawned: Vec<String>,
    /// Whether the agent's actions have times, so that they can be ordered among another transcript's.
    pub has_times: bool,
    /// Each combination of loaded rules that an agent had. See [`LoadedRules`](super::loaded_rules::LoadedRules).
    pub loaded_states: Vec<Vec<u8>>,
    /// The index in `loaded_states` that held for the transcript's own agent at the end.
    pub last_loaded_state: u32,
    /// The prompts, the gaps, and the actions that match a pattern.
    pub events: Vec<DigestEvent>,
    /// The number of tool calls. Counted only for a replay of guards.
    pub call_count: u32,
    /// The number of lines in the transcript. Counted only when a given verdict is to cite lines.
    pub line_count: u32,
    /// The events on the lines that a given verdict is to cite.
    pub cited_events: Vec<DigestEvent>,
}

/// The state of the session at the end of a transcript.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    /// Nothing says that the agent has stopped.
    #[default]
    InTurn,
    /// The agent finished its turn, and the person may still send another prompt.
    AfterTurn,
    /// The session is over for good.
    Final,
}

/// What a digest keeps of one event.
#[derive(Clone, Serialize, Deserialize)]
pub struct DigestEvent {
    pub role: EventRole,
    pub line: u32,
    /// The event's time or, if it has none, the time of the last event before it that had one.
    pub time: Option<Timestamp>,
    /// Where a background command's end was reported. Boxed to save memory, since few events have one.
    pub background_end: Option<Box<CommandEnd>>,
    /// A hash of the client's id for the event.
    pub id: Option<u64>,
    /// Whether the transcript shows that a fork copied the event from another session.
    pub is_copied: bool,
    /// The index in [`TranscriptDigest::loaded_states`] that held for the agent at this event.
    pub loaded_state: u32,
    /// A short excerpt to show as evidence, with credentials masked.
    pub text: Box<str>,
    pub hits: Box<[Hit]>,
    /// The hits that a call had before it ran. Set only for a replay of guards.
    pub requested_hits: Option<Box<[Hit]>>,
    pub quotes: Box<[Quote]>,
}

/// The line of an output, an edit or a long message in which a pattern found its text.
#[derive(Clone, Serialize, Deserialize)]
pub struct Quote {
    /// The pattern's number.
    pub pattern: u32,
    /// The line of the transcript that holds the tool's result. `None` unless the quote is from that result.
    pub result_line: Option<u32>,
    pub text: String,
}

impl TranscriptDigest {
    /// Whether the active rule with index `rule` was loaded in the given state.
    pub fn loaded(&self, loaded_state: u32, rule: usize) -> Answer {
        match self.loaded_letter(loaded_state, rule) {
            Some(YES) => Answer::Yes,
            Some(NO) => Answer::No,
            _ => Answer::Unknown,
        }
    }

    /// Whether the transcript does not say if the rule was loaded, but the project's history suggests that it was.
    pub fn is_probably_loaded(&self, loaded_state: u32, rule: usize) -> bool {
        self.loaded_letter(loaded_state, rule) == Some(PROBABLY)
    }

    fn loaded_letter(&self, loaded_state: u32, rule: usize) -> Option<u8> {
        self.loaded_states.get(loaded_state as usize)?.get(rule).copied()
    }

    pub fn has_matches(&self) -> bool {
        self.events.iter().any(|event| !event.hits.is_empty())
    }

    pub fn evidence(&self, line: u32, text: &str) -> Evidence {
        Evidence { file: self.name.clone(), line, text: text.to_owned() }
    }

    /// A problem for each of the first few parts of the transcript that could not be read.
    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        let gaps = self.events.iter().filter(|event| event.role == EventRole::Gap).take(REPORTED_GAPS);
        gaps.map(|gap| Problem::new("damaged-transcript", &*gap.text).in_file(&self.name).at_line(gap.line))
    }

    /// Encodes the digest as its [`label`] followed by postcard in Base64. The format may change freely, because the
    /// label ties a digest to the build that wrote it.
    pub fn encode(&self, mut label: String) -> EncodedDigest {
        BASE64.encode_append(postcard::to_allocvec(self).expect("every list has a length"), &mut label);
        EncodedDigest { data: label, fresh: true }
    }
}

/// Each of a label's three fields is 16 hexadecimal digits and a space.
const FIELD_LENGTH: usize = 17;
/// The length of the first two fields, which every version of one transcript shares.
pub const UNVERSIONED_LABEL_LENGTH: usize = 2 * FIELD_LENGTH;
pub const LABEL_LENGTH: usize = 3 * FIELD_LENGTH;

/// The start of an encoded digest: the request's fingerprint, a hash of the transcript's name and a hash of its version.
/// The cache finds a digest by its label, without decoding it.
pub fn label(fingerprint: u64, transcript: &TranscriptInfo) -> String {
    let version = text::hash([&transcript.version, transcript.session.as_deref().unwrap_or_default()]);
    format!("{}{:016x} {version:016x} ", request_label(fingerprint), text::hash([&*transcript.name]))
}

/// The first field of a label, which every digest for one request shares.
pub fn request_label(fingerprint: u64) -> String {
    format!("{fingerprint:016x} ")
}

/// Fails if any digest is damaged or was built for another request.
pub fn decode(request: &JudgeRequest, digests: &[EncodedDigest]) -> Result<Vec<TranscriptDigest>> {
    let label = request_label(request.fingerprint());
    digests.iter().map(|digest| decode_one(&label, &digest.data)).collect::<Option<_>>().ok_or_else(|| {
        let problem = Problem::new("bad-digest", "a digest is damaged, or was made for other rules");
        problem.help("scan the transcript again with these rules").invalid()
    })
}

fn decode_one(request_label: &str, data: &str) -> Option<TranscriptDigest> {
    if !data.starts_with(request_label) {
        return None;
    }
    let bytes = BASE64.decode_to_vec(data.get(LABEL_LENGTH..)?).ok()?;
    postcard::from_bytes(&bytes).ok()
}
