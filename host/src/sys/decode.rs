//! Turns bytes into text.
//!
//! Every function here reads UTF-8, unless the bytes start with the byte-order mark of UTF-16. The mark is left out of
//! the text. Bytes that are not valid become U+FFFD, except in [`exact_file`].

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::failure::{Failure, Result};

/// How many bytes are streamed at a time: few enough to stay in the processor's cache until they are parsed.
pub const CHUNK: usize = 128 << 10;

/// How many bytes at the start of a file [`is_binary`] looks at. Git looks at as many.
pub const BINARY_TEST_BYTES: usize = 8000;

/// Whether a file that begins with these bytes is binary: its text has a NUL near the start.
pub fn is_binary(start: &[u8]) -> bool {
    text(&start[..start.len().min(BINARY_TEST_BYTES)]).contains('\0')
}

/// Decodes bytes that are already in memory. Valid UTF-8 is not copied.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// Reads and decodes a whole file.
pub fn file(path: &Path) -> io::Result<String> {
    Ok(text(&std::fs::read(path)?).into_owned())
}

/// Like [`file`], for a file whose wording will be recorded or judged. A file in another encoding is an error.
pub fn exact_file(path: &Path) -> io::Result<String> {
    let bytes = std::fs::read(path)?;
    let (text, _, has_errors) = UTF_8.decode(&bytes);
    // UTF-16 without its mark is valid UTF-8, with a NUL beside each letter.
    if has_errors || text.contains('\0') {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "it is not valid text; save it as UTF-8"));
    }
    Ok(text.into_owned())
}

/// Wraps `source` in a reader that yields valid UTF-8, for a caller that reads line by line.
pub fn reader(source: impl Read) -> impl BufRead {
    BufReader::new(DecodeReaderBytesBuilder::new().encoding(Some(UTF_8)).bom_override(true).build(source))
}

/// Decodes `source` in chunks and passes each chunk to `take`. `path` names the source in an error.
pub fn stream(mut source: impl Read, path: &Path, mut take: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let mut decoder = UTF_8.new_decoder();
    let mut bytes = Vec::with_capacity(CHUNK);
    let mut text = String::new();
    loop {
        source.by_ref().take(CHUNK as u64).read_to_end(&mut bytes).map_err(Failure::io("read", path))?;
        let is_last = bytes.len() < CHUNK;
        // With this much room, the decoder always consumes the whole chunk.
        text.reserve(decoder.max_utf8_buffer_length(bytes.len()).expect("a chunk is far smaller than usize::MAX"));
        let _ = decoder.decode_to_string(&bytes, &mut text, is_last);
        take(&text)?;
        if is_last {
            return Ok(());
        }
        bytes.clear();
        text.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks that all three ways of decoding agree.
    #[track_caller]
    fn check(bytes: &[u8], expected: &str) {
        let mut streamed = String::new();
        let keep = |chunk: &str| {
            streamed.push_str(chunk);
            Ok(())
        };
        stream(bytes, "file".as_ref(), keep).unwrap();
        assert!(streamed == expected);
        assert!(text(bytes) == expected);
        assert!(io::read_to_string(reader(bytes)).unwrap() == expected);
    }

    #[test]
    fn a_character_across_two_chunks_stays_whole() {
        for before in 0..4 {
            let text = "a".repeat(CHUNK - before) + "😀é";
            check(text.as_bytes(), &text);
        }
        let text = "a".repeat(CHUNK / 2 - 2) + "😀é";
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            check(&format!("\u{FEFF}{text}").encode_utf16().flat_map(order).collect::<Vec<_>>(), &text);
        }
    }

    #[test]
    fn the_byte_order_mark_is_left_out() {
        check("\u{FEFF}é".as_bytes(), "é");
    }

    #[test]
    fn a_bad_byte_costs_one_character() {
        check(b"a\xFFb\xF0\x9F", "a\u{FFFD}b\u{FFFD}");
    }
}
