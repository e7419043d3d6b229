//! Decodes a file of rows whose lines may be in different encodings.
//!
//! takeback always appends UTF-8. If an editor has saved a ledger as UTF-16, or PowerShell's `>>` has added a row to
//! it, the file then holds lines of both encodings. A library decodes a whole file in one encoding and would lose the
//! other rows, so this module picks the encoding line by line. Use it for files of rows only.

use crate::base::wit::store::Contents;

/// Ends an unfinished line in either encoding. In UTF-8 these two bytes are two line feeds. In UTF-16 they are the
/// single code unit `0x0A0A`, which [`decode`] also takes for the end of a line.
pub const ANY_ENCODING_LINE_BREAK: &str = "\n\n";

/// Decodes a file of rows. A line is read as UTF-16 if it starts with a UTF-16 byte-order mark, or with an ASCII
/// character beside a zero byte. Any other line is read as UTF-8.
pub fn decode(contents: Contents) -> String {
    let bytes = match contents {
        Contents::Text(text) if memchr::memchr(0, text.as_bytes()).is_none() => return text,
        Contents::Text(text) => text.into_bytes(),
        Contents::Bytes(bytes) => bytes,
    };
    let mut text = String::with_capacity(bytes.len());
    let mut rest = bytes.as_slice();
    while !rest.is_empty() {
        let length = match rest {
            [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => push_utf16_line(&mut text, rest, u16::from_le_bytes),
            [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => push_utf16_line(&mut text, rest, u16::from_be_bytes),
            _ => {
                let length = memchr::memchr(b'\n', rest).map_or(rest.len(), |end| end + 1);
                text.push_str(&String::from_utf8_lossy(&rest[..length]));
                length
            }
        };
        rest = &rest[length..];
    }
    text
}

/// Decodes the UTF-16 line at the start of `bytes` onto `text`, and returns how many bytes it took.
fn push_utf16_line(text: &mut String, bytes: &[u8], unit: fn([u8; 2]) -> u16) -> usize {
    let units = bytes.as_chunks().0.iter().copied().map(unit);
    let end = units.clone().position(|unit| matches!(unit, 0x000A | 0x0A0A));
    let length = end.map_or(bytes.len(), |end| 2 * (end + 1));
    // A damaged UTF-8 line can look like the start of UTF-16. Stop at the next UTF-8 row, so that the row is not lost.
    if let Some(row) = memchr::memmem::find(&bytes[..length], b"\n{\"") {
        push_utf16_line(text, &bytes[..row], unit);
        return row + 1;
    }
    let line = char::decode_utf16(units.take(end.unwrap_or(usize::MAX)));
    text.extend(line.map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER)));
    text.push('\n');
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    }

    #[test]
    fn encodings_may_alternate_within_a_file() {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes = [utf16("\u{FEFF}{é}\r\n{ü}", order), b"\n\n{\xC3\xA0}\n".to_vec(), utf16("{x}\n", order)];
            assert_eq!(decode(Contents::Bytes(bytes.concat())), "\u{FEFF}{é}\r\n{ü}\n{à}\n{x}\n");
        }
    }

    #[test]
    fn damage_that_looks_like_utf16_costs_one_line() {
        for damage in [&b"\xFF\xFE"[..], b"\xFF\xFEx", b"x\0", b"\0xy"] {
            let text = decode(Contents::Bytes([damage, b"\n{\"a\":1}\n{\"b\":2}\n"].concat()));
            assert_eq!(text.lines().skip(1).collect::<Vec<_>>(), [r#"{"a":1}"#, r#"{"b":2}"#]);
        }
    }
}
