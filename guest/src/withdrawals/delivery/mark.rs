//! A mark: what one agent knew at its start, and what it has been sent since.
//!
//! Several hooks can run at once for one agent, and they share no lock. If each one checked the mark and then sent what
//! was owed, the agent would get a notice twice. So a hook first appends a reservation, and then reads the file back.
//! All hooks see the appends in the same order, so they agree that the earlier of two overlapping reservations wins.

use std::collections::BTreeSet;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::key_set::KeySet;
use super::launch_snapshot::{FileHashes, LaunchSnapshot};
use super::mark_record::{ContextAge, FileChange, MarkHeader, MarkRecord, Progress, Reservation};
use crate::base::time::{SECOND, Timestamp};
use crate::withdrawals::ledger::{Bookmark, RowKey};

/// How long a reservation lasts. If its hook has not reported back by then, we assume that the hook crashed, and
/// another may send the rows.
pub const LEASE: Timestamp = 5 * SECOND;

/// The key under which the greeting is reserved and sent, as if it were a row. The greeting is the summary of
/// withdrawn claims that a session gets at its start.
pub const GREETING: RowKey = RowKey(0);

/// The state of a mark, made by applying the records of its file in order.
pub struct Mark {
    pub header: MarkHeader,
    /// Goes up each time the bookmark is moved back. See [`Progress::epoch`].
    pub epoch: u32,
    /// No row before this place in the ledger is owed.
    pub bookmark: Bookmark,
    /// The time of the last compaction. None once the agent has gone back to work.
    pub just_compacted: Option<Timestamp>,
    /// How many calls have tried and failed to learn when the context began.
    pub dating_failures: u32,
    pub greeting_queued: bool,
    pub launch: Option<LaunchSnapshot>,
    /// The version of each instruction file that the agent will know once all queued staleness notices are sent.
    pub reported_files: FileHashes,
    pub last_alive: Timestamp,
    staleness_notices: Vec<StalenessNotice>,
    sent: BTreeSet<RowKey>,
    /// The part of `sent` that the client will drop when the session is resumed.
    lost_on_resume: BTreeSet<RowKey>,
    /// The reservations that were granted, and are neither acknowledged nor released yet.
    reservations: Vec<Reservation>,
}

/// A queued notice about an instruction file or the plugin. It has a key, so it is reserved and sent just as a row is.
pub struct StalenessNotice {
    pub key: RowKey,
    pub text: String,
    /// The file's name, if the notice describes a change to a file.
    pub file: Option<String>,
}

impl Mark {
    pub fn new(header: MarkHeader) -> Self {
        Self {
            epoch: 0,
            bookmark: header.bookmark,
            just_compacted: None,
            dating_failures: 0,
            greeting_queued: false,
            launch: header.parents_launch.clone(),
            reported_files: files_of(header.parents_launch.as_ref()),
            last_alive: header.created_at,
            staleness_notices: Vec::new(),
            sent: BTreeSet::new(),
            lost_on_resume: BTreeSet::new(),
            reservations: Vec::new(),
            header,
        }
    }

    pub fn is_undated(&self) -> bool {
        self.header.age == ContextAge::Undated
    }

    /// When the agent's session began, if that is known.
    pub fn session_began(&self) -> Option<Timestamp> {
        if self.is_undated() { None } else { self.header.began }
    }

    pub fn has_staleness_notice(&self, text: &str) -> bool {
        self.staleness_notices.iter().any(|notice| notice.text == text)
    }

    pub fn has_staleness_notice_with(&self, part: &str) -> bool {
        self.staleness_notices.iter().any(|notice| notice.text.contains(part))
    }

    /// The text of each staleness notice that is queued, or was sent since the last compaction.
    pub fn staleness_texts(&self) -> impl Iterator<Item = &str> {
        self.staleness_notices.iter().map(|notice| notice.text.as_str())
    }

    pub fn owed_staleness_notices(&self) -> impl Iterator<Item = &StalenessNotice> {
        self.staleness_notices.iter().filter(|notice| self.is_owed(notice.key))
    }

    /// Whether the agent has yet to be sent the row, the staleness notice or the greeting that has this key.
    pub fn is_owed(&self, key: RowKey) -> bool {
        let is_news = if key == GREETING { self.greeting_queued } else { !self.header.known_rows.contains(&key) };
        is_news && !self.sent.contains(&key)
    }

    pub fn is_reserved(&self, key: RowKey, now: Timestamp) -> bool {
        self.reservations.iter().any(|granted| (now - granted.at).abs() < LEASE && granted.keys.contains(&key))
    }

    /// Whether the reservation with this ticket was granted.
    pub fn has_reservation(&self, ticket: &str) -> bool {
        self.reservations.iter().any(|granted| granted.ticket == ticket)
    }

    pub fn has_notices_lost_on_resume(&self) -> bool {
        !self.lost_on_resume.is_empty()
    }

