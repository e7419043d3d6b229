//! Walks over JSON without copying any of it.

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

type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Scanner<'a>) -> Result<(), Damage>;
type VisitMember<'v, 'a> = &'v mut dyn FnMut(&'a str, &mut Scanner<'a>) -> Result<(), Damage>;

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
    pub fn members(&mut self, member: VisitMember<'_, 'a>) -> Result<(), Damage> {
        self.sequence([b'{', b'}'], |scanner| {
            let key = scanner.string()?;
            scanner.expect(b':')?;
            member(key, scanner)
        })
    }

    /// Has `item` read each value of a list. Any other value is skipped.
    pub fn items(&mut self, item: Visit<'_, 'a>) -> Result<(), Damage> {
        self.sequence([b'[', b']'], item)
    }

    /// Passes over a value, and returns it.
    pub fn skip(&mut self) -> Result<&'a str, Damage> {
        let first = self.peek()?;
        let start = self.at;
        match first {
            b'"' => self.string().map(drop)?,
            b'{' | b'[' => self.skip_nested()?,
            // Python writes NaN and Infinity.
            b'-' | b'0'..=b'9' | b't' | b'f' | b'n' | b'N' | b'I' => {
                let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.');
                self.at += self.json.as_bytes()[start..].iter().take_while(is_part).count();
            }
            _ => return Err(Damage::Malformed),
        }
        Ok(&self.json[start..self.at])
    }

    fn sequence(
        &mut self,
        [open, close]: [u8; 2],
        mut each: impl FnMut(&mut Self) -> Result<(), Damage>,
    ) -> Result<(), Damage> {
        if self.peek()? != open || self.depth == Self::DEEPEST {
            return self.skip().map(drop);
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

    /// Checks only that brackets balance and that punctuation follows each string. A torn write cannot keep both.
    fn skip_nested(&mut self) -> Result<(), Damage> {
        let mut open = 0_usize;
        loop {
            match self.peek()? {
                b'"' => {
                    self.string()?;
                    match self.peek()? {
                        b':' | b',' => {}
                        b'}' | b']' => continue,
                        _ => return Err(Damage::Malformed),
                    }
                }
                b'{' | b'[' => open += 1,
                b'}' | b']' => open -= 1,
                _ => {}
            }
            self.at += 1;
            if open == 0 {
                return Ok(());
            }
        }
    }

    /// Returns what is between the quotes.
    #[inline]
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

/// The place after the quote that closes the string whose text begins at `start`.
pub fn end_of_string(json: &[u8], start: usize) -> Option<usize> {
    let mut at = start;
    loop {
        at += next_quote(&json[at..])? + 1;
        let text = &json[start..at - 1];
        if text.last() != Some(&b'\\') || text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0 {
            return Some(at);
        }
    }
}

/// Most strings are short, and end before `memchr` would have begun: so the first words are looked at here.
#[inline]
fn next_quote(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 0xFF;
    let Some(near) = bytes.first_chunk::<40>() else { return bytes.iter().position(|&byte| byte == b'"') };
    for (index, word) in near.as_chunks().0.iter().enumerate() {
        let zeroed = u64::from_le_bytes(*word) ^ (ONES * u64::from(b'"'));
        let found = zeroed.wrapping_sub(ONES) & !zeroed & (ONES << 7);
        if found != 0 {
            return Some(8 * index + found.trailing_zeros() as usize / 8);
        }
    }
    memchr::memchr(b'"', &bytes[near.len()..]).map(|at| near.len() + at)
}
