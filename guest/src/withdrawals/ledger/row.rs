//! One line of the ledger, as it is read.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::base::time::Timestamp;
use crate::base::{input, text, time};
use crate::store::project::ProjectIdentity;
use crate::store::raw_row::lenient;
use crate::store::row_scope::{Audience, RowScope};

/// Only `id`, `claim` and `because` are needed. Any other key that has the wrong type is taken as absent, since a
/// row is worth more than its trimmings.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LedgerRow {
    #[serde(deserialize_with = "not_blank")]
    pub id: String,
    #[serde(deserialize_with = "not_blank")]
    pub claim: String,
    pub because: String,
    #[serde(default, deserialize_with = "moment")]
    pub withdrawn_at: Option<Timestamp>,
    #[serde(default, deserialize_with = "lenient")]
    pub instead: Option<String>,
    #[serde(default, deserialize_with = "lenient")]
    pub superseded_by: Option<String>,
    #[serde(default, deserialize_with = "lenient")]
    pub derived: Vec<String>,
    #[serde(default, deserialize_with = "lenient", rename = "match")]
    pub phrasings: Vec<String>,
    #[serde(default, deserialize_with = "lenient")]
    local: bool,
    /// The id of the withdrawal that this row takes back.
    #[serde(default, deserialize_with = "lenient")]
    pub reinstates: Option<String>,
    /// That withdrawal's claim, which tells it from another under the same id.
    #[serde(default, deserialize_with = "lenient")]
    pub reinstated_claim: Option<String>,
    #[serde(default)]
    project: Audience,
    /// Where a machine row for every project was written.
    #[serde(default, deserialize_with = "lenient")]
    origin: Option<ProjectIdentity>,
    /// The work tree that a machine row was written in.
    #[serde(default, deserialize_with = "lenient")]
    checkout: Option<String>,
}

/// Tells rows apart: the same in every tier and copy, and different for two claims under one id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowKey(pub u64);

impl LedgerRow {
    /// Agrees with [`Self::has_claim`].
    pub fn key(&self) -> RowKey {
        RowKey(xxh3_64_with_seed(text::unwrapped(&self.claim).as_bytes(), xxh3_64(self.id.as_bytes())))
    }

    /// Whether this row withdraws `claim`, however either was wrapped.
    pub fn has_claim(&self, claim: &str) -> bool {
        self.claim.split_whitespace().eq(claim.split_whitespace())
    }

    /// Whether this row reinstates `withdrawal`.
    pub fn takes_back(&self, withdrawal: &Self) -> bool {
        self.reinstates.as_ref() == Some(&withdrawal.id) && withdrawal.is_meant_by(self.reinstated_claim.as_deref())
    }

    /// Whether a reinstatement of this row's id, which gives `claim` or none, is of this row.
    pub(super) fn is_meant_by(&self, claim: Option<&str>) -> bool {
        claim.is_none_or(|claim| self.has_claim(claim))
    }

    pub(crate) fn scope(&self) -> RowScope<'_> {
        let (origin, checkout) = (self.origin.as_ref(), self.checkout.as_deref());
        RowScope { audience: &self.project, origin, checkout, local: self.local }
    }
}

/// An id from a row, fit to show: as it is when it is plain, and otherwise quoted and cut short.
pub fn shown_id(id: &str) -> String {
    if input::is_plain_id(id) { id.to_owned() } else { text::quote(&text::shorten(id, 64)) }
}

fn not_blank<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let text = String::deserialize(deserializer)?;
    if text.trim().is_empty() { Err(D::Error::custom("its id or claim is empty")) } else { Ok(text) }
}

fn moment<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    Ok(time::parse(<&RawValue>::deserialize(deserializer)?.get().trim_matches('"')))
}
