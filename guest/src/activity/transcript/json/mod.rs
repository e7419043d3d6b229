//! JSON that belongs to someone else.
//!
//! Clients change a field's type between versions, and most of a row is text that nobody will ask for. So a field
//! accepts any value, and text stays escaped until it is wanted. `serde_json` stops at every escape in the text it skips,
//! which made it the greater part of judging; [`Scanner`] stops only at quotes.

mod scanner;
mod text;

use std::borrow::Cow;

pub use scanner::{Damage, Scanner, end_of_string};

use crate::base::time;
use crate::base::time::Timestamp;

/// A type that any value can be read into. What it has no use for leaves it as it was.
pub trait Field<'a>: Default {
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Damage>;

    /// Itself, if it is kept as written. All such fields of an object then share one inlined [`Scanner::skip`].
    fn plain(&mut self) -> Option<&mut Json<'a>> {
        None
    }
}

/// Declares the members that are wanted of an object. A field is named like its key, or gives that after `=`.
macro_rules! fields {
    ($($(#[$doc:meta])* struct $name:ident<'a> {
        $($(#[$field_doc:meta])* $field:ident: $type:ty $(= $key:literal)?,)*
    })*) => {$(
        $(#[$doc])*
        #[derive(Default)]
        struct $name<'a> {
            $($(#[$field_doc])* $field: $type,)*
        }

        impl<'a> $crate::activity::transcript::json::Field<'a> for $name<'a> {
            fn read(
                &mut self,
                scanner: &mut $crate::activity::transcript::json::Scanner<'a>,
            ) -> Result<(), $crate::activity::transcript::json::Damage> {
                scanner.members(|key, scanner| {
                    let unwanted = &mut $crate::activity::transcript::json::Json::default();
                    let plain = match key {
                        $(fields!(key $field $($key)?) => match $crate::activity::transcript::json::Field::plain(&mut self.$field) {
                            Some(plain) => plain,
                            None => return $crate::activity::transcript::json::Field::read(&mut self.$field, scanner),
                        })*
                        _ => unwanted,
                    };
                    scanner.skip().map(|value| plain.0 = value)
                })
            }
        }
    )*};
    (key r#type) => { "type" };
    (key $field:ident) => { stringify!($field) };
    (key $field:ident $key:literal) => { $key };
}
pub(super) use fields;

/// Reads a record, which has to be an object.
pub fn row<'a, T: Field<'a>>(json: &'a str) -> Result<T, Damage> {
    if json.starts_with('{') || json.is_empty() { whole(json) } else { Err(Damage::Malformed) }
}

/// The objects that make up `json`, when there are several: appending to a file with no last line break joins two.
pub fn joined_rows(json: &str) -> Option<Vec<&str>> {
    let (mut scanner, mut rows) = (Scanner::new(json), Vec::new());
    while scanner.peek() == Ok(b'{') {
        rows.push(scanner.skip().ok()?);
    }
    (rows.len() > 1 && scanner.finish().is_ok()).then_some(rows)
}

/// Reads any value that is all of `json`.
pub fn whole<'a, T: Field<'a>>(json: &'a str) -> Result<T, Damage> {
    let (mut value, mut scanner) = (T::default(), Scanner::new(json));
    value.read(&mut scanner)?;
    scanner.finish().map(|()| value)
}

/// Any value, as it was written. The default is a field that is absent.
#[derive(Clone, Copy, Default)]
pub struct Json<'a>(pub &'a str);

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
        self.0.starts_with('"').then(|| text::unescape(self.word()))
    }

    /// The string, or the text of each content block in a list.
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

    /// All of [`Self::blocks`] as one text.
    pub fn text(self) -> Cow<'a, str> {
        self.string().unwrap_or_else(|| match &self.blocks()[..] {
            [only] => only.string().unwrap_or_default(),
            blocks => blocks.iter().filter_map(|block| block.string()).collect::<Vec<_>>().join("\n").into(),
        })
    }

    /// [`Self::text`], which may stop after the first `end`, so that the rest need not be decoded. `end` is escaped.
    pub fn text_until(self, end: &str) -> Cow<'a, str> {
        let escaped = self.word();
        memchr::memmem::find(escaped.as_bytes(), end.as_bytes())
            .map_or_else(|| self.text(), |at| text::unescape(&escaped[..at + end.len()]))
    }

    /// The value as a `T`, or the default when it is damaged.
    pub fn parse<T: Field<'a>>(self) -> T {
        whole(self.0).unwrap_or_default()
    }
}

impl<'a> Field<'a> for Json<'a> {
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Damage> {
        scanner.skip().map(|value| self.0 = value)
    }

    fn plain(&mut self) -> Option<&mut Self> {
        Some(self)
    }
}

impl<'a, T: Field<'a>> Field<'a> for Vec<T> {
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Damage> {
        scanner.items(|scanner| self.push_mut(T::default()).read(scanner))
    }
}

/// Some when the value is an object.
impl<'a, T: Field<'a>> Field<'a> for Option<Box<T>> {
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Damage> {
        if scanner.peek()? == b'{' { self.insert(Box::default()).read(scanner) } else { scanner.ignore() }
    }
}

/// Every member of an object, whatever its key.
#[derive(Default)]
pub struct Members<'a, T>(pub Vec<(Cow<'a, str>, T)>);

impl<'a, T: Field<'a>> Field<'a> for Members<'a, T> {
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Damage> {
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

    /// Takes `json` apart with this module alone, down to its numbers and literals.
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
                prop_assert!(row::<Members<Json>>(&line).is_err(), "{}", line);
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