    /// Applies the next record of the mark's file.
    pub fn apply(&mut self, record: MarkRecord) {
        match record {
            MarkRecord::Created(_) => {}
            MarkRecord::Dated { missed, began } => self.date(&missed, began),
            MarkRecord::DatingFailed => self.dating_failures += 1,
            MarkRecord::RemotesAdded { remotes } => self.add_remotes(remotes),
            MarkRecord::GreetingQueued => self.greeting_queued = true,
            MarkRecord::Reserved(reservation) => self.grant_if_free(reservation),
            MarkRecord::Sent { ticket } => drop(self.count_as_sent(&ticket)),
            MarkRecord::SentUntilResume { ticket } => {
                let keys = self.count_as_sent(&ticket);
                self.lost_on_resume.extend(keys.iter());
            }
            MarkRecord::Resumed => self.resume(),
            MarkRecord::Released { ticket } => drop(self.take_reservation(&ticket)),
            MarkRecord::CaughtUp(progress) => self.advance(progress),
            MarkRecord::Compacted { at } => self.compact(at),
            MarkRecord::WorkedAfterCompaction => self.just_compacted = None,
            MarkRecord::Launched(new) => match self.launch.take() {
                Some(old) => self.launch = Some(LaunchSnapshot { plugin: old.plugin.or(new.plugin), ..old }),
                None => self.set_first_launch(new),
            },
            MarkRecord::Relaunched(new) => match self.launch.take() {
                Some(old) => {
                    self.launch = Some(LaunchSnapshot { commit: old.commit, plugin: new.plugin.or(old.plugin), ..new });
                }
                None => self.set_first_launch(new),
            },
            MarkRecord::StalenessNoticeQueued { text } => {
                if !self.has_staleness_notice(&text) {
                    self.queue_staleness_notice(text, None);
                }
            }
            MarkRecord::FileChanged(change) => self.change_file(change),
            MarkRecord::Alive { at } => self.last_alive = at,
        }
    }

    fn date(&mut self, missed: &KeySet, began: Option<Timestamp>) {
        // Two hooks may both date the mark. The first answer stands.
        if self.is_undated() {
            self.header.age = ContextAge::Known;
            self.header.began = began;
            self.header.known_rows.retain(|key| !missed.contains(key));
            self.rewind_to_top_of_ledger();
        }
    }

    fn add_remotes(&mut self, mut remotes: Vec<String>) {
        remotes.retain(|remote| !self.header.project.remotes.contains(remote));
        if !remotes.is_empty() {
            self.header.project.remotes.append(&mut remotes);
            self.rewind_to_top_of_ledger();
        }
    }

    /// Grants a reservation unless another hook has reserved or sent any part of it. Expiry is judged at the time in
    /// the record, not the present time, so that every reader of the file reaches the same answer.
    fn grant_if_free(&mut self, wanted: Reservation) {
        if wanted.keys.iter().all(|&key| self.is_owed(key) && !self.is_reserved(key, wanted.at)) {
            self.reservations.push(wanted);
        }
    }

    fn resume(&mut self) {
        if self.header.age == ContextAge::Assumed {
            self.header.age = ContextAge::Undated;
        }
        if self.has_notices_lost_on_resume() {
            let lost = std::mem::take(&mut self.lost_on_resume);
            self.sent.retain(|key| !lost.contains(key));
            self.rewind_to_agents_start();
        }
    }

    /// Makes everything that was sent owed again, except the greeting.
    fn compact(&mut self, at: Timestamp) {
        // Two hooks may report one compaction. If the second report counted too, it would undo the first hook's notice
        // and the agent would get it twice.
        if self.just_compacted.is_some_and(|last| (at - last).abs() < LEASE) {
            return;
        }
        self.just_compacted = Some(at);
        self.sent.retain(|&key| key == GREETING);
        self.lost_on_resume.clear();
        self.reservations.clear();
        // Each file is compared with the launch snapshot again. The agent then gets one notice for the file, and not
        // one for every edit that was made to it.
        self.staleness_notices.clear();
        self.reported_files = files_of(self.launch.as_ref());
        self.rewind_to_agents_start();
    }

    fn set_first_launch(&mut self, launch: LaunchSnapshot) {
        self.reported_files = launch.files.clone();
        self.launch = Some(launch);
    }

    fn change_file(&mut self, FileChange { file, from, to, text }: FileChange) {
        if self.reported_files.get(&file) != from.as_ref() {
            return;
        }
        match to {
            Some(hash) => self.reported_files.insert(file.clone(), hash),
            None => self.reported_files.remove(&file),
        };
        self.queue_staleness_notice(text, Some(file));
    }

    fn queue_staleness_notice(&mut self, text: String, file: Option<String>) {
        // A file that is edited, reverted and edited again gives the same text twice, and both must be sent. So the key
        // also depends on the notice's position in the queue.
        let key = RowKey(xxh3_64_with_seed(text.as_bytes(), self.staleness_notices.len() as u64));
        self.staleness_notices.push(StalenessNotice { key, text, file });
    }

    /// Counts the keys that `ticket` reserved as sent, and returns them.
    fn count_as_sent(&mut self, ticket: &str) -> KeySet {
        let Some(Reservation { keys, progress, .. }) = self.take_reservation(ticket) else { return KeySet::default() };
        self.sent.extend(keys.iter());
        if let Some(progress) = progress {
            self.advance(progress);
        }
        keys
    }

    fn take_reservation(&mut self, ticket: &str) -> Option<Reservation> {
        let position = self.reservations.iter().position(|granted| granted.ticket == ticket)?;
        Some(self.reservations.remove(position))
    }

    fn advance(&mut self, progress: Progress) {
        if progress.epoch == self.epoch {
            self.bookmark = progress.bookmark;
        }
    }

    fn rewind_to_agents_start(&mut self) {
        self.epoch += 1;
        self.bookmark = self.header.bookmark;
    }

    fn rewind_to_top_of_ledger(&mut self) {
        self.header.bookmark = Bookmark::default();
        self.rewind_to_agents_start();
    }
}

fn files_of(launch: Option<&LaunchSnapshot>) -> FileHashes {
    launch.map(|launch| launch.files.clone()).unwrap_or_default()
}
