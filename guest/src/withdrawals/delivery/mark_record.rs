//! The stored format of a mark: the records that hooks append to a mark's file.
//!
//! Marks outlive an upgrade of takeback, so the serialized names here must not change.

use serde::{Deserialize, Serialize};

use super::key_set::KeySet;
use super::launch_snapshot::{FileHash, LaunchSnapshot};
use crate::base::time::Timestamp;
use crate::store::project::Project;
use crate::withdrawals::ledger::Bookmark;

/// One line of a mark's file. [`Mark::apply`](super::mark::Mark::apply) gives each its effect.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MarkRecord {
    /// Creates the mark. Two hooks may both find that there is no mark and both append this record. The first one in
    /// the file is used, and later ones are ignored.
    #[serde(rename = "born")]
    Created(Box<MarkHeader>),
    /// We have learned when an undated context began. `missed` holds the rows that were added between then and the
    /// creation of the mark, which the agent is now owed. `began` replaces [`MarkHeader::began`].
    Dated { missed: KeySet, began: Option<Timestamp> },
    /// A call tried to learn when an undated context began, and could not.
    #[serde(rename = "waited")]
    DatingFailed,
    /// The checkout has new remotes. Rows that were skipped as another project's may now apply to it.
    #[serde(rename = "connected")]
    RemotesAdded { remotes: Vec<String> },
    /// The agent is owed the greeting, a summary of the claims that were withdrawn before it started.
    #[serde(rename = "greet")]
    GreetingQueued,
    /// A hook asks for the right to send some rows. It gets that right unless an earlier reservation has one of them.
    Reserved(Reservation),
    /// The notice that was reserved under `ticket` reached the agent.
    Sent { ticket: String },
    /// Like `Sent`, but the client does not keep this notice in the session's history, so a resume loses it.
    SentUntilResume { ticket: String },
    /// The session was resumed. Notices that the client dropped are owed again, and a start time that was only assumed
    /// will now be read from the transcript.
    Resumed,
    /// The notice that was reserved under `ticket` could not be sent. Any hook may reserve its rows again.
    Released { ticket: String },
    /// A hook read the ledger up to a bookmark and found nothing owed, so later hooks can start reading there.
    CaughtUp(Progress),
    /// The client replaced the context with a summary, which may leave out earlier notices. They are owed again.
    Compacted { at: Timestamp },
    /// The agent has worked since the last `Compacted` record. The next such record is therefore a new compaction,
    /// and not a second hook's report of the same one.
    #[serde(rename = "continued")]
    WorkedAfterCompaction,
    /// What the session loaded at its launch. If two hooks both record this, the first snapshot is kept, and the second
    /// can only fill in a missing plugin version.
    Launched(LaunchSnapshot),
    /// The client was restarted on the same context, and loaded its files and its plugin again. The snapshot keeps its
    /// original commit, since the context still dates from then.
    Relaunched(LaunchSnapshot),
    /// The agent is owed this staleness notice. It is ignored if the same text is already queued or sent.
    #[serde(rename = "remarked")]
    StalenessNoticeQueued { text: String },
    /// An instruction file has changed, and the agent is owed the notice that says how.
    #[serde(rename = "changed")]
    FileChanged(FileChange),
    /// The agent is still running. Appending this updates the file's modification time, so the mark does not expire.
    Alive { at: Timestamp },
}

/// The first record of a mark: who the agent is, and what the ledger held when the mark was created.
#[derive(Clone, Serialize, Deserialize)]
pub struct MarkHeader {
    #[serde(rename = "at")]
    pub created_at: Timestamp,
    #[serde(rename = "surface")]
    pub client: String,
    pub session: String,
    pub subagent: Option<String>,
    pub parent: Option<String>,
    #[serde(with = "StoredProject")]
    pub project: Project,
    pub age: ContextAge,
    /// When the context began. A subagent has its parent's time, and a fork its source's. None if that is not known, as
    /// in a mark that version 0.1.0 wrote.
    pub began: Option<Timestamp>,
    /// A place in the ledger. Every row before it is in `known_rows`.
    pub bookmark: Bookmark,
    /// The rows that existed before the agent started, and so are not news to it.
    #[serde(rename = "knew")]
    pub known_rows: KeySet,
    /// The parent's launch snapshot. Set only for subagents.
    #[serde(rename = "outfit")]
    pub parents_launch: Option<LaunchSnapshot>,
}

/// How well we know when the agent's context began, and so whether [`MarkHeader::known_rows`] is right.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ContextAge {
    /// A hook saw the context begin, or its start has been worked out since.
    Known,
    /// The first hook ran in the middle of the session. We assume that the context began with the mark.
    Assumed,
    /// The context is a fork or a resumed session, so it is older than the mark. We do not know yet by how much.
    #[serde(rename = "awaited")]
    Undated,
}

/// Lets serde store [`Project`], which is generated from the WIT.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Project")]
struct StoredProject {
    root: String,
    git_dir: Option<String>,
    remotes: Vec<String>,
}

/// One hook's request to be the only one that sends `keys`.
#[derive(Serialize, Deserialize)]
pub struct Reservation {
    /// A random id, by which the hook later reports whether the notice was sent.
    pub ticket: String,
    pub at: Timestamp,
    pub keys: KeySet,
    /// Where the mark's bookmark moves once the notice is sent. None if the notice does not cover all that is owed.
    pub progress: Option<Progress>,
}

/// A hook's finding that no row before `bookmark` is owed.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Progress {
    /// The mark's epoch when the hook looked. Before the hook's record is appended, another hook may record a
    /// compaction, which makes old rows owed again and starts a new epoch. The finding is then ignored.
    pub epoch: u32,
    pub bookmark: Bookmark,
}

/// A change to one instruction file. A hash of none means that the file is absent or blank.
#[derive(Serialize, Deserialize)]
pub struct FileChange {
    pub file: String,
    /// The version that the agent was last told of. Two hooks may notice the same change and both record it. The first
    /// record moves the mark on to `to`, so the second no longer matches `from` and is ignored.
    pub from: Option<FileHash>,
    pub to: Option<FileHash>,
    /// The notice that describes the change.
    pub text: String,
}
