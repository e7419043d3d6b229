//! Decodes the escapes in JSON strings.

use std::borrow::Cow;

use crate::base::simd::places_in;

/// Decodes the text between a string's quotes. Half of a surrogate pair, which JavaScript writes when it truncates a
/// string, becomes U+FFFD.
pub fn unescape(escaped: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\\', escaped.as_bytes()).is_none() {
        return escaped.into();
    }
    let (mut text, mut at) = (Vec::with_capacity(escaped.len()), 0);
    while let Some(&byte) = escaped.as_bytes().get(at) {
        at += if byte == b'\\' {
            match escape(&escaped[at..]) {
                (character, length) if character.is_ascii() => {
                    text.push(character as u8);
                    length
                }
                (character, length) => {
                    text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                    length
                }
            }
        } else if let Some(block) = escaped.as_bytes()[at..].first_chunk::<32>() {
            // Copy the whole block, then cut it back to the first backslash. In WebAssembly a copy of fixed length
            // takes two instructions, whereas one of variable length calls into the runtime.
            let plain = (places_in(block, [b'\\']).trailing_zeros() as usize).min(block.len());
            text.extend_from_slice(block);
            text.truncate(text.len() - block.len() + plain);
            plain
        } else {
            text.push(byte);
            1
        };
    }
    String::from_utf8(text).expect("whole characters stand in for escapes, which are ASCII").into()
}

/// The character that the escape at the start of `text` stands for, and the escape's length in bytes.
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
