//! Checks the text and the ids that a person or an agent gives us.

use crate::base::problem::{Problem, Result};
use crate::base::{secrets, text};

/// The longest claim, reason or note that may be written, in bytes. A longer one that is already stored is still read.
pub const TEXT_LIMIT: usize = 64 * 1024;
const ID_LIMIT: usize = 128;

/// Trims `value`, and refuses it if it is empty, is too long or holds a credential. `what` names the value in the
/// error, for example "the claim".
pub fn text<'t>(what: &str, value: &'t str) -> Result<&'t str> {
    let value = value.trim();
    let problem = if value.is_empty() {
        Problem::new("empty-text", format!("{what} is empty")).help(format!("write out {what}, in quotes"))
    } else if value.len() > TEXT_LIMIT {
        Problem::new("text-too-long", format!("{what} has {} bytes, and the limit is {TEXT_LIMIT}", value.len()))
            .help("keep to a sentence or two, and point to a file for the rest")
    } else if let Some(secret) = secrets::find(value).next() {
        Problem::new("credential", format!("{what} holds what looks like a credential ({})", secret.kind))
            .help("rows are committed and shown to other agents: describe the credential without its value")
    } else {
        return Ok(value);
    };
    Err(problem.invalid())
}

/// Checks each of `values` with [`text()`].
pub fn texts<'t>(what: &str, values: impl IntoIterator<Item = &'t String>) -> Result<Vec<&'t str>> {
    values.into_iter().map(|value| text(what, value)).collect()
}

/// Checks an id that the author chose in place of a generated one.
pub fn id(value: &str) -> Result<&str> {
    let value = text("the id", value)?;
    if is_plain_id(value) {
        return Ok(value);
    }
    let message = format!("{} cannot be an id", text::quote(&text::shorten(value, ID_LIMIT)));
    let help = format!("use up to {ID_LIMIT} letters, digits and any of `-_.:/#+@`, or leave the id out to get one");
    Err(Problem::new("bad-id", message).help(help).invalid())
}

/// Whether `id` is short, and has only characters that are safe to show without quotes.
pub fn is_plain_id(id: &str) -> bool {
    id.len() <= ID_LIMIT && id.chars().all(|character| character.is_alphanumeric() || "-_.:/#+@".contains(character))
}

/// Finds the id that the user means by `prefix`: an exact match, or else the only id that starts with it. The user may
/// leave out a one-letter tag such as `w-`. Errors call the thing `noun`, and suggest running the command `listed_by`.
pub fn resolve<'i>(prefix: &str, ids: impl Iterator<Item = &'i str>, noun: &str, listed_by: &str) -> Result<&'i str> {
    let prefix = prefix.trim();
    let without_kind = |id: &'i str| id.split_once('-').filter(|(kind, _)| kind.len() == 1).map_or(id, |(_, hex)| hex);
    let mut found: Vec<_> = ids.filter(|id| id.starts_with(prefix) || without_kind(id).starts_with(prefix)).collect();
    found.retain(|_| !prefix.is_empty());
    found.sort_unstable();
    found.dedup();
    let problem = match (found.iter().find(|&&id| id == prefix), found.as_slice()) {
        (Some(id), _) | (None, [id]) => return Ok(id),
        (None, []) => Problem::new("unknown-id", format!("no {noun} matches `{prefix}`"))
            .help(format!("see the ids with `{listed_by}`")),
        (None, _) => Problem::new("ambiguous-id", format!("`{prefix}` matches {}", text::count(found.len(), noun)))
            .help(format!("give more of the id: {}", found[..found.len().min(5)].join(", "))),
    };
    Err(problem.invalid())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(result: Result<&str>) -> String {
        result.map_or_else(|error| error.into_problem().code, str::to_owned)
    }

    #[test]
    fn text_is_trimmed_or_refused() {
        assert_eq!(outcome(text("it", " fine\n")), "fine");
        assert_eq!(outcome(text("it", " \n")), "empty-text");
        assert_eq!(outcome(text("it", &"x".repeat(TEXT_LIMIT + 1))), "text-too-long");
        assert_eq!(outcome(text("it", "use https://dev:hunter22@example.com")), "credential");
        assert_eq!(outcome(id("two words")), "bad-id");
    }

    #[test]
    fn an_id_is_named_by_itself_or_a_unique_prefix() {
        let resolve = |prefix| outcome(resolve(prefix, ["w-1a", "w-1b", "w-1b", "ci", "ci-2"].into_iter(), "row", ""));
        for (prefix, expected) in [
            ("w-1b", "w-1b"),
            ("1a", "w-1a"),
            ("ci", "ci"),
            ("w-1", "ambiguous-id"),
            ("2", "unknown-id"),
            ("", "unknown-id"),
        ] {
            assert_eq!(resolve(prefix), expected, "{prefix}");
        }
    }
}
