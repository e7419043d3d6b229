//! The ledger: the record of withdrawn claims, and of withdrawals that were taken back.
//!
//! The ledger is two append-only files, one in each tier. [`withdraw`] and [`reinstate`] add rows to them.
//!
//! - A [`LedgerRow`] is one parsed line. Its [`RowKey`] is the same for every copy of the row.
//! - A [`Ledger`] is both files merged for one project, with one [`LedgerEntry`] for each row.
//! - A [`LedgerSnapshot`] is the unparsed text of both files. With a [`Bookmark`] from an earlier snapshot, it parses
//!   only the rows that were added since, which keeps hooks fast on a long ledger.

mod builder;
mod entries;
mod row;
mod snapshot;
#[cfg(test)]
pub(crate) mod tests;
mod write;

pub use entries::{Ledger, LedgerEntry};
pub(crate) use row::shown_id;
pub use row::{LedgerRow, RowKey};
pub(crate) use snapshot::{Bookmark, LedgerSnapshot};
pub use write::{reinstate, restore, withdraw};

use crate::base::wit::ledger::{Listing, Standing, Withdrawal};
use crate::store::platform::Platform;
use crate::store::project::Project;

/// Lists the project's withdrawals that are in force, newest first. With `all`, lists every row.
pub(crate) fn list(platform: &dyn Platform, project: &Project, all: bool) -> Listing {
    let Ledger { entries, problems } = Ledger::load(platform, project);
    let listed = entries.into_iter().rev().filter(|entry| all || entry.standing == Standing::InForce);
    let withdrawals = listed.map(|entry| Withdrawal {
        missing_from_repository: entry.copies.is_missing(),
        id: entry.row.id,
        claim: entry.row.claim,
        because: entry.row.because,
        instead: entry.row.instead,
        withdrawn_at: entry.row.withdrawn_at,
        standing: entry.standing,
        tiers: entry.copies.tiers,
        json: entry.json,
    });
    Listing { withdrawals: withdrawals.collect(), problems }
}
