//! A set of row keys, with the compact form in which a mark stores it.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};

use crate::withdrawals::ledger::RowKey;

/// A set of [`RowKey`]s. It is stored as one string, with 16 hexadecimal digits for each key, because a mark's header
/// lists every row of the ledger and each hook has to read it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct KeySet(BTreeSet<RowKey>);

impl Deref for KeySet {
    type Target = BTreeSet<RowKey>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for KeySet {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl FromIterator<RowKey> for KeySet {
    fn from_iter<I: IntoIterator<Item = RowKey>>(keys: I) -> Self {
        Self(keys.into_iter().collect())
    }
}

impl From<KeySet> for String {
    fn from(keys: KeySet) -> Self {
        let mut digits = Self::new();
        for key in keys.iter() {
            let _ = write!(digits, "{:016x}", key.0);
        }
        digits
    }
}

impl TryFrom<String> for KeySet {
    type Error = &'static str;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        let (keys, rest) = digits.as_bytes().as_chunks::<16>();
        let is_hexadecimal = digits.bytes().fold(true, |all, byte| all & byte.is_ascii_hexdigit());
        if !is_hexadecimal || !rest.is_empty() {
            return Err("not a list of keys");
        }
        Ok(keys.iter().map(parse_key).collect())
    }
}

/// Parses 16 hexadecimal digits without branching. `from_str_radix` branches on whether each one is a letter, which
/// the processor cannot predict for a hash, and a hook may parse thousands of keys.
fn parse_key(digits: &[u8; 16]) -> RowKey {
    let mut key = 0;
    for &digit in digits {
        // In ASCII, the low four bits of `0`-`9` are 0 to 9. Those of `a`-`f` are 1 to 6, and letters start at 64.
        key = key << 4 | u64::from(digit % 16 + digit / 64 * 9);
    }
    RowKey(key)
}
