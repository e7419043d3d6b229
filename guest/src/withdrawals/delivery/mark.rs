//! What one agent was born knowing and has been sent since.
//!
//! A mark is a log that only grows. Parallel hooks have no lock, but they do see appends in one order: each appends
//! its reservation and reads the log back, and the earlier of two that overlap wins.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::launch_snapshot::{Digest, Digests, LaunchSnapshot};
use crate::base::problem::Result;
use crate::base::time::{SECOND, Timestamp};
use crate::base::wit::sessions::Agent;
use crate::store::jsonl;
use crate::store::platform::{Durability, File, Platform, Tier};
use crate::store::project::Project;
use crate::withdrawals::ledger::{Bookmark, RowKey};

pub const FOLDER: &str = "takeback/marks";

/// How long a reservation keeps other hooks from a row. After that its hook is taken to have crashed.
pub const LEASE: Timestamp = 5 * SECOND;

/// Stands for the summary that a session gets at its start.
pub const GREETING: RowKey = RowKey(0);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Record {
    /// Only the first counts.
    Born(Box<Birth>),
    /// The transcript showed that the context is older than these rows.
    Dated {
        missed: Keys,
    },
    /// A call found nothing to date the context by.
    Waited,
    /// The project has gained remotes, so rows that were passed over may apply to it.
    Connected {
        remotes: Vec<String>,
    },
    /// The agent is owed the [`GREETING`].
    Greet,
    Reserved(Reservation),
    Sent {
        ticket: String,
    },
    /// Sent by a route that the client does not keep in the session's history.
    SentUntilResume {
        ticket: String,
    },
    /// What was sent that way is owed again, and an assumed age is awaited.
    Resumed,
    Released {
        ticket: String,
    },
    /// Nothing before the bookmark is owed.
    CaughtUp(Progress),
    Compacted {
        at: Timestamp,
    },
    /// The agent went on working after a compaction, so the next one is no echo of it.
    Continued,
    /// Only the first counts, though a later one may name the plugin.
    Launched(LaunchSnapshot),
    /// The client read its files and its plugin anew. The context is as old as before, and so is the commit.
    Relaunched(LaunchSnapshot),
    /// The agent is owed these words, unless it already is or was.
    Remarked {
        text: String,
    },
    Changed(Change),
    /// Only keeps the file's modification time fresh.
    Alive {
        at: Timestamp,
    },
}

/// It counts only while the file is described as `from`, so that parallel hooks record it once.
#[derive(Serialize, Deserialize)]
pub struct Change {
    pub file: String,
    pub from: Option<Digest>,
    pub to: Option<Digest>,
    pub text: String,
}

