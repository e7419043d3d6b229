//! A lenient and lazy JSON reader, made for transcripts.
//!
//! - [`Json`] is any value, kept as the text that was written. Clients change a field's type between versions, so its
//!   accessors return an empty value instead of failing. Strings are unescaped only on request, because most of them
//!   are never needed.
//! - [`fields!`] declares a struct with the wanted members of an object, and [`object`] reads a record into it.
//! - [`Scanner`] does the reading. It skips a string by looking only for quotes, whereas `serde_json` stops at every
//!   escape, which would take most of the time of judging.

mod scanner;
mod text;

use std::borrow::Cow;

pub use scanner::{JsonError, Scanner, end_of_string};

use crate::base::time;
use crate::base::time::Timestamp;

/// A type that can be read from any JSON value. A value of an unexpected type is skipped, and leaves `self` unchanged.
pub trait FromJson<'a>: Default {
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<(), JsonError>;

    /// Returns `self` when it is a plain [`Json`]. This lets [`fields!`] read all such fields of a struct through a
    /// single inlined call of [`Scanner::skip`], instead of one call for each.
    fn as_raw(&mut self) -> Option<&mut Json<'a>> {
        None
    }
}

/// Declares structs that hold the wanted members of a JSON object. Other members are skipped. A field's key is its
/// name, unless another key is given after `=`.
macro_rules! fields {
    ($($(#[$doc:meta])* struct $name:ident<'a> {
        $($(#[$field_doc:meta])* $field:ident: $type:ty $(= $key:literal)?,)*
    })*) => {$(
        $(#[$doc])*
        #[derive(Default)]
        struct $name<'a> {
            $($(#[$field_doc])* $field: $type,)*
        }

        impl<'a> $crate::activity::transcript::json::FromJson<'a> for $name<'a> {
            fn read(
                &mut self,
                scanner: &mut $crate::activity::transcript::json::Scanner<'a>,
            ) -> Result<(), $crate::activity::transcript::json::JsonError> {
                scanner.members(|key, scanner| {
                    let unwanted = &mut $crate::activity::transcript::json::Json::default();
                    let raw = match key {
                        $(fields!(key $field $($key)?) => match $crate::activity::transcript::json::FromJson::as_raw(&mut self.$field) {
                            Some(raw) => raw,
                            None => return $crate::activity::transcript::json::FromJson::read(&mut self.$field, scanner),
                        })*
                        _ => unwanted,
                    };
                    scanner.skip().map(|value| raw.0 = value)
                })
            }
        }
    )*};
    (key r#type) => { "type" };
    (key $field:ident) => { stringify!($field) };
    (key $field:ident $key:literal) => { $key };
}
pub(super) use fields;

/// Reads a record, and fails unless it is a JSON object.
pub fn object<'a, T: FromJson<'a>>(json: &'a str) -> Result<T, JsonError> {
    if json.starts_with('{') || json.is_empty() { whole(json) } else { Err(JsonError::Malformed) }
}

/// Splits a line that holds several objects in a row, which happens when a client appends to a file that lacks its last
/// line break. `None` for any other line.
pub fn joined_objects(json: &str) -> Option<Vec<&str>> {
    let (mut scanner, mut rows) = (Scanner::new(json), Vec::new());
    while scanner.peek() == Ok(b'{') {
        rows.push(scanner.skip().ok()?);
    }
    if rows.len() > 1 && scanner.finish().is_ok() { Some(rows) } else { None }
}

/// Reads one value of any type, and fails if text is left after it.
pub fn whole<'a, T: FromJson<'a>>(json: &'a str) -> Result<T, JsonError> {
    let (mut value, mut scanner) = (T::default(), Scanner::new(json));
    value.read(&mut scanner)?;
    scanner.finish().map(|()| value)
}

/// The text of any JSON value, as it was written. The default, an empty text, stands for an absent field.
#[derive(Clone, Copy, Default)]
pub struct Json<'a>(pub &'a str);

impl<'a> Json<'a> {
    /// Whether the value is present and not `null`.
    pub fn is_some(self) -> bool {
        !matches!(self.0, "" | "null")
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_some() { self } else { other }
    }

    /// The contents of a string, or the digits of a number, or else an empty text. Escapes are not decoded, which is
    /// fast and good enough for names and ids.
    pub fn word(self) -> &'a str {
        match self.0.as_bytes() {
            [b'"', .., b'"'] => &self.0[1..self.0.len() - 1],
            [b'-' | b'0'..=b'9', ..] => self.0,
            _ => "",
        }
    }

    pub fn number(self) -> Option<i32> {
        // Windows reports exit codes as unsigned 32-bit numbers. The cast turns 4294967295 back into -1.
        self.word().parse::<i64>().ok().map(|number| number as i32)
    }

    pub fn time(self) -> Option<Timestamp> {
        let word = self.word();
        if word.is_empty() { None } else { time::parse(word).or_else(|| time::parse(word.split_once('.')?.0)) }
    }

    /// The decoded text of a string. `None` for any other value.
    pub fn string(self) -> Option<Cow<'a, str>> {
        if self.0.starts_with('"') { Some(text::unescape(self.word())) } else { None }
    }

    /// The texts in a message's content, which is either one string or a list of blocks like `{"text": "..."}`.
    pub fn blocks(self) -> Vec<Self> {
        fields! {
            struct Block<'a> {
                text: Json<'a>,
            }
        }
        if self.0.starts_with('"') {
            return vec![self];
        }
        self.parse::<Vec<Block>>().iter().map(|block| block.text).filter(|text| text.is_some()).collect()
    }

    /// The decoded texts of [`Self::blocks`], joined by line breaks.
    pub fn text(self) -> Cow<'a, str> {
        self.string().unwrap_or_else(|| match &self.blocks()[..] {
            [only] => only.string().unwrap_or_default(),
            blocks => blocks.iter().filter_map(|block| block.string()).collect::<Vec<_>>().join("\n").into(),
        })
    }

    /// Like [`Self::text`], but a string is decoded only up to and including the first `end`, to save time. Write `end`
    /// as it appears in JSON, with its escapes.
    pub fn text_until(self, end: &str) -> Cow<'a, str> {
        let escaped = self.word();
        memchr::memmem::find(escaped.as_bytes(), end.as_bytes())
            .map_or_else(|| self.text(), |at| text::unescape(&escaped[..at + end.len()]))
    }

    /// Reads the value into a `T`. Returns `T`'s default when the value is malformed.
    pub fn parse<T: FromJson<'a>>(self) -> T {
        whole(self.0).unwrap_or_default()
    }
}

