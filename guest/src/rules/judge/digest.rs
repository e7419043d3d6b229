//! What is left of a transcript once it has been read.

use base64_simd::STANDARD_NO_PAD as BASE64;
use serde::{Deserialize, Serialize};

use super::rules;
use crate::activity::event::CommandEnd;
use crate::base::problem::{Problem, Result};
use crate::base::text;
use crate::base::time::Timestamp;
use crate::base::wit::judging::{Answer, Digest, Docket, Evidence, Origin};
use crate::rules::pattern::Hit;

/// A damaged file has this many of its gaps reported.
const REPORTED_GAPS: usize = 5;

#[derive(Default, Serialize, Deserialize)]
pub struct Reduced {
    pub name: String,
    pub session: String,
    /// Set when the whole file is one subagent's.
    pub agent: Option<String>,
    pub created: Option<Timestamp>,
    pub began: Timestamp,
    pub last_active: Timestamp,
    pub ending: Ending,
    /// Whether its agent began with a history that the file does not hold.
    pub continues: bool,
    /// The subagents that it started, and whose events it does not hold.
    pub spawned: Vec<String>,
    /// Whether its events have times, by which to order them among another file's.
    pub dated: bool,
    /// Each set of instructions that an agent had: `y`, `n` or `?` for each change.
    pub contexts: Vec<String>,
    /// The one that the file's own agent had last.
    pub last_context: u32,
    pub moments: Vec<Moment>,
    /// Counted only when lines are to be cited.
    pub lines: u32,
    /// The events on those lines.
    pub cited: Vec<Moment>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    /// Nothing says that the agent has stopped.
    #[default]
    Open,
    /// Its last turn ended, and the person may go on.
    Resting,
    Final,
}

/// An event that matters to some change.
#[derive(Clone, Serialize, Deserialize)]
pub struct Moment {
    pub kind: Kind,
    pub line: u32,
    /// Its own, or else that of the last event that had one.
    pub time: Option<Timestamp>,
    /// For a command that ran on beside later calls. Few did, and a file may have 250,000 moments.
    pub ended: Option<Box<CommandEnd>>,
    /// A hash of the client's id for it.
    pub id: Option<u64>,
    pub context: u32,
    pub text: Box<str>,
    pub hits: Box<[Hit]>,
    /// For each pattern that matched its output: the pattern, the result's line, and the matching text.
    pub quotes: Box<[(u32, u32, String)]>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Act,
    Prompt,
    Gap,
}

impl Reduced {
    /// `change` counts among the docket's changes that have not ended.
    pub fn loaded(&self, context: u32, change: usize) -> Answer {
        match self.contexts.get(context as usize).and_then(|answers| answers.as_bytes().get(change)) {
            Some(b'y') => Answer::Yes,
            Some(b'n') => Answer::No,
            _ => Answer::Unknown,
        }
    }

    pub fn evidence(&self, line: u32, text: &str) -> Evidence {
        Evidence { file: self.name.clone(), line, text: text.to_owned() }
    }

    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        let gaps = self.moments.iter().filter(|moment| moment.kind == Kind::Gap).take(REPORTED_GAPS);
        gaps.map(|gap| Problem::new("damaged-transcript", &*gap.text).in_file(&self.name).at_line(gap.line))
    }

    /// One line: the [`label`], then postcard in Base64. Only the build that wrote it reads it.
    pub fn encode(&self, mut label: String) -> Digest {
        BASE64.encode_append(postcard::to_allocvec(self).expect("every list has a length"), &mut label);
        Digest { data: label, fresh: true }
    }
}

/// The length of a label's part that names the docket, of that and the transcript, and of the whole.
pub const DOCKET_LABEL: usize = 17;
pub const TRANSCRIPT_LABEL: usize = 2 * DOCKET_LABEL;
pub const LABEL: usize = 3 * DOCKET_LABEL;

/// Says what a digest was made from, so that the cache can be searched without parsing it.
pub fn label(fingerprint: u64, origin: &Origin) -> String {
    let version = text::hash([&origin.version, origin.session.as_deref().unwrap_or_default()]);
    format!("{}{:016x} {version:016x} ", docket_label(fingerprint), text::hash([&*origin.name]))
}

pub fn docket_label(fingerprint: u64) -> String {
    format!("{fingerprint:016x} ")
}

pub fn decode(docket: &Docket, digests: &[Digest]) -> Result<Vec<Reduced>> {
    let label = docket_label(rules::fingerprint(docket));
    let decode = |digest: &Digest| {
        let encoded = digest.data.get(LABEL..).filter(|_| digest.data.starts_with(&label))?;
        postcard::from_bytes(&BASE64.decode_to_vec(encoded).ok()?).ok()
    };
    digests.iter().map(decode).collect::<Option<_>>().ok_or_else(|| {
        let problem = Problem::new("bad-digest", "a digest is damaged, or was made for another docket");
        problem.help("scan the transcript again with this docket").invalid()
    })
}
