//! Withdrawn claims: the ledger that records them, their delivery to running agents, and the search for copies.
//!
//! A withdrawal passes through these modules in this order.
//!
//! 1. [`ledger::withdraw`] appends a row to the ledger's files. A [`Ledger`](ledger::Ledger) is those files merged for
//!    one project. It has a [`LedgerEntry`](ledger::LedgerEntry) for each row, which says whether the row is in force.
//! 2. [`delivery::announce`] runs after an agent's tool result. It compares the ledger with the agent's *mark*, the
//!    record of which rows that agent already knows, and words the other rows as a notice. Once the hook has sent the
//!    notice, [`delivery::acknowledge`] adds them to the mark, so that the agent hears of each row once.
//! 3. `scan::Claims` finds the places where a text still states a withdrawn claim, so that somebody can correct them.
//! 4. `repeats` finds the claims that an agent states anew. `guard` stops that before it happens, and `uptake` finds it in
//!    a transcript afterwards.
//!
//! `suggest` comes before all of them. It finds the claims that somebody may want to withdraw.
//!
//! The crate's first page has an example of the first two steps. Nothing here knows about rules.

pub mod delivery;
pub(crate) mod guard;
pub mod ledger;
mod repeats;
pub(crate) mod scan;
pub(crate) mod statement;
pub(crate) mod suggest;
pub(crate) mod uptake;
