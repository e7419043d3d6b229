//! Copies and edits a row without decoding its values.

use std::fmt;

use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};

use crate::store::jsonl;

pub type Object = Map<String, Value>;

/// A row's keys in their order, each with the JSON text of its value. Use it to copy a row exactly: decoding into an
/// [`Object`] would round a long number, and would fail on one such as `1e999`.
#[derive(Clone)]
pub struct RawRow(Vec<(String, Box<RawValue>)>);

impl RawRow {
    pub fn of(row: &impl Serialize) -> Self {
        Self::parse(&jsonl::line(row))
    }

    /// Splits `json` into keys and values. Panics if it is not an object, so pass only text that has been parsed as a
    /// row.
    pub fn parse(json: &str) -> Self {
        serde_json::from_str(json).expect("a row is an object")
    }

    pub fn without(mut self, keys: &[&str]) -> Self {
        self.0.retain(|(key, _)| !keys.contains(&key.as_str()));
        self
    }

    pub fn with(self, key: &str, value: &impl Serialize) -> Self {
        let mut row = self.without(&[key]);
        row.0.push((key.to_owned(), to_raw_value(value).expect("rows have string keys")));
        row
    }

    /// Decodes the values. A key whose value cannot be decoded is left out.
    pub fn decoded(self) -> Object {
        let mut object = Object::new();
        for (key, raw) in self.0 {
            if let Ok(value) = serde_json::from_str(raw.get()) {
                object.insert(key, value);
            } else if let Some(repaired) = jsonl::replace_lone_surrogates(raw.get())
                && let Ok(value) = serde_json::from_str(&repaired)
            {
                object.insert(key, value);
            }
        }
        object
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

/// For serde's `deserialize_with`: gives the default value, and no error, if the key has the wrong type.
pub fn lenient<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(deserializer: D) -> Result<T, D::Error> {
    Ok(serde_json::from_str(<&RawValue>::deserialize(deserializer)?.get()).unwrap_or_default())
}
