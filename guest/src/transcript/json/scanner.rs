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

const BLOCK: usize = 64;

/// The place after the quote that closes the string whose text begins at `start`.
///
/// Most of a transcript passes through here, and code in it is dense with escaped quotes. So this looks at a block at a
/// time, and drops the quotes that follow a lone backslash without visiting them.
#[inline]
pub fn end_of_string(json: &[u8], start: usize) -> Option<usize> {
    let is_closing = |at: &usize| json[start..*at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0;
    let mut from = start;
    while let Some(block) = json[from..].first_chunk() {
        let [quotes, backslashes] = marks(block);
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
        from += BLOCK;
    }
    (from..json.len()).filter(|&at| json[at] == b'"').find(is_closing).map(|at| at + 1)
}

/// The places of the quotes and of the backslashes in `block`, one bit for each byte.
#[cfg(target_feature = "simd128")]
#[inline]
fn marks(block: &[u8; BLOCK]) -> [u64; 2] {
    use std::arch::wasm32::{u8x16_bitmask, u8x16_eq, u8x16_splat, v128_load};
    #[expect(unsafe_code)]
    // SAFETY: each part is 16 readable bytes, and this load needs no alignment.
    let part = |index: usize| unsafe { v128_load(block.as_chunks::<16>().0[index].as_ptr().cast()) };
    let bits = |index, wanted| u64::from(u8x16_bitmask(u8x16_eq(part(index), u8x16_splat(wanted)))) << (16 * index);
    let all = |wanted| bits(0, wanted) | bits(1, wanted) | bits(2, wanted) | bits(3, wanted);
    [all(b'"'), all(b'\\')]
}

#[cfg(not(target_feature = "simd128"))]
fn marks(block: &[u8; BLOCK]) -> [u64; 2] {
    [b'"', b'\\'].map(|wanted| block.iter().rev().fold(0, |bits, &byte| bits << 1 | u64::from(byte == wanted)))
}
