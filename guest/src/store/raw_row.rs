//! A row's keys, with their values as they were written.

use std::fmt;

use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};

use crate::store::jsonl;

pub type Object = Map<String, Value>;

/// RowCopies any row whole, where an [`Object`] would round a number or refuse one such as `1e999`.
#[derive(Clone)]
pub struct RawRow(Vec<(String, Box<RawValue>)>);

impl RawRow {
    pub fn of(row: &impl Serialize) -> Self {
        Self::parse(&jsonl::line(row))
    }

    /// `json` has been read as a row.
    pub fn parse(json: &str) -> Self {
        serde_json::from_str(json).expect("a row is an object")
    }

    pub fn without(mut self, keys: &[&str]) -> Self {
        self.0.retain(|(key, _)| !keys.contains(&key.as_str()));
        self
    }

    pub fn with(self, key: &str, value: &impl Serialize) -> Self {
        let mut fields = self.without(&[key]);
        fields.0.push((key.to_owned(), to_raw_value(value).expect("rows have string keys")));
        fields
    }

    /// The values that can be decoded.
    pub fn decoded(self) -> Object {
        let decode = |json: &str| {
            serde_json::from_str(json)
                .ok()
                .or_else(|| serde_json::from_str(&jsonl::replace_lone_surrogates(json)?).ok())
        };
        self.0.into_iter().filter_map(|(key, value)| Some((key, decode(value.get())?))).collect()
    }
}

impl Serialize for RawRow {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl<'de> Deserialize<'de> for RawRow {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for RawRow {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}

/// Reads a key that has the wrong type as absent.
pub fn lenient<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(deserializer: D) -> Result<T, D::Error> {
    Ok(serde_json::from_str(<&RawValue>::deserialize(deserializer)?.get()).unwrap_or_default())
}
