//! Walks over JSON without copying any of it.

use crate::base::simd::places_in;

/// Why a record is not JSON.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JsonError {
    CutShort,
    Malformed,
}

/// A cursor in a JSON text.
pub struct Scanner<'a> {
    json: &'a str,
    at: usize,
    /// How many objects and lists are being read. It is limited, so that a recursive type cannot overflow the stack.
    depth: u32,
}

impl<'a> Scanner<'a> {
    const MAX_DEPTH: u32 = 64;

    pub fn new(json: &'a str) -> Self {
        Self { json, at: 0, depth: 0 }
    }

    /// Fails if anything but white space is left.
    pub fn finish(mut self) -> Result<(), JsonError> {
        if self.peek().is_ok() { Err(JsonError::Malformed) } else { Ok(()) }
    }

    /// Skips white space, and returns the next byte without consuming it.
    #[inline]
    pub fn peek(&mut self) -> Result<u8, JsonError> {
        let first = *self.json.as_bytes().get(self.at).ok_or(JsonError::CutShort)?;
        if first > b' ' { Ok(first) } else { self.peek_past_space() }
    }

    /// Reads an object. `member` gets each key, still escaped, and must read its value. A value that is not an object
    /// is skipped.
    pub fn members(
        &mut self,
        mut member: impl FnMut(&'a str, &mut Self) -> Result<(), JsonError>,
    ) -> Result<(), JsonError> {
        self.sequence([b'{', b'}'], |scanner| {
            let key = scanner.string()?;
            scanner.expect(b':')?;
            member(key, scanner)
        })
    }

    /// Reads a list. `item` must read one value each time it is called. A value that is not a list is skipped.
    pub fn items(&mut self, item: impl FnMut(&mut Self) -> Result<(), JsonError>) -> Result<(), JsonError> {
        self.sequence([b'[', b']'], item)
    }

    /// Moves past one value, and returns its text.
    #[inline(always)]
    pub fn skip(&mut self) -> Result<&'a str, JsonError> {
        let first = self.peek()?;
        let start = self.at;
        match first {
            b'"' => self.at = end_of_string(self.json.as_bytes(), start + 1).ok_or(JsonError::CutShort)?,
            b'{' | b'[' => self.at = end_of_nested(self.json.as_bytes(), start)?,
            // `N` and `I` begin `NaN` and `Infinity`, which are not JSON but which Python writes.
            b'-' | b'0'..=b'9' | b't' | b'f' | b'n' | b'N' | b'I' => {
                let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.');
                self.at += self.json.as_bytes()[start..].iter().take_while(is_part).count();
            }
            _ => return Err(JsonError::Malformed),
        }
        Ok(&self.json[start..self.at])
    }

    /// Moves past one value. Unlike [`Self::skip`] this is never inlined, which keeps rarely used paths small.
    #[inline(never)]
    pub fn ignore(&mut self) -> Result<(), JsonError> {
        self.skip().map(drop)
    }

    fn sequence(
        &mut self,
        [open, close]: [u8; 2],
        mut each: impl FnMut(&mut Self) -> Result<(), JsonError>,
    ) -> Result<(), JsonError> {
        if self.peek()? != open || self.depth == Self::MAX_DEPTH {
            return self.ignore();
        }
        (self.at, self.depth) = (self.at + 1, self.depth + 1);
        while self.peek()? != close {
            each(self)?;
            if self.peek()? != close {
                self.expect(b',')?;
            }
        }
        (self.at, self.depth) = (self.at + 1, self.depth - 1);
        Ok(())
    }

    /// Reads a string, and returns the text between its quotes.
    #[inline(always)]
    fn string(&mut self) -> Result<&'a str, JsonError> {
        self.expect(b'"')?;
        let start = self.at;
        self.at = end_of_string(self.json.as_bytes(), start).ok_or(JsonError::CutShort)?;
        Ok(&self.json[start..self.at - 1])
    }

    #[inline]
    fn expect(&mut self, byte: u8) -> Result<(), JsonError> {
        if self.peek()? != byte {
            return Err(JsonError::Malformed);
        }
        self.at += 1;
        Ok(())
    }

    #[cold]
    fn peek_past_space(&mut self) -> Result<u8, JsonError> {
        let rest = self.json.as_bytes()[self.at..].trim_ascii_start();
        self.at = self.json.len() - rest.len();
        rest.first().copied().ok_or(JsonError::CutShort)
    }
}

/// The index just after the list or object that begins at `start`.
///
/// This is not a full validation. It checks that brackets balance and that punctuation follows each string, which is
/// enough to catch a record that was only partly written.
fn end_of_nested(json: &[u8], start: usize) -> Result<usize, JsonError> {
    let (mut at, mut open) = (start, 0_usize);
    loop {
        let byte = *json.get(at).ok_or(JsonError::CutShort)?;
        at += 1;
        match byte {
            b'"' => {
                at = end_of_string(json, at).ok_or(JsonError::CutShort)?;
                match json.get(at) {
                    Some(b':' | b',') => at += 1,
                    _ => match json[at..].trim_ascii_start().first().ok_or(JsonError::CutShort)? {
                        b':' | b',' | b'}' | b']' => {}
                        _ => return Err(JsonError::Malformed),
                    },
                }
            }
            b'{' | b'[' => open += 1,
            b'}' | b']' if open == 1 => return Ok(at),
            b'}' | b']' => open -= 1,
            _ => {}
        }
    }
}

/// The index just after a string's closing quote. `start` is the index just after its opening quote.
#[inline(always)]
pub fn end_of_string(json: &[u8], start: usize) -> Option<usize> {
    // Most strings are keys, names and ids: short, and free of escapes.
    if let Some(block) = json[start..].first_chunk::<48>() {
        let first = places_in(block, [b'"', b'\\']).trailing_zeros() as usize;
        if block.get(first) == Some(&b'"') {
            return Some(start + first + 1);
        }
    }
    end_of_long_string(json, start)
}

/// [`end_of_string`] for strings that are long or have escapes, which make up most of a transcript.
///
/// Source code in such strings is full of `\"`. So this looks at 64 bytes at a time, and uses bit masks to rule out
/// each quote that follows a single backslash. Only the remaining quotes are checked one by one.
#[inline(never)]
fn end_of_long_string(json: &[u8], start: usize) -> Option<usize> {
    let is_closing = |at: &usize| json[start..*at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0;
    let mut from = start;
    while let Some(block) = json[from..].first_chunk::<64>() {
        let (quotes, backslashes) = (places_in(block, [b'"']), places_in(block, [b'\\']));
        // Find the backslashes that do not follow another one. Leave out the block's first byte, since the byte before
        // it is not in the block.
        let lone = backslashes & !(backslashes << 1) & !1;
        let mut candidates = quotes & !(lone << 1);
        while candidates != 0 {
            let at = from + candidates.trailing_zeros() as usize;
            if is_closing(&at) {
                return Some(at + 1);
            }
            candidates &= candidates - 1;
        }
        from += block.len();
    }
    (from..json.len()).filter(|&at| json[at] == b'"').find(is_closing).map(|at| at + 1)
}
