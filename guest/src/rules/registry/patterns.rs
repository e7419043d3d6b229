//! A change's lists of patterns, and their form in a row.

use serde_json::Value;

use super::Patterns;
use crate::base::input;
use crate::base::problem::Result;
use crate::rules::pattern::CompiledPattern;
use crate::store::raw_row::Object;

impl Default for Patterns {
    fn default() -> Self {
        let [when, prevent, allow, require, since, then, waste, consult] = Default::default();
        Self { when, prevent, allow, require, since, then, waste, consult }
    }
}

impl Patterns {
    const FLAGS: [&str; 8] = ["when", "prevent", "allow", "require", "since", "then", "waste", "consult"];

    /// Each list, with the name of its flag.
    pub fn lists(&self) -> [(&'static str, &[String]); 8] {
        let Self { when, prevent, allow, require, since, then, waste, consult } = self;
        let lists = [when, prevent, allow, require, since, then, waste, consult];
        std::array::from_fn(|index| (Self::FLAGS[index], lists[index].as_slice()))
    }

    pub fn check(&self) -> Result<()> {
        self.lists().iter().flat_map(|(_, list)| *list).try_for_each(|source| check(source))
    }

    pub(super) fn to_json(&self) -> Object {
        let given = self.lists().into_iter().filter(|(_, list)| !list.is_empty());
        given.map(|(flag, list)| (flag.to_owned(), list.into())).collect()
    }

    /// The lists that an amendment replaces, where `none` stands for an empty one.
    pub(super) fn to_replacements(&self) -> Result<Object> {
        let mut lists = self.to_json();
        for (flag, list) in self.lists() {
            if list == ["none"] {
                lists[flag] = Value::Array(Vec::new());
            } else {
                list.iter().try_for_each(|source| check(source))?;
            }
        }
        Ok(lists)
    }

    /// Takes each list that `json` has. An item that is no string is kept as a pattern that will not parse, since
    /// dropping an `allow` in silence would blame sessions that did nothing wrong.
    pub fn replace_from(&mut self, json: &Value) {
        let Self { when, prevent, allow, require, since, then, waste, consult } = self;
        for (flag, list) in Self::FLAGS.into_iter().zip([when, prevent, allow, require, since, then, waste, consult]) {
            if let Some(value) = json.get(flag).filter(|value| !value.is_null()) {
                let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                *list = items.iter().map(super::rows::spelled).collect();
            }
        }
    }
}

fn check(source: &str) -> Result<()> {
    CompiledPattern::parse(source)?;
    input::text("a pattern", source).map(drop)
}
