//! Parses one line of the ledger.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::base::time::Timestamp;
use crate::base::{input, text, time};
use crate::store::project::ProjectIdentity;
use crate::store::raw_row::lenient;
use crate::store::row_scope::{Audience, RowScope};

/// A withdrawal or a reinstatement, as it is stored.
///
/// Only `id`, `claim` and `because` are required. If another key has the wrong type, that key is ignored, so that a
/// slip in a hand-edited row does not lose the withdrawal.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LedgerRow {
    #[serde(deserialize_with = "not_blank")]
    pub id: String,
    #[serde(deserialize_with = "not_blank")]
    pub claim: String,
    pub because: String,
    #[serde(default, deserialize_with = "lenient_time")]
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
    pub author: Option<String>,
    /// Whether the row must stay on this machine.
    #[serde(default, deserialize_with = "lenient")]
    local: bool,
    /// Set only in a reinstatement: the id of the withdrawal that it takes back.
    #[serde(default, deserialize_with = "lenient")]
    pub reinstates: Option<String>,
    /// The claim of the withdrawal that is taken back. It picks the right one if two withdrawals share an id.
    #[serde(default, deserialize_with = "lenient")]
    pub reinstated_claim: Option<String>,
    /// In the machine tier, the project that the row applies to.
    #[serde(default)]
    project: Audience,
    /// In the machine tier, for a row that applies to every project: the project that wrote it.
    #[serde(default, deserialize_with = "lenient")]
    origin: Option<ProjectIdentity>,
    /// In the machine tier, the work tree that the row was written in.
    #[serde(default, deserialize_with = "lenient")]
    checkout: Option<String>,
}

/// Identifies a row by a hash of its id and its claim. All copies of a row have the same key, and two claims that share
/// an id have different keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowKey(pub u64);

impl LedgerRow {
    /// Computes the row's key. Like [`Self::has_claim`], it ignores how the claim is spaced and wrapped.
    pub fn key(&self) -> RowKey {
        RowKey(xxh3_64_with_seed(text::unwrapped(&self.claim).as_bytes(), xxh3_64(self.id.as_bytes())))
    }

    /// Whether this row's claim is `claim`, ignoring spacing and line breaks.
    pub fn has_claim(&self, claim: &str) -> bool {
        self.claim.split_whitespace().eq(claim.split_whitespace())
    }

    /// Whether this row reinstates `withdrawal`.
    pub fn takes_back(&self, withdrawal: &Self) -> bool {
        self.reinstates.as_ref() == Some(&withdrawal.id)
            && withdrawal.matches_reinstated_claim(self.reinstated_claim.as_deref())
    }

    /// Whether a reinstatement that names this row's id means this row. `claim` is the claim that the reinstatement
    /// names, if it names one.
    pub(super) fn matches_reinstated_claim(&self, claim: Option<&str>) -> bool {
        claim.is_none_or(|claim| self.has_claim(claim))
    }

    pub(crate) fn scope(&self) -> RowScope<'_> {
        let (origin, checkout) = (self.origin.as_ref(), self.checkout.as_deref());
        RowScope { audience: &self.project, origin, checkout, local: self.local }
    }
}

/// Makes an id safe to show. A plain id is returned as it is, and any other is shortened and quoted.
pub fn shown_id(id: &str) -> String {
    if input::is_plain_id(id) { id.to_owned() } else { text::quote(&text::shorten(id, 64)) }
}

fn not_blank<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let text = String::deserialize(deserializer)?;
    if text.trim().is_empty() { Err(D::Error::custom("its id or claim is empty")) } else { Ok(text) }
}

fn lenient_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    Ok(time::parse(<&RawValue>::deserialize(deserializer)?.get().trim_matches('"')))
}
