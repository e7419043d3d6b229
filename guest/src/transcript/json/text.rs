//! The escapes of JSON strings.

use std::borrow::Cow;

/// The text of a string, from what is between its quotes. Half a surrogate pair, which JavaScript writes when it cuts
/// a string, becomes U+FFFD.
pub fn unescape(escaped: &str) -> Cow<'_, str> {
    let (mut text, mut rest) = (String::new(), escaped);
    while let Some(at) = memchr::memchr(b'\\', rest.as_bytes()) {
        let (character, length) = escape(&rest[at..]);
        text.reserve(rest.len());
        text.push_str(&rest[..at]);
        text.push(character);
        rest = &rest[at + length..];
    }
    if text.is_empty() { rest.into() } else { (text + rest).into() }
}

/// What the escape at the start of `text` stands for, and its length.
fn escape(text: &str) -> (char, usize) {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    match text.as_bytes().get(1) {
        Some(b'n') => ('\n', 2),
        Some(b't') => ('\t', 2),
        Some(b'r') => ('\r', 2),
        Some(b'b') => ('\u{8}', 2),
        Some(b'f') => ('\u{C}', 2),
        Some(&plain @ (b'"' | b'\\' | b'/')) => (plain.into(), 2),
        Some(b'u') => match char::decode_utf16([0, 6].into_iter().map_while(unit)).next() {
            Some(Ok(character)) => (character, 6 * character.len_utf16()),
            Some(Err(_)) => (char::REPLACEMENT_CHARACTER, 6),
            None => (char::REPLACEMENT_CHARACTER, 2),
        },
        _ => ('\\', 1),
    }
}
