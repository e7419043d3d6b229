//! Field types for rows that belong to someone else.
//!
//! Clients change a field's type between versions, and most of a row is text that nobody will ask for. So these types
//! accept any value, and leave text escaped until it is wanted.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::value::MapAccessDeserializer;
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::jsonl;
use crate::time::{self, Timestamp};

/// Declares the fields that are wanted of an object. Each may be absent, and borrows from the record as `'a`.
macro_rules! fields {
    ($($(#[$attribute:meta])* $visibility:vis struct $name:ident<'a> $body:tt)*) => {$(
        #[derive(Default, serde::Deserialize)]
        #[serde(default, bound(deserialize = "'de: 'a"))]
        $(#[$attribute])*
        $visibility struct $name<'a> $body
    )*};
}
pub(super) use fields;

/// Reads a record, which has to be an object.
pub fn row<'a, T: Deserialize<'a>>(json: &'a str) -> serde_json::Result<T> {
    match json.starts_with('[') {
        true => Err(serde::de::Error::custom("it is not an object")),
        false => serde_json::from_str(json),
    }
}

/// Any value, as it was written. The default is a field that is absent.
#[derive(Clone, Copy, Default, Hash)]
pub struct Json<'a>(pub &'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Json<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|value| Self(value.get()))
    }
}

impl<'a> Json<'a> {
    pub fn is_some(self) -> bool {
        !matches!(self.0, "" | "null")
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_some() { self } else { other }
    }

    /// A string with its escapes left in, which will do for names and ids, or a number's digits. Otherwise empty.
    pub fn word(self) -> &'a str {
        match self.0.as_bytes() {
            [b'"', .., b'"'] => &self.0[1..self.0.len() - 1],
            [b'-' | b'0'..=b'9', ..] => self.0,
            _ => "",
        }
    }

    pub fn number(self) -> Option<i32> {
        // Windows reports exit codes as unsigned.
        self.word().parse::<i64>().ok().map(|number| number as i32)
    }

    pub fn time(self) -> Option<Timestamp> {
        let word = self.word();
        if word.is_empty() { None } else { time::parse(word).or_else(|| time::parse(word.split_once('.')?.0)) }
    }

    /// The value, when it is a string.
    pub fn string(self) -> Option<Cow<'a, str>> {
        let escaped = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if memchr::memchr(b'\\', escaped.as_bytes()).is_none() {
            return Some(escaped.into());
        }
        let repaired = || serde_json::from_str(&jsonl::replace_lone_surrogates(self.0)?).ok();
        serde_json::from_str(self.0).ok().or_else(repaired).map(Cow::Owned)
    }

    /// The string, or the text of each content block in a list.
    pub fn blocks(self) -> Vec<Self> {
        fields! {
            struct Block<'a> { text: Json<'a> }
        }
        if self.0.starts_with('"') {
            return vec![self];
        }
        self.parse::<List<Block>>().iter().map(|block| block.text).filter(|text| text.is_some()).collect()
    }

    /// All of [`Self::blocks`] as one text.
    pub fn text(self) -> Cow<'a, str> {
        self.string()
            .unwrap_or_else(|| self.blocks().into_iter().filter_map(Self::string).collect::<Vec<_>>().join("\n").into())
    }

    /// [`Self::text`], which may stop after the first `end`, so that the rest need not be decoded. `end` is escaped.
    pub fn text_until(self, end: &str) -> Cow<'a, str> {
        let start = self.0.find(end).map(|at| [&self.0[..at + end.len()], "\""].concat());
        let start = start.and_then(|start| Json(&start).string().map(Cow::into_owned));
        start.map_or_else(|| self.text(), Cow::Owned)
    }

    /// The value as a `T`, or the default when it is something else.
    pub fn parse<T: Deserialize<'a> + Default>(self) -> T {
        if self.is_some() { serde_json::from_str(self.0).unwrap_or_default() } else { T::default() }
    }

    /// The fields of the value, all absent when it is no object.
    pub fn fields<T: Deserialize<'a> + Default>(self) -> T {
        if self.0.starts_with('{') { self.parse() } else { T::default() }
    }
}

/// An object that is read in the same pass as its row. Any other value leaves all of its fields absent.
#[derive(Default)]
pub struct Object<T>(T);

/// A list of objects that is read in the same pass as its row, or the string that stands in its place.
pub struct List<T> {
    items: Vec<T>,
    pub string: Option<String>,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { items: Vec::new(), string: None }
    }
}

impl<T> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

/// A type that takes the kinds of value it knows, and is its default for the rest.
trait Lenient<'de>: Default {
    fn from_map<A: MapAccess<'de>>(mut map: A) -> Result<Self, A::Error> {
        while map.next_entry::<IgnoredAny, IgnoredAny>()?.is_some() {}
        Ok(Self::default())
    }

    fn from_seq<A: SeqAccess<'de>>(mut seq: A) -> Result<Self, A::Error> {
        while seq.next_element::<IgnoredAny>()?.is_some() {}
        Ok(Self::default())
    }

    fn from_string(_: &str) -> Self {
        Self::default()
    }
}

impl<'de, T: Deserialize<'de> + Default> Lenient<'de> for Object<T> {
    fn from_map<A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(Self)
    }
}

impl<'de, T: Deserialize<'de> + Default> Lenient<'de> for List<T> {
    fn from_seq<A: SeqAccess<'de>>(mut seq: A) -> Result<Self, A::Error> {
        let mut list = Self::default();
        while let Some(Object(item)) = seq.next_element()? {
            list.items.push(item);
        }
        Ok(list)
    }

    fn from_string(string: &str) -> Self {
        Self { items: Vec::new(), string: Some(string.to_owned()) }
    }
}

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue(PhantomData))
    }
}

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue(PhantomData))
    }
}

struct AnyValue<T>(PhantomData<T>);

impl<'de, T: Lenient<'de>> Visitor<'de> for AnyValue<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::from_map(map)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<T, A::Error> {
        T::from_seq(seq)
    }

    fn visit_str<E>(self, string: &str) -> Result<T, E> {
        Ok(T::from_string(string))
    }

    fn visit_unit<E>(self) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_bool<E>(self, _: bool) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_i64<E>(self, _: i64) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_u64<E>(self, _: u64) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_f64<E>(self, _: f64) -> Result<T, E> {
        Ok(T::default())
    }
}
