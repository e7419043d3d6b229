//! Puts each row back on one line, after a formatter has spread it over several.

use serde::de::IgnoredAny;

use crate::base::text;

/// Returns `text` with each row on the line where it begins, and the number of the first line that this changed. Blank
/// lines take the place of the others, so that line numbers still hold. The rows may be the items of an array.
pub fn join_lines(text: String) -> (String, Option<u32>) {
    let opens_object = |line_end: usize| matches!(text.as_bytes()[..line_end], [.., b'{'] | [.., b'{', b'\r']);
    if !memchr::memchr_iter(b'\n', text.as_bytes()).any(opens_object) {
        return (text, None);
    }
    let (mut joined, mut first_changed) = (String::with_capacity(text.len()), None);
    let mut rest = text::without_byte_order_mark(&text);
    while let Some(line) = rest.split_inclusive('\n').next() {
        let taken = match text::trim_line(line) {
            "[" | "]" => {
                joined.push('\n');
                line
            }
            "{" => match leading_object(rest) {
                Ok(object) => {
                    first_changed.get_or_insert_with(|| joined.matches('\n').count() as u32 + 1);
                    joined.extend(object.lines().map(str::trim));
                    joined.extend(object.matches('\n'));
                    rest = &rest[object.len()..];
                    rest = rest.strip_prefix(',').unwrap_or(rest);
                    continue;
                }
                Err(damaged) => {
                    joined.push_str(damaged);
                    damaged
                }
            },
            _ => {
                joined.push_str(line);
                line
            }
        };
        rest = &rest[taken.len()..];
    }
    if first_changed.is_some() { (joined, first_changed) } else { (text, None) }
}

/// The JSON object that `text` begins with. If it is damaged, the error is the lines before the damage: at least one.
fn leading_object(text: &str) -> Result<&str, &str> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let damaged_line = match values.next() {
        Some(Ok(_)) => return Ok(&text[..values.byte_offset()]),
        Some(Err(error)) => error.line(),
        None => 0,
    };
    let lines = text.split_inclusive('\n').take(damaged_line.saturating_sub(1).max(1));
    Err(&text[..lines.map(str::len).sum()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_joined_and_lines_keep_their_numbers() {
        for (text, expected, line) in [
            ("{}\n{\n  \"a\": [\n    \"x  y\"\n  ]\n}\n{}\n", "{}\n{\"a\": [\"x  y\"]}\n\n\n\n\n{}\n", Some(2)),
            ("\u{FEFF}{\r\n\t\"a\": 1\r\n}", "{\"a\": 1}\n\n", Some(1)),
            ("[\n {\n \"a\": 1\n },\n {\n \"a\": 2\n }\n]\n", "\n{\"a\": 1}\n\n\n{\"a\": 2}\n\n\n\n", Some(2)),
            ("{\n \"a\": 1,\n{\n \"a\": 2\n}\n", "{\n \"a\": 1,\n{\"a\": 2}\n\n\n", Some(3)),
            ("{\n{\"a\":1}\n]\n", "{\n{\"a\":1}\n]\n", None),
        ] {
            assert_eq!(join_lines(text.to_owned()), (expected.to_owned(), line), "{text}");
        }
    }
}
