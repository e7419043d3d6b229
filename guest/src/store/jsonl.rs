//! Files of one JSON object to a line, as people, merges and crashes leave them.

use std::borrow::Cow;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::problem::Problem;

/// A line that was understood.
pub struct Line<'t, T> {
    /// Counted from 1.
    pub number: u32,
    /// The object, as it is stored.
    pub json: Cow<'t, str>,
    pub value: T,
}

/// `value` as a line, with its line break.
pub fn line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("rows have string keys") + "\n"
}

/// The lines of `text` that are not blank, with their numbers.
pub fn numbered(text: &str) -> impl Iterator<Item = (u32, &str)> {
    let trimmed =
        crate::base::text::lines(text).map(|line| line.trim_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}'));
    (1..).zip(trimmed).filter(|(_, line)| !line.is_empty())
}

/// Returns the rows of `text`, and a problem for each line that is not one. `file` names it in those.
pub fn parse<'t, T: DeserializeOwned>(text: &'t str, file: &str) -> (Vec<Line<'t, T>>, Vec<Problem>) {
    let (mut lines, mut problems) = (Vec::new(), Vec::new());
    for (number, json) in numbered(text) {
        match object(json) {
            Ok((json, value)) => lines.push(Line { number, json, value }),
            Err(error) => {
                problems.push(damage(json, &error).in_file(file).at_line(number));
                lines.extend(salvage(json).into_iter().map(|(json, value)| Line { number, json, value }));
            }
        }
    }
    (lines, problems)
}

/// Reads one object. Returns its JSON too, which differs from `json` when that had to be repaired.
pub fn object<T: DeserializeOwned>(json: &str) -> serde_json::Result<(Cow<'_, str>, T)> {
    if !json.starts_with('{') {
        return Err(serde::de::Error::custom("it is not a JSON object"));
    }
    serde_json::from_str(json).map(|value| (json.into(), value)).or_else(|error| {
        let repaired = replace_lone_surrogates(json).ok_or(error)?;
        serde_json::from_str(&repaired).map(|value| (repaired.into(), value))
    })
}

/// Replaces each escape of half a surrogate pair, which JavaScript writes when it cuts a string and serde_json
/// rejects, by `\ufffd`. Returns none when there is no such escape.
pub fn replace_lone_surrogates(json: &str) -> Option<String> {
    const ESCAPE: usize = r"\ud800".len();
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + ESCAPE)?.strip_prefix("\\u")?, 16).ok();
    let mut repaired: Option<String> = None;
    let mut next = 0;
    for at in memchr::memchr_iter(b'\\', json.as_bytes()) {
        if at < next {
            continue;
        }
        next = at + 2;
        match (unit(at), unit(at + ESCAPE)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => next = at + 2 * ESCAPE,
            (Some(0xD800..=0xDFFF), _) => {
                repaired.get_or_insert_with(|| json.to_owned()).replace_range(at..at + ESCAPE, r"\ufffd");
            }
            _ => {}
        }
    }
    repaired
}

/// The whole rows on a damaged line: a writer that does not look before it appends joins its row to an open line.
fn salvage<T: DeserializeOwned>(line: &str) -> Vec<(Cow<'_, str>, T)> {
    /// Keeps the search linear in the line's length.
    const ATTEMPTS: usize = 16;
    let mut rows = Vec::new();
    let mut next = 0;
    for (start, _) in line.match_indices("{\"").take(ATTEMPTS) {
        let mut values = serde_json::Deserializer::from_str(&line[start..]).into_iter();
        if start >= next
            && let Some(Ok(value)) = values.next()
        {
            next = start + values.byte_offset();
            rows.push((line[start..next].into(), value));
        }
    }
    rows
}

fn damage(line: &str, error: &serde_json::Error) -> Problem {
    if ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)) {
        return Problem::new("conflict-marker", "a merge left a conflict marker here")
            .help("delete the marker lines and keep the rows of both sides");
    }
    let error_text = error.to_string();
    let cause =
        if error.is_eof() { "it is cut short" } else { error_text.split(" at line ").next().unwrap_or_default() };
    Problem::new("damaged-line", format!("this line is not a row: {}", crate::base::text::shorten(cause, 200)))
        .help("repair or delete the line; the other rows still work")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(serde::Deserialize)]
    struct Row {
        id: String,
    }

    #[track_caller]
    fn check(text: &str, ids: &[&str], problems: &[(u32, &str)]) {
        let (lines, found) = parse::<Row>(text, "file");
        assert_eq!(lines.iter().map(|line| line.value.id.as_str()).collect::<Vec<_>>(), ids);
        assert_eq!(found.iter().map(|p| (p.line.unwrap(), p.code.as_str())).collect::<Vec<_>>(), problems);
    }

    #[test]
    fn editors_habits_are_no_damage() {
        check("\u{FEFF}{\"id\":\"a\"}\r\n\r\n  \n\u{FEFF} {\"id\":\"b\"}", &["a", "b"], &[]);
    }

    #[test]
    fn damage_costs_one_line() {
        check(
            "<<<<<<< HEAD\n{\"id\":\"a\"}\n{\"id\":\n[\"x\"]\n{}\n{\"id\":\"b\"}\n",
            &["a", "b"],
            &[(1, "conflict-marker"), (3, "damaged-line"), (4, "damaged-line"), (5, "damaged-line")],
        );
    }

    #[test]
    fn rows_joined_to_an_open_line_are_kept() {
        check(r#"{"id":"to{"id":"a"}"#, &["a"], &[(1, "damaged-line")]);
        check(r#"{"id":"a"}{"id":"b"}"#, &["a", "b"], &[(1, "damaged-line")]);
    }

    #[test]
    fn a_lone_surrogate_costs_one_character() {
        check(r#"{"id":"\ud83d \ud83d\ude00 \\ud83d \udc00"}"#, &["\u{FFFD} 😀 \\ud83d \u{FFFD}"], &[]);
    }
}
