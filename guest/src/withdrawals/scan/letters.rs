//! Reduces a text to its letters and digits, so that wrapping, markup and quotes cannot hide a match. Every scanned
//! byte passes through here, so this code is written for speed.

use std::ops::Range;

use super::fold;

/// How many bytes of text lie between two entries of [`Letters::signposts`].
const STRETCH: usize = 256;

const DROPPED: u8 = 0;
/// The value in [`FOLDED`] for a byte that only [`fold::step`] can read: markup, or a part of a non-ASCII character.
const UNUSUAL: u8 = 0x80;

/// A table that maps each byte to its lower-case letter or digit, or says to drop it, or says [`UNUSUAL`].
const FOLDED: [u8; 256] = {
    let mut table = [UNUSUAL; 256];
    let mut byte = 0_u8;
    while byte.is_ascii() {
        table[byte as usize] = if byte.is_ascii_alphanumeric() { byte.to_ascii_lowercase() } else { DROPPED };
        byte += 1;
    }
    let mut markup = fold::MARKUP;
    while let [byte, rest @ ..] = markup {
        (table[*byte as usize], markup) = (UNUSUAL, rest);
    }
    table
};

pub struct Letters {
    /// The letters and digits, in lower case, as UTF-8.
    pub bytes: Vec<u8>,
    /// Pairs of an offset in `bytes` and the matching offset in the original text. They let a match be traced back
    /// without reading the text from its start.
    signposts: Vec<(usize, usize)>,
}

impl Letters {
    pub fn of(text: &str) -> Self {
        // Leave room to grow: a lower-case letter may take three bytes where its capital took two.
        let mut bytes = vec![0; text.len() + text.len() / 2 + 8];
        let mut signposts = Vec::with_capacity(text.len() / STRETCH + 1);
        let (mut at, mut length) = (0, 0);
        while at < text.len() {
            signposts.push((length, at));
            let end = text.len().min(at + STRETCH);
            while at < end {
                let (read, written) = fold_usual(&text.as_bytes()[at..end], &mut bytes[length..]);
                (at, length) = (at + read, length + written);
                if read > 0 && fold::starts_with_accent(&text.as_bytes()[at..]) {
                    // Read the last byte again, together with its accent.
                    at -= 1;
                    length -= usize::from(text.as_bytes()[at].is_ascii_alphanumeric());
                }
                if at < end {
                    let (character, read) = fold::step(text, at);
                    let letter = character.filter(|character| character.is_alphanumeric());
                    length += letter.map_or(0, |letter| letter.encode_utf8(&mut bytes[length..]).len());
                    at += read;
                }
            }
        }
        bytes.truncate(length);
        Self { bytes, signposts }
    }

    /// Maps a range of `self.bytes` back to the range of the original `text` that it came from.
    pub fn source(&self, text: &str, range: &Range<usize>) -> Range<usize> {
        let (mut offset, at) = self.signposts[self.signposts.partition_point(|post| post.0 <= range.start) - 1];
        let mut span = at..at;
        for (bytes, letter) in fold::characters(text, at).filter(|(_, character)| character.is_alphanumeric()) {
            span = if offset <= range.start { bytes } else { span.start..bytes.end };
            offset += letter.len_utf8();
            if offset >= range.end {
                break;
            }
        }
        span
    }
}

/// The fast path: copies the letters of `text` to `letters`, eight bytes at a time, until a block has an [`UNUSUAL`]
/// byte. Returns how many bytes it read and wrote. To avoid a branch, every byte is written, and one that is not a
/// letter is overwritten by the next.
fn fold_usual(text: &[u8], letters: &mut [u8]) -> (usize, usize) {
    let (mut read, mut written) = (0, 0);
    for block in text.as_chunks::<8>().0 {
        let Some(room) = letters[written..].first_chunk_mut::<8>() else { break };
        let mut kept = 0;
        for (position, &byte) in block.iter().enumerate() {
            let folded = FOLDED[usize::from(byte)];
            if folded == UNUSUAL {
                return (read + position, written + kept);
            }
            room[kept % 8] = folded;
            kept += usize::from(folded != DROPPED);
        }
        (read, written) = (read + 8, written + kept);
    }
    (read, written)
}
