//! Small helpers for text: quoting it safely, shortening it and hashing it.

use std::borrow::Cow;
use std::fmt::Write;

const BYTE_ORDER_MARK: char = '\u{FEFF}';

/// Puts `text` in double quotes, on one line. Any character that could close the quotes or control a terminal is
/// escaped.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(character.escape_default()),
            _ if character.is_control() || is_invisible(character) => {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    let _ = write!(quoted, "\\u{unit:04x}");
                }
            }
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

/// Whether this is a Unicode line separator, direction override or tag character. These can make a person see different
/// text from what a model reads.
pub fn is_invisible(character: char) -> bool {
    matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{E0000}'..='\u{E007F}')
}

/// Shortens `text` to at most `limit` bytes. If anything was cut, the result ends in `…`.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    let kept = text.floor_char_boundary(limit.saturating_sub('…'.len_utf8()));
    format!("{}…", &text[..kept]).into()
}

/// Splits `text` at each line feed, keeping any carriage returns.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

/// Removes the byte-order mark that an embedder may have left at the start of a file's text.
pub fn without_byte_order_mark(text: &str) -> &str {
    text.trim_start_matches(BYTE_ORDER_MARK)
}

/// Trims white space and byte-order marks from a line. A mark can start any line of a file that several tools append to.
pub fn trim_line(line: &str) -> &str {
    line.trim_matches(|character: char| character.is_whitespace() || character == BYTE_ORDER_MARK)
}

/// Trims `text`, and replaces each run of white space in it with one space.
pub fn unwrapped(text: &str) -> Cow<'_, str> {
    let is_word = |word: &[u8]| !word.is_empty() && word.iter().all(u8::is_ascii_graphic);
    if text.as_bytes().split(|&byte| byte == b' ').all(is_word) {
        return text.into();
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ").into()
}

/// Hashes a sequence of texts. The result is the same on every machine and in every run, so it may be stored.
pub fn hash<'t>(texts: impl IntoIterator<Item = &'t str>) -> u64 {
    texts.into_iter().fold(0, |seed, text| xxhash_rust::xxh3::xxh3_64_with_seed(text.as_bytes(), seed))
}

/// Writes a number with its noun: `1 row`, `2 rows`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_cannot_leave_its_quotes() {
        assert_eq!(quote("it's \"é\"\n\x1b[2J\u{202E}"), r#""it's \"é\"\n\u001b[2J\u202e""#);
    }

    #[test]
    fn shortening_keeps_characters_whole() {
        assert_eq!(shorten("ééé", 6), "ééé");
        assert_eq!(shorten("éééé", 6), "é…");
    }
}