/// Words about the agent's surroundings, which are owed, reserved and sent as a row is.
pub struct Remark {
    pub key: RowKey,
    pub text: String,
    /// The file whose change it describes.
    pub file: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Birth {
    pub at: Timestamp,
    pub surface: String,
    pub session: String,
    pub subagent: Option<String>,
    pub parent: Option<String>,
    #[serde(with = "StoredProject")]
    pub project: Project,
    pub age: Age,
    /// Every row before this is in `knew`.
    pub bookmark: Bookmark,
    pub knew: Keys,
    /// A subagent's parent's.
    pub outfit: Option<LaunchSnapshot>,
}

/// Whether [`Birth::knew`] goes back to when the context began.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Age {
    Known,
    /// The agent was met in mid-run, and is taken to be as old as its mark until it is resumed.
    Assumed,
    /// The context is older than the mark, and nothing has shown yet by how much.
    Awaited,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Project")]
struct StoredProject {
    root: String,
    git_dir: Option<String>,
    remotes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Reservation {
    pub ticket: String,
    pub at: Timestamp,
    pub keys: Keys,
    /// Set when nothing else is owed.
    pub progress: Option<Progress>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Progress {
    /// [`Mark::epoch`] when this was found. In a later epoch, more is owed.
    pub epoch: u32,
    pub bookmark: Bookmark,
}

/// The state that a log adds up to.
pub struct Mark {
    pub birth: Birth,
    /// Counts the times that rows before the bookmark became owed again.
    pub epoch: u32,
    pub bookmark: Bookmark,
    /// When the context was compacted, if nothing has happened since.
    pub just_compacted: Option<Timestamp>,
    /// How many calls found nothing to date it by.
    pub waits: u32,
    pub was_greeted: bool,
    pub outfit: Option<LaunchSnapshot>,
    /// The files as the agent has them once it is sent every remark.
    pub described: Digests,
    pub last_alive: Timestamp,
    remarks: Vec<Remark>,
    sent: BTreeSet<RowKey>,
    /// Those of `sent` that a resume drops.
    fleeting: BTreeSet<RowKey>,
    reservations: Vec<Reservation>,
}

impl Mark {
    fn new(birth: Birth) -> Self {
        Self {
            epoch: 0,
            bookmark: birth.bookmark,
            just_compacted: None,
            waits: 0,
            was_greeted: false,
            outfit: birth.outfit.clone(),
            described: files_of(birth.outfit.as_ref()),
            last_alive: birth.at,
            remarks: Vec::new(),
            sent: BTreeSet::new(),
            fleeting: BTreeSet::new(),
            reservations: Vec::new(),
            birth,
        }
    }

    pub fn is_undated(&self) -> bool {
        self.birth.age == Age::Awaited
    }

    pub fn has_remark(&self, text: &str) -> bool {
        self.remarks.iter().any(|remark| remark.text == text)
    }

    pub fn owed_remarks(&self) -> impl Iterator<Item = &Remark> {
        self.remarks.iter().filter(|remark| self.is_owed(remark.key))
    }

    pub fn is_owed(&self, key: RowKey) -> bool {
        let is_due = if key == GREETING { self.was_greeted } else { !self.birth.knew.0.contains(&key) };
        is_due && !self.sent.contains(&key)
    }

    pub fn is_reserved(&self, key: RowKey, now: Timestamp) -> bool {
        self.reservations.iter().any(|held| (now - held.at).abs() < LEASE && held.keys.0.contains(&key))
    }

    pub fn holds(&self, ticket: &str) -> bool {
        self.reservations.iter().any(|held| held.ticket == ticket)
    }

    pub fn has_fleeting(&self) -> bool {
        !self.fleeting.is_empty()
    }

    fn apply(&mut self, record: Record) {
        match record {
            Record::Born(_) => {}
            Record::Dated { missed } => {
                if self.is_undated() {
                    self.birth.age = Age::Known;
                    self.birth.knew.0.retain(|key| !missed.0.contains(key));
                    self.rewind_past_birth();
                }
            }
            Record::Waited => self.waits += 1,
            Record::Connected { mut remotes } => {
                remotes.retain(|remote| !self.birth.project.remotes.contains(remote));
                if !remotes.is_empty() {
                    self.birth.project.remotes.append(&mut remotes);
                    self.rewind_past_birth();
                }
            }
            Record::Greet => self.was_greeted = true,
            Record::Reserved(wanted) => {
                if wanted.keys.0.iter().all(|&key| self.is_owed(key) && !self.is_reserved(key, wanted.at)) {
                    self.reservations.push(wanted);
                }
            }
            Record::Sent { ticket } => drop(self.send(&ticket)),
            Record::SentUntilResume { ticket } => {
                let keys = self.send(&ticket);
                self.fleeting.extend(keys.0);
            }
            Record::Resumed => self.resume(),
            Record::Released { ticket } => drop(self.take_reservation(&ticket)),
            Record::CaughtUp(progress) => self.advance(progress),
            Record::Compacted { at } => {
                if self.just_compacted.is_none_or(|last| (at - last).abs() >= LEASE) {
                    self.just_compacted = Some(at);
                    self.sent.retain(|&key| key == GREETING);
                    self.fleeting.clear();
                    self.reservations.clear();
                    // What is still stale is worked out afresh, rather than told change by change.
                    self.remarks.clear();
                    self.described = files_of(self.outfit.as_ref());
                    self.rewind();
                }
            }
            Record::Continued => self.just_compacted = None,
            Record::Launched(new) | Record::Relaunched(new) if self.outfit.is_none() => {
                self.described = new.files.clone();
                self.outfit = Some(new);
            }
            Record::Launched(new) => {
                self.outfit = self.outfit.take().map(|old| LaunchSnapshot { plugin: old.plugin.or(new.plugin), ..old });
            }
            Record::Relaunched(new) => {
                let renew = |old: LaunchSnapshot| LaunchSnapshot {
                    commit: old.commit,
                    plugin: new.plugin.or(old.plugin),
                    ..new
                };
                self.outfit = self.outfit.take().map(renew);
            }
            Record::Remarked { text } if self.has_remark(&text) => {}
            Record::Remarked { text } => self.add_remark(text, None),
            Record::Changed(change) if self.described.get(&change.file) != change.from.as_ref() => {}
            Record::Changed(Change { file, to, text, .. }) => {
                self.described.remove(&file);
                self.described.extend(to.map(|digest| (file.clone(), digest)));
                self.add_remark(text, Some(file));
            }
            Record::Alive { at } => self.last_alive = at,
        }
    }

    fn resume(&mut self) {
        if self.birth.age == Age::Assumed {
            self.birth.age = Age::Awaited;
        }
        if self.has_fleeting() {
            let dropped = std::mem::take(&mut self.fleeting);
            self.sent.retain(|key| !dropped.contains(key));
            self.rewind();
        }
    }

    /// A line that is changed back and forth is news each time, so the key counts the remarks before it.
    fn add_remark(&mut self, text: String, file: Option<String>) {
        let key = RowKey(xxh3_64_with_seed(text.as_bytes(), self.remarks.len() as u64));
        self.remarks.push(Remark { key, text, file });
    }

    /// Returns what the ticket had reserved.
    fn send(&mut self, ticket: &str) -> Keys {
        let Some(Reservation { keys, progress, .. }) = self.take_reservation(ticket) else { return Keys::default() };
        self.sent.extend(&keys.0);
        progress.into_iter().for_each(|progress| self.advance(progress));
        keys
    }

    fn take_reservation(&mut self, ticket: &str) -> Option<Reservation> {
        self.reservations.extract_if(.., |held| held.ticket == ticket).next()
    }

    fn advance(&mut self, progress: Progress) {
        if progress.epoch == self.epoch {
            self.bookmark = progress.bookmark;
        }
    }

    fn rewind(&mut self) {
        self.epoch += 1;
        self.bookmark = self.birth.bookmark;
    }

    fn rewind_past_birth(&mut self) {
        self.birth.bookmark = Bookmark::default();
        self.rewind();
    }
}

fn files_of(outfit: Option<&LaunchSnapshot>) -> Digests {
    outfit.map(|outfit| outfit.files.clone()).unwrap_or_default()
}

/// The file that holds a mark.
pub struct Log<'p>(pub File<'p>);

impl<'p> Log<'p> {
    pub fn of(platform: &'p dyn Platform, agent: &Agent) -> Self {
        let readable: String = agent.session.chars().filter(char::is_ascii_alphanumeric).take(32).collect();
        let hash = xxh3_64(jsonl::line(&(&agent.session, &agent.subagent)).as_bytes());
        Self(File::new(platform, Tier::Machine, format!("{FOLDER}/{readable}-{hash:016x}.jsonl")))
    }

