//! Withdrawn claims: the ledger, its delivery to running agents, and the search for copies. Nothing here knows a rule.

pub mod delivery;
pub mod ledger;
pub(crate) mod scan;
