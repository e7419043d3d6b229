//! The ledger as one project sees it: each row once, with its standing.

use super::row::{LedgerRow, RowKey};
use crate::base::problem::Problem;
use crate::base::wit::ledger::Standing;
use crate::store::row_scope::RowCopies;

/// The rows of both tiers that apply to one project.
#[derive(Default)]
pub struct Ledger {
    /// Oldest first. Rows without a date come before all others.
    pub entries: Vec<LedgerEntry>,
    /// What could not be read. The other rows are in `entries` regardless.
    pub problems: Vec<Problem>,
}

/// One row of the ledger. A row is usually stored in both tiers, and all its copies make one entry.
pub struct LedgerEntry {
    /// The first copy that belongs to this repository, or the first copy of all if none does. Its `phrasings` are
    /// gathered from every copy.
    pub row: LedgerRow,
    pub key: RowKey,
    /// The stored JSON of the copy in `row`.
    pub json: String,
    pub(crate) copies: RowCopies,
    pub standing: Standing,
}

impl Ledger {
    /// The withdrawals that have not been reinstated, oldest first.
    pub fn in_force(&self) -> impl DoubleEndedIterator<Item = &LedgerEntry> {
        self.entries.iter().filter(|entry| entry.standing == Standing::InForce)
    }

    /// A claim can be withdrawn twice, and reinstating one withdrawal leaves the other in force. Given a reinstatement
    /// or a reinstated withdrawal, this finds such another withdrawal of the same claim.
    pub(crate) fn other_withdrawal_in_force(&self, entry: &LedgerEntry) -> Option<&LedgerEntry> {
        let row = &entry.row;
        let claim = match (entry.standing, &row.reinstated_claim) {
            (Standing::InForce, _) => return None,
            (Standing::Reinstated, _) => &row.claim,
            (Standing::Reinstatement, Some(claim)) => claim,
            (Standing::Reinstatement, None) => &self.entries.iter().find(|other| row.takes_back(&other.row))?.row.claim,
        };
        self.in_force().rfind(|other| other.row.has_claim(claim))
    }
}