    /// None when there is no mark, or its birth cannot be read. Any other damaged record is passed over, which at worst
    /// repeats a notice.
    pub fn read(&self) -> Result<Option<Mark>> {
        let mut mark: Option<Mark> = None;
        for (_, line) in jsonl::numbered(&self.0.read()?) {
            match (&mut mark, serde_json::from_str(line)) {
                (Some(mark), Ok(record)) => mark.apply(record),
                (None, Ok(Record::Born(birth))) => mark = Some(Mark::new(*birth)),
                _ => {}
            }
        }
        Ok(mark)
    }

    /// Each record opens a new line, in case the last was torn. A loss of power ends the session too, so none is synced.
    pub fn append(&self, record: &Record) -> Result<()> {
        self.0.append(&format!("\n{}", jsonl::line(record).trim_end()), Durability::Process)
    }
}

/// Stored as one string of 16 hexadecimal digits a key, since a birth holds the whole ledger's.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Keys(pub BTreeSet<RowKey>);

impl FromIterator<RowKey> for Keys {
    fn from_iter<I: IntoIterator<Item = RowKey>>(keys: I) -> Self {
        Self(keys.into_iter().collect())
    }
}

impl From<Keys> for String {
    fn from(keys: Keys) -> Self {
        keys.0.iter().fold(Self::new(), |mut digits, key| {
            let _ = write!(digits, "{:016x}", key.0);
            digits
        })
    }
}

impl TryFrom<String> for Keys {
    type Error = &'static str;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        let (keys, rest) = digits.as_bytes().as_chunks::<16>();
        // Every visit reads these, and random digits defeat the branch predictor in `from_str_radix`.
        let are_digits = digits.bytes().fold(true, |all, byte| all & byte.is_ascii_hexdigit());
        let key = |key: &[u8; 16]| key.iter().fold(0, |key, &digit| key << 4 | u64::from(digit % 16 + digit / 64 * 9));
        (are_digits && rest.is_empty()).then(|| keys.iter().map(key).map(RowKey).collect()).ok_or("not a list of keys")
    }
}
