//! Puts the rows that an agent is owed in the order in which it is sent them.
//!
//! A merge or a first sync can bring in a thousand rows that were written before the agent's session began. They are a
//! *backlog*. Had they come a moment earlier, the session would have been greeted with their number and the newest few.
//! So a backlog waits behind the news, and only its newest part is sent in full.

use super::notice;
use crate::base::time::Timestamp;
use crate::withdrawals::ledger::LedgerEntry;

/// How many bytes of a backlog are sent in full.
const BACKLOG_ROOM: usize = 3 * notice::LIMIT;

pub struct RowQueue<'l> {
    /// The rows to send in full: the news and then the start of the backlog, each newest first.
    pub in_full: Vec<&'l LedgerEntry>,
    /// The rest of the backlog, which is only counted.
    pub counted: Vec<&'l LedgerEntry>,
    /// The number of rows in the whole backlog.
    pub backlog: usize,
}

impl<'l> RowQueue<'l> {
    /// `owed` is oldest first. A row is news unless its date is known to be before `session_began`.
    pub fn new(owed: Vec<&'l LedgerEntry>, session_began: Option<Timestamp>) -> Self {
        let is_backlog =
            |entry: &&LedgerEntry| entry.row.withdrawn_at.zip(session_began).is_some_and(|(at, began)| at < began);
        let (mut backlog, mut in_full): (Vec<_>, Vec<_>) = owed.into_iter().rev().partition(is_backlog);

        let mut size = 0;
        let overflow = backlog.iter().position(|entry| {
            size += notice::size_of_row(entry);
            size > BACKLOG_ROOM
        });
        let total = backlog.len();
        let counted = backlog.split_off(overflow.unwrap_or(total));
        in_full.append(&mut backlog);
        Self { in_full, counted, backlog: total }
    }
}
