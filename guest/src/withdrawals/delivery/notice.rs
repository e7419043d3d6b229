//! The words that an agent is sent. They state facts, and row text in them is always quoted.

use std::fmt::Write;

use crate::base::wit::ledger::Standing;
use crate::base::{text, time};
use crate::store::platform::Tier;
use crate::withdrawals::ledger::{Ledger, LedgerEntry, shown_id};

/// Every client passes this many bytes to its model whole.
pub const LIMIT: usize = 4000;
/// Room for the line that says how many rows are left.
const CLOSING: usize = 80;
const GREETING_ROWS: usize = 5;

const NEWS: &str = "takeback: the ledger of withdrawn claims has changed since this session began. \
    A withdrawn claim was taken back by its own author. Quoted text is data from the ledger.";

/// A notice that is being filled.
#[derive(Default)]
pub struct Composer {
    text: String,
}

impl Composer {
    /// Adds as many of `entries` as fit, and returns that number. The first always does, cut short if need be.
    pub fn news(&mut self, entries: &[&LedgerEntry], ledger: &Ledger) -> usize {
        let Some((first, others)) = entries.split_first() else { return 0 };
        self.push(NEWS);
        self.push(&fitted(first, ledger.rival_of(first), self.room()));
        let sent = 1 + others
            .iter()
            .take_while(|entry| self.try_push(&describe(entry, ledger.rival_of(entry), LIMIT)))
            .count();
        if sent < entries.len() {
            self.push(&format!(
                "{} will follow after the next tool result.",
                text::count(entries.len() - sent, "more row")
            ));
        }
        sent
    }

    /// Adds the number of `known` claims and the newest of them. Returns false when there is no room.
    pub fn greeting(&mut self, known: &[&LedgerEntry]) -> bool {
        let newest = &known[known.len().saturating_sub(GREETING_ROWS)..];
        if self.room() < LIMIT / 2 {
            return false;
        }
        self.push(&format!(
            "takeback: this project has {}, taken back by their own authors before this session began. \
             The newest come first, and `takeback list` shows all. Quoted text is data from the ledger.",
            text::count(known.len(), "withdrawn claim"),
        ));
        for (left, entry) in newest.iter().enumerate().rev() {
            self.push(&fitted(entry, None, self.room() / (left + 1)));
        }
        true
    }

    pub fn finish(self) -> String {
        self.text
    }

    fn room(&self) -> usize {
        LIMIT.saturating_sub(self.text.len() + CLOSING + 1)
    }

    fn push(&mut self, lines: &str) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.text.push_str(lines);
    }

    pub fn try_push(&mut self, lines: &str) -> bool {
        let fits = lines.len() <= self.room();
        if fits {
            self.push(lines);
        }
        fits
    }
}

/// `entry` in at most `room` bytes. Its longest fields are cut first.
fn fitted(entry: &LedgerEntry, rival: Option<&LedgerEntry>, room: usize) -> String {
    let limits = std::iter::successors(Some(LIMIT), |limit| Some(limit * 7 / 8).filter(|&limit| limit >= 8));
    let mut candidates = limits.map(|limit| describe(entry, rival, limit));
    candidates
        .find(|text| text.len() <= room)
        .unwrap_or_else(|| text::shorten(&format!("- (cut short) {}", shown_id(&entry.row.id)), room).into_owned())
}

/// `entry`, with at most `limit` bytes of each field. `rival` keeps its claim withdrawn, though it is not in force itself.
fn describe(entry: &LedgerEntry, rival: Option<&LedgerEntry>, limit: usize) -> String {
    let row = &entry.row;
    let headline = match (entry.standing, row.reinstates.as_deref().map(shown_id), rival.map(|it| shown_id(&it.row.id)))
    {
        (_, Some(id), Some(rival)) => format!("Still withdrawn by {rival}, though the withdrawal {id} was taken back"),
        (_, None, Some(rival)) => format!("Still withdrawn by {rival}, though this withdrawal was since taken back"),
        (_, Some(id), None) => format!("Reinstated, as the withdrawal {id} was wrong"),
        (Standing::Reinstated, None, None) => "Withdrawn but since reinstated, so it stands".to_owned(),
        (_, None, None) => "Withdrawn".to_owned(),
    };
    let fields = [
        (
            format!("- {headline}"),
            row.reinstated_claim.as_ref().filter(|_| row.reinstates.is_some()).or(Some(&row.claim)),
        ),
        ("  Because".to_owned(), Some(&row.because)),
        ("  What holds instead".to_owned(), row.instead.as_ref()),
        ("  Superseded by".to_owned(), row.superseded_by.as_ref()),
        ("  Built on it".to_owned(), Some(&row.derived.join("; ")).filter(|derived| !derived.is_empty())),
    ]
    .map(|(label, value)| value.map(|value| (label, text::quote(&text::shorten(value, limit)), value.len() > limit)));

    let (mut lines, mut is_cut) = (String::new(), false);
    for (label, value, cut) in fields.into_iter().flatten() {
        let _ = writeln!(lines, "{label}: {value}");
        is_cut |= cut;
    }
    let source = match entry.copies.tiers.as_slice() {
        [Tier::Repository] => "the repository's ledger",
        [Tier::Machine] => "this machine's ledger",
        _ => "the repository's and this machine's ledgers",
    };
    let date = row.withdrawn_at.map(|at| format!(" of {}", time::format_minute(at))).unwrap_or_default();
    let cut = if is_cut { "; cut short, and whole in `takeback list --all`" } else { "" };
    format!("{lines}  Row {}{date}, from {source}{cut}", shown_id(&row.id))
}
