//! The ledger: the record of withdrawn claims, and of withdrawals that were taken back.
//!
//! The ledger is two append-only files, one in each tier, and any rows that have a file of their own. [`withdraw`] and
//! [`reinstate`] add rows.
//!
//! - A [`LedgerRow`] is one parsed line. Its [`RowKey`] is the same for every copy of the row.
//! - A [`Ledger`] is both files merged for one project, with one [`LedgerEntry`] for each row.
//! - A [`LedgerSnapshot`] is the unparsed text of both files. With a [`Bookmark`] from an earlier snapshot, it parses
//!   only the rows that were added since, which keeps hooks fast on a long ledger.

mod builder;
mod entries;
#[cfg(test)]
mod layout_tests;
mod row;
mod snapshot;
#[cfg(test)]
pub(crate) mod tests;
mod write;

pub use entries::{Ledger, LedgerEntry};
pub(crate) use row::shown_id;
pub use row::{LedgerRow, RowKey};
pub(crate) use snapshot::{Bookmark, LedgerSnapshot};
pub use write::{reinstate, reinstate_as, restore, withdraw, withdraw_as};

use crate::base::wit::ledger::{AuthoredListing, AuthoredRow, Listing, Standing, Withdrawal};
use crate::store::checkout::stranded::AbsentRow;
use crate::store::platform::Platform;
use crate::store::project::Project;
use crate::store::raw_row::RawRow;
use crate::store::tiers::LogKind;

/// Lists the project's withdrawals that are in force, newest first. With `all`, lists every row.
pub(crate) fn list_authored(platform: &dyn Platform, project: &Project, all: bool) -> AuthoredListing {
    let Ledger { entries, problems } = Ledger::load(platform, project);
    let listed = entries.into_iter().rev().filter(|entry| all || entry.standing == Standing::InForce);
    let rows = listed.map(|entry| AuthoredRow {
        author: entry.row.author,
        row: Withdrawal {
            missing_from_repository: entry.copies.is_missing(),
            id: entry.row.id,
            claim: entry.row.claim,
            because: entry.row.because,
            instead: entry.row.instead,
            withdrawn_at: entry.row.withdrawn_at,
            standing: entry.standing,
            tiers: entry.copies.tiers,
            json: entry.json,
        },
    });
    AuthoredListing { rows: rows.collect(), problems }
}

/// Like [`list_authored`], without the authors.
pub(crate) fn list(platform: &dyn Platform, project: &Project, all: bool) -> Listing {
    let AuthoredListing { rows, problems } = list_authored(platform, project, all);
    Listing { withdrawals: rows.into_iter().map(|authored| authored.row).collect(), problems }
}

/// The rows that other checkouts of this repository wrote, and that this one lacks.
pub(crate) fn absent_rows(platform: &dyn Platform, project: &Project) -> Vec<AbsentRow> {
    let absent = |entry: LedgerEntry| {
        let checkouts = entry.copies.written_only_elsewhere()?.to_vec();
        Some(AbsentRow { log: LogKind::Ledger, id: entry.row.id, row: RawRow::parse(&entry.json), checkouts })
    };
    Ledger::load(platform, project).entries.into_iter().filter_map(absent).collect()
}
