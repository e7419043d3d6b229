//! Walks over JSON without copying any of it.

use crate::base::simd::places_in;

/// Why a record is not JSON.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Damage {
    CutShort,
    Malformed,
}

pub struct Scanner<'a> {
    json: &'a str,
    at: usize,
    /// How many objects are being read. A type that holds itself would otherwise follow any nesting.
    depth: u32,
}

impl<'a> Scanner<'a> {
    const DEEPEST: u32 = 64;

    pub fn new(json: &'a str) -> Self {
        Self { json, at: 0, depth: 0 }
    }

    /// Fails unless all was read.
    pub fn finish(mut self) -> Result<(), Damage> {
        if self.peek().is_ok() { Err(Damage::Malformed) } else { Ok(()) }
    }

    /// The first byte of what comes next.
    #[inline]
    pub fn peek(&mut self) -> Result<u8, Damage> {
        let first = *self.json.as_bytes().get(self.at).ok_or(Damage::CutShort)?;
        if first > b' ' { Ok(first) } else { self.peek_past_space() }
    }

    /// Has `member` read each value of an object, given its escaped key. Any other value is skipped.
    pub fn members(&mut self, mut member: impl FnMut(&'a str, &mut Self) -> Result<(), Damage>) -> Result<(), Damage> {
        self.sequence([b'{', b'}'], |scanner| {
            let key = scanner.string()?;
            scanner.expect(b':')?;
            member(key, scanner)
        })
    }

    /// Has `item` read each value of a list. Any other value is skipped.
    pub fn items(&mut self, item: impl FnMut(&mut Self) -> Result<(), Damage>) -> Result<(), Damage> {
        self.sequence([b'[', b']'], item)
    }

    /// Passes over a value, and returns it.
    #[inline(always)]
    pub fn skip(&mut self) -> Result<&'a str, Damage> {
        let first = self.peek()?;
        let start = self.at;
        match first {
            b'"' => self.at = end_of_string(self.json.as_bytes(), start + 1).ok_or(Damage::CutShort)?,
            b'{' | b'[' => self.at = end_of_nested(self.json.as_bytes(), start)?,
            // Python writes NaN and Infinity.
            b'-' | b'0'..=b'9' | b't' | b'f' | b'n' | b'N' | b'I' => {
                let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.');
                self.at += self.json.as_bytes()[start..].iter().take_while(is_part).count();
            }
            _ => return Err(Damage::Malformed),
        }
        Ok(&self.json[start..self.at])
    }

    /// [`Self::skip`] for where it is seldom needed, and not worth inlining.
    #[inline(never)]
    pub fn ignore(&mut self) -> Result<(), Damage> {
        self.skip().map(drop)
    }

    fn sequence(
        &mut self,
        [open, close]: [u8; 2],
        mut each: impl FnMut(&mut Self) -> Result<(), Damage>,
    ) -> Result<(), Damage> {
        if self.peek()? != open || self.depth == Self::DEEPEST {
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

    /// Returns what is between the quotes.
    #[inline(always)]
    fn string(&mut self) -> Result<&'a str, Damage> {
        self.expect(b'"')?;
        let start = self.at;
        self.at = end_of_string(self.json.as_bytes(), start).ok_or(Damage::CutShort)?;
        Ok(&self.json[start..self.at - 1])
    }

    #[inline]
    fn expect(&mut self, byte: u8) -> Result<(), Damage> {
        if self.peek()? != byte {
            return Err(Damage::Malformed);
        }
        self.at += 1;
        Ok(())
    }

    #[cold]
    fn peek_past_space(&mut self) -> Result<u8, Damage> {
        let rest = self.json.as_bytes()[self.at..].trim_ascii_start();
        self.at = self.json.len() - rest.len();
        rest.first().copied().ok_or(Damage::CutShort)
    }
}

/// The place after the list or object that begins at `start`.
///
/// Checks only that brackets balance and that punctuation follows each string. A torn write cannot keep both.
fn end_of_nested(json: &[u8], start: usize) -> Result<usize, Damage> {
    let (mut at, mut open) = (start, 0_usize);
    loop {
        let byte = *json.get(at).ok_or(Damage::CutShort)?;
        at += 1;
        match byte {
            b'"' => {
                at = end_of_string(json, at).ok_or(Damage::CutShort)?;
                match json.get(at) {
                    Some(b':' | b',') => at += 1,
                    _ => match json[at..].trim_ascii_start().first().ok_or(Damage::CutShort)? {
                        b':' | b',' | b'}' | b']' => {}
                        _ => return Err(Damage::Malformed),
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

/// The place after the quote that closes the string whose text begins at `start`.
#[inline(always)]
pub fn end_of_string(json: &[u8], start: usize) -> Option<usize> {
    // Most strings are keys, names and ids: short, and free of escapes.
    if let Some(block) = json[start..].first_chunk::<48>() {
        let first = places_in(block, [b'"', b'\\']).trailing_zeros() as usize;
        if block.get(first) == Some(&b'"') {
            return Some(start + first + 1);
        }
    }
    end_of_text(json, start)
}

/// Most of a transcript passes through here, and code in it is dense with escaped quotes. So this looks at a block at a
/// time, and drops the quotes that follow a lone backslash without visiting them.
#[inline(never)]
fn end_of_text(json: &[u8], start: usize) -> Option<usize> {
    let is_closing = |at: &usize| json[start..*at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0;
    let mut from = start;
    while let Some(block) = json[from..].first_chunk::<64>() {
        let (quotes, backslashes) = (places_in(block, [b'"']), places_in(block, [b'\\']));
        // What precedes a block's first backslash is not in it, so that one is not known to be alone.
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
