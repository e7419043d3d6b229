//! A rule's lists of patterns, one for each flag, and how they are stored in a row.

use serde_json::Value;

use super::rule::Patterns;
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

    /// Each list of patterns, paired with the name of its flag.
    pub fn lists(&self) -> [(&'static str, &[String]); 8] {
        let Self { when, prevent, allow, require, since, then, waste, consult } = self;
        let lists = [when, prevent, allow, require, since, then, waste, consult];
        std::array::from_fn(|index| (Self::FLAGS[index], lists[index].as_slice()))
    }

    /// Fails on the first pattern that is not valid.
    pub fn check(&self) -> Result<()> {
        for (_, list) in self.lists() {
            check_list(list)?;
        }
        Ok(())
    }

    /// The lists that are not empty, by flag.
    pub(super) fn to_json(&self) -> Object {
        let given = self.lists().into_iter().filter(|(_, list)| !list.is_empty());
        given.map(|(flag, list)| (flag.to_owned(), list.into())).collect()
    }

    /// The lists to store in an amendment. The single item `none` becomes an empty list, which clears the flag.
    pub(super) fn to_replacements(&self) -> Result<Object> {
        let mut lists = self.to_json();
        for (flag, list) in self.lists() {
            if list == ["none"] {
                lists[flag] = Value::Array(Vec::new());
            } else {
                check_list(list)?;
            }
        }
        Ok(lists)
    }

    /// Replaces each list for which `json` has a key.
    ///
    /// An item that is not a string becomes a pattern that does not parse, so that the user is told of it. Silently
    /// dropping an `allow` would blame sessions that did nothing wrong.
    pub fn replace_from(&mut self, json: &Value) {
        let Self { when, prevent, allow, require, since, then, waste, consult } = self;
        for (flag, list) in Self::FLAGS.into_iter().zip([when, prevent, allow, require, since, then, waste, consult]) {
            if let Some(value) = json.get(flag)
                && !value.is_null()
            {
                let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                *list = items.iter().map(json_as_text).collect();
            }
        }
    }
}

fn check_list(sources: &[String]) -> Result<()> {
    for source in sources {
        CompiledPattern::parse(source)?;
        input::text("a pattern", source)?;
    }
    Ok(())
}

/// The content of a JSON string, or the JSON text of any other value.
pub(super) fn json_as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