impl<'a> FromJson<'a> for Json<'a> {
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<(), JsonError> {
        scanner.skip().map(|value| self.0 = value)
    }

    fn as_raw(&mut self) -> Option<&mut Self> {
        Some(self)
    }
}

impl<'a, T: FromJson<'a>> FromJson<'a> for Vec<T> {
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<(), JsonError> {
        scanner.items(|scanner| self.push_mut(T::default()).read(scanner))
    }
}

/// An optional object. Any other type of value leaves it `None`.
impl<'a, T: FromJson<'a>> FromJson<'a> for Option<Box<T>> {
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<(), JsonError> {
        if scanner.peek()? == b'{' { self.insert(Box::default()).read(scanner) } else { scanner.ignore() }
    }
}

/// Every member of an object, whatever its key.
#[derive(Default)]
pub struct Members<'a, T>(pub Vec<(Cow<'a, str>, T)>);

impl<'a, T: FromJson<'a>> FromJson<'a> for Members<'a, T> {
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<(), JsonError> {
        scanner.members(|key, scanner| self.0.push_mut((text::unescape(key), T::default())).1.read(scanner))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::Value;

    use super::*;

    fn values() -> impl Strategy<Value = Value> {
        let text = || r#"[a-c"\\/\n\x00\x7F{}\[\],:é😀]{0,40}"#;
        let scalar = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map_into(),
            any::<f64>().prop_map_into(),
            text().prop_map_into()
        ];
        scalar.prop_recursive(4, 32, 4, move |inner| {
            let members = prop::collection::vec((text(), inner.clone()), 0..4).prop_map(Value::from_iter);
            prop_oneof![prop::collection::vec(inner, 0..4).prop_map_into(), members]
        })
    }

    /// Converts `json` to a [`Value`], using this module for everything except numbers, booleans and `null`.
    fn rebuild(json: Json) -> Value {
        match json.0.as_bytes()[0] {
            b'"' => json.text().into(),
            b'[' => json.parse::<Vec<Json>>().into_iter().map(rebuild).collect(),
            b'{' => json.parse::<Members<Json>>().0.into_iter().map(|(key, value)| (key, rebuild(value))).collect(),
            _ => serde_json::from_str(json.0).unwrap(),
        }
    }

    proptest! {
        #![proptest_config(crate::base::testing::seeded())]

        #[test]
        fn it_reads_what_serde_json_reads(value in values()) {
            for json in [format!("{value}"), format!("{value:#}")] {
                prop_assert_eq!(rebuild(whole(&json).unwrap()), serde_json::from_str::<Value>(&json).unwrap());
            }
        }

        #[test]
        fn a_string_ends_at_its_closing_quote_wherever_its_escapes_fall(text in r#"["\\a]{0,200}"#) {
            let json = Value::from(text).to_string();
            let padded = format!("{json}{}", r#","x""#.repeat(20));
            prop_assert_eq!(scanner::end_of_string(padded.as_bytes(), 1), Some(json.len()));
        }

        #[test]
        fn a_torn_row_is_damage_even_with_the_next_joined_to_it(value in values(), cut: prop::sample::Index) {
            let json = serde_json::json!({"a": value, "b": 1}).to_string();
            let torn = &json[..json.floor_char_boundary(1 + cut.index(json.len() - 1))];
            for line in [torn.to_owned(), format!("{torn}{json}")] {
                prop_assert!(object::<Members<Json>>(&line).is_err(), "{}", line);
            }
        }
    }

    #[test]
    fn text_is_decoded_wherever_its_escapes_fall() {
        for before in 0..70 {
            let text = "é".repeat(before / 2) + &"a".repeat(before % 2) + "\n\"😀\u{1}" + &"b".repeat(before);
            assert_eq!(Json(&Value::from(&*text).to_string()).text(), text);
        }
    }

    #[test]
    fn a_bad_escape_costs_one_character() {
        assert_eq!(
            Json(r#""\ud83d \ud83d\ude00 \\ud83d \udc00\u00e9 \uZ""#).text(),
            "\u{FFFD} 😀 \\ud83d \u{FFFD}é \u{FFFD}Z"
        );
    }
}
