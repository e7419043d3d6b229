//! Turns bytes into pieces of text, each cut between characters.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use crate::failure::{Failure, Result};

/// Small enough to stay in the processor's cache between being read, checked, copied and parsed.
pub const CHUNK: usize = 128 << 10;

/// Reads UTF-8 or UTF-16. Bytes that are neither become U+FFFD.
pub fn stream(mut file: impl Read, path: &Path, mut take: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let (mut bytes, mut encoding) = (Vec::with_capacity(CHUNK + 4), None);
    loop {
        let read = file.by_ref().take(CHUNK as u64).read_to_end(&mut bytes).map_err(Failure::io("read", path))?;
        let encoding = *encoding.get_or_insert_with(|| Encoding::of(&bytes));
        let whole = if read < CHUNK { bytes.len() } else { encoding.whole(&bytes) };
        take(&encoding.decode(&bytes[..whole]))?;
        if read < CHUNK {
            return Ok(());
        }
        bytes.drain(..whole);
    }
}

#[derive(Clone, Copy)]
pub enum Encoding {
    Utf8,
    Utf16(fn([u8; 2]) -> u16),
}

impl Encoding {
    pub fn of(start: &[u8]) -> Self {
        match start {
            [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => Self::Utf16(u16::from_le_bytes),
            [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => Self::Utf16(u16::from_be_bytes),
            _ => Self::Utf8,
        }
    }

    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        match self {
            // The strict check is many times faster than the lossy one.
            Self::Utf8 => {
                simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
            }
            Self::Utf16(unit) => {
                let characters = char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit));
                characters.map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
            }
        }
    }

    /// The length of `bytes` without a last character that may be incomplete.
    fn whole(self, bytes: &[u8]) -> usize {
        let held_back = match self {
            Self::Utf8 => bytes.iter().rev().take(3).position(|&byte| byte >= 0xC0).map_or(0, |after| after + 1),
            Self::Utf16(unit) => {
                bytes.last_chunk().filter(|&&last| (0xD800..0xDC00).contains(&unit(last))).map_or(0, |_| 2)
            }
        };
        bytes.len() - held_back
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(bytes: &[u8], expected: &str) {
        let mut text = String::new();
        let keep = |chunk: &str| {
            text.push_str(chunk);
            Ok(())
        };
        stream(bytes, "file".as_ref(), keep).unwrap();
        assert!(text == expected);
    }

    #[test]
    fn a_character_across_two_pieces_stays_whole() {
        for before in 0..4 {
            let text = "a".repeat(CHUNK - before) + "😀é";
            check(text.as_bytes(), &text);
        }
        let text = "a".repeat(CHUNK / 2 - 1) + "😀é";
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            check(&text.encode_utf16().flat_map(order).collect::<Vec<_>>(), &text);
        }
    }

    #[test]
    fn a_bad_byte_costs_one_character() {
        check(b"a\xFFb\xF0\x9F", "a\u{FFFD}b\u{FFFD}");
    }
}
