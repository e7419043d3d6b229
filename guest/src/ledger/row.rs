//! One line of the ledger, as it is read.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::project::Identity;
use crate::time::{self, Timestamp};
use crate::{input, text};

/// Only `id`, `claim` and `because` are needed. Any other key that has the wrong type is taken as absent, since a
/// row is worth more than its trimmings.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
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
    pub local: bool,
    /// The id of the withdrawal that this row takes back.
    #[serde(default, deserialize_with = "lenient")]
    pub reinstates: Option<String>,
    /// That withdrawal's claim, which tells it from another under the same id.
    #[serde(default, deserialize_with = "lenient")]
    pub reinstated_claim: Option<String>,
    /// Whom a machine row is for; none means every project.
    #[serde(default, deserialize_with = "lenient")]
    pub project: Option<Identity>,
    /// Where a machine row for every project was written.
    #[serde(default, deserialize_with = "lenient")]
    pub origin: Option<Identity>,
    /// The work tree that a machine row was written in.
    #[serde(default, deserialize_with = "lenient")]
    pub checkout: Option<String>,
}

/// Tells rows apart: the same in every tier and copy, and different for two claims under one id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub u64);

impl Row {
    pub fn key(&self) -> Key {
        Key(xxh3_64_with_seed(self.claim.trim().as_bytes(), xxh3_64(self.id.as_bytes())))
    }

    /// Whether this row withdraws `claim`, however either was wrapped.
    pub fn has_claim(&self, claim: &str) -> bool {
        self.claim.split_whitespace().eq(claim.split_whitespace())
    }

    /// Whether this row, found in the machine tier, applies to `project`.
    pub fn applies_to(&self, project: &Identity) -> bool {
        self.project.as_ref().is_none_or(|own| own.is_same(project))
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

fn lenient<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(deserializer: D) -> Result<T, D::Error> {
    Ok(serde_json::from_str(<&RawValue>::deserialize(deserializer)?.get()).unwrap_or_default())
}

fn moment<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    Ok(time::parse(<&RawValue>::deserialize(deserializer)?.get().trim_matches('"')))
}
