//! Reads and writes files that have one JSON object on each line.
//!
//! People edit these files, git merges them, and a crash can cut a line short. A damaged line is reported as a problem,
//! and the other lines are still read.

use std::borrow::Cow;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::problem::Problem;
use crate::base::text;

/// A row that was parsed, and where it came from.
pub struct Line<'t, T> {
    /// The line's number, counted from 1.
    pub number: u32,
    /// The row's JSON text.
    pub json: Cow<'t, str>,
    pub value: T,
}

/// Serializes `value` as one line, ending in a line break.
pub fn line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("rows have string keys") + "\n"
}

/// The lines of `text` that are not blank, trimmed, each with its line number.
pub fn numbered(text: &str) -> impl Iterator<Item = (u32, &str)> {
    let trimmed = text::lines(text).map(text::trim_line);
    (1..).zip(trimmed).filter(|(_, line)| !line.is_empty())
}

/// Parses the rows of `text`, and returns them with a problem for each damaged line. `file` is the name to use in those
/// problems.
pub fn parse<'t, T: DeserializeOwned>(text: &'t str, file: &str) -> (Vec<Line<'t, T>>, Vec<Problem>) {
    let mut lines = Vec::new();
    let problems = parse_each(text, file, |line| lines.push(line));
    (lines, problems)
}

/// Like [`parse`], but hands each row to `take` as it is parsed, so that they are never all in memory at once.
pub fn parse_each<'t, T: DeserializeOwned>(
    text: &'t str,
    file: &str,
    mut take: impl FnMut(Line<'t, T>),
) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (number, json) in numbered(text) {
        match object(json) {
            Ok((json, value)) => take(Line { number, json, value }),
            Err(error) => {
                problems.push(describe_damage(json, &error).in_file(file).at_line(number));
                for (json, value) in salvage(json) {
                    take(Line { number, json, value });
                }
            }
        }
    }
    problems
}

/// Parses one JSON object. Also returns the text that was parsed: `json` itself, or a copy in which lone surrogates
/// were replaced.
pub fn object<T: DeserializeOwned>(json: &str) -> serde_json::Result<(Cow<'_, str>, T)> {
    if !json.starts_with('{') {
        return Err(serde::de::Error::custom("it is not a JSON object"));
    }
    let error = match serde_json::from_str(json) {
        Ok(value) => return Ok((json.into(), value)),
        Err(error) => error,
    };
    let Some(repaired) = replace_lone_surrogates(json) else { return Err(error) };
    let value = serde_json::from_str(&repaired)?;
    Ok((repaired.into(), value))
}

/// Replaces each escaped half of a surrogate pair with `\ufffd`. JavaScript writes such escapes when it cuts a string
/// in the middle of a character, and serde_json rejects them. Returns none if `json` has none.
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

/// Recovers the complete rows on a damaged line. If a file's last line is unfinished and a tool appends to it without
/// checking, the new row ends up on that line, intact.
fn salvage<T: DeserializeOwned>(line: &str) -> Vec<(Cow<'_, str>, T)> {
    /// The most starting points to try. Without a limit, a long damaged line would take quadratic time.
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

fn describe_damage(line: &str, error: &serde_json::Error) -> Problem {
    if ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)) {
        return Problem::new("conflict-marker", "a merge left a conflict marker here")
            .help("delete the marker lines and keep the rows of both sides");
    }
    let error_text = error.to_string();
    let cause =
        if error.is_eof() { "it is cut short" } else { error_text.split(" at line ").next().unwrap_or_default() };
    Problem::new("damaged-line", format!("this line is not a row: {}", text::shorten(cause, 200)))
        .help("repair or delete the line; the other rows still work")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(serde::Deserialize)]
    struct TestRow {
        id: String,
    }

    #[track_caller]
    fn check(text: &str, ids: &[&str], problems: &[(u32, &str)]) {
        let (lines, found) = parse::<TestRow>(text, "file");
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
