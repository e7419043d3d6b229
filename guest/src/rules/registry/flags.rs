//! The flags under which a rule has its patterns, and how they are stored in a row.

use serde_json::Value;

use crate::base::problem::{Problem, Result};
pub use crate::base::wit::registry::FlaggedPattern;
use crate::base::{input, text};
use crate::rules::pattern::CompiledPattern;
use crate::store::raw_row::Object;

/// A `--waste` pattern that does not parse. Version 0.1.0 ignores the flags that it does not know, and so would accuse
/// sessions that `--unless` or `--if` excuses. A rule with such a flag is stored with this pattern, because that version
/// does not judge a rule that has a bad pattern.
pub(super) const NEEDS_NEWER_VERSION: &str = "(this rule needs a newer takeback)";

/// What a rule uses a pattern for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flag {
    When,
    Prevent,
    Allow,
    Require,
    Since,
    Then,
    Waste,
    Consult,
    Unless,
    If,
}

impl Flag {
    pub const ALL: [Self; 10] = {
        use Flag::*;
        [When, Prevent, Allow, Require, Since, Then, Waste, Consult, Unless, If]
    };

    pub fn name(self) -> &'static str {
        match self {
            Self::When => "when",
            Self::Prevent => "prevent",
            Self::Allow => "allow",
            Self::Require => "require",
            Self::Since => "since",
            Self::Then => "then",
            Self::Waste => "waste",
            Self::Consult => "consult",
            Self::Unless => "unless",
            Self::If => "if",
        }
    }

    pub fn parse(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|flag| flag.name() == name).ok_or_else(|| {
            let message = format!("{} is no flag of this takeback", text::quote(&text::shorten(name, 100)));
            let help = format!("use any of {}", Self::ALL.map(Self::name).join(", "));
            Problem::new("bad-pattern", message).help(help).invalid()
        })
    }

    /// Whether version 0.1.0 knows the flag.
    pub fn is_released(self) -> bool {
        self <= Self::Consult
    }

    pub fn with(self, pattern: impl Into<String>) -> FlaggedPattern {
        FlaggedPattern { flag: self.name().to_owned(), pattern: pattern.into() }
    }

    /// The patterns that have this flag.
    pub fn select(self, patterns: &[FlaggedPattern]) -> impl Iterator<Item = &str> {
        patterns.iter().filter(move |flagged| flagged.flag == self.name()).map(|flagged| flagged.pattern.as_str())
    }
}

/// Fails on the first flag or pattern that is not valid.
pub fn check_patterns(patterns: &[FlaggedPattern]) -> Result<()> {
    for FlaggedPattern { flag, pattern } in patterns {
        Flag::parse(flag)?;
        CompiledPattern::parse(pattern)?;
        input::text("a pattern", pattern)?;
    }
    Ok(())
}

/// Reads an object that maps each flag to a pattern or a list of patterns.
pub fn patterns_from_json(json: &Value) -> Vec<FlaggedPattern> {
    let mut patterns = Vec::new();
    replace_from_json(&mut patterns, json);
    patterns
}

/// Replaces the patterns of each flag for which `json` has a key.
///
/// An unknown flag is kept, and an item that is not a string becomes a pattern that does not parse, so that the user is
/// told of both. Silently dropping an exception would blame sessions that did nothing wrong.
pub(super) fn replace_from_json(patterns: &mut Vec<FlaggedPattern>, json: &Value) {
    let Some(lists) = json.as_object() else { return };
    for (flag, value) in lists.iter().filter(|(_, value)| !value.is_null()) {
        patterns.retain(|old| old.flag != *flag);
        for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            if item != NEEDS_NEWER_VERSION {
                patterns.push(FlaggedPattern { flag: flag.clone(), pattern: json_as_text(item) });
            }
        }
    }
    sort_by_flag(patterns);
}

/// Puts the flags in one order, so that equal rules compare equal. The patterns of one flag keep their order.
pub(super) fn sort_by_flag(patterns: &mut [FlaggedPattern]) {
    patterns.sort_by_key(|flagged| Flag::parse(&flagged.flag).ok());
}

/// The lists to store in a new rule's row, by flag.
pub(super) fn to_json(patterns: &[FlaggedPattern]) -> Object {
    let mut lists = lists_by_flag(patterns);
    if needs_newer_version(patterns) {
        lists.insert(Flag::Waste.name().into(), stored_waste(patterns).into());
    }
    lists
}

/// The lists to store in an amendment that gives `replacements` to a rule that has the patterns `old`. The single
/// pattern `none` becomes an empty list, which clears the flag.
pub(super) fn replacements_to_json(old: &[FlaggedPattern], replacements: &[FlaggedPattern]) -> Result<Object> {
    let mut lists = lists_by_flag(replacements);
    for replacement in replacements {
        if Flag::parse(&replacement.flag)?.select(replacements).eq(["none"]) {
            lists[&replacement.flag] = Value::Array(Vec::new());
        } else {
            check_patterns(std::slice::from_ref(replacement))?;
        }
    }
    let mut new = old.to_vec();
    replace_from_json(&mut new, &lists.clone().into());
    if !lists.is_empty() && (needs_newer_version(old) || needs_newer_version(&new)) {
        lists.insert(Flag::Waste.name().into(), stored_waste(&new).into());
    }
    Ok(lists)
}

/// The `--waste` patterns as version 0.1.0 is to see them. See [`NEEDS_NEWER_VERSION`].
pub(super) fn stored_waste(patterns: &[FlaggedPattern]) -> Vec<String> {
    let mut waste: Vec<_> = Flag::Waste.select(patterns).map(str::to_owned).collect();
    if needs_newer_version(patterns) {
        waste.push(NEEDS_NEWER_VERSION.to_owned());
    }
    waste
}

fn needs_newer_version(patterns: &[FlaggedPattern]) -> bool {
    patterns.iter().any(|flagged| !Flag::parse(&flagged.flag).is_ok_and(Flag::is_released))
}

fn lists_by_flag(patterns: &[FlaggedPattern]) -> Object {
    let mut lists = Object::new();
    for flag in Flag::ALL {
        let list: Vec<_> = flag.select(patterns).collect();
        if !list.is_empty() {
            lists.insert(flag.name().into(), list.into());
        }
    }
    lists
}

/// The content of a JSON string, or the JSON text of any other value.
pub(super) fn json_as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
