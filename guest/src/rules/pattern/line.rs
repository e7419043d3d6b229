//! What a command line could hold, told without parsing it.

use crate::activity::shell;
use crate::base::text;

const PAIRS: usize = 2048;

pub struct Line<'l> {
    text: &'l str,
    /// A bit for each two bytes that stand side by side in it. Dozens of patterns ask, and most are turned away here.
    pairs: [u64; PAIRS / 64],
    /// False when a variable or a substitution may hold what the text does not show.
    pub is_spelled_out: bool,
}

impl<'l> Line<'l> {
    pub fn new(text: &'l str) -> Self {
        let mut pairs = [0; PAIRS / 64];
        bits(text).for_each(|bit| pairs[bit / 64] |= 1 << (bit % 64));
        Self { text, pairs, is_spelled_out: memchr::memchr2(b'$', b'`', text.as_bytes()).is_none() }
    }

    /// A part of a line that could not be parsed. Its variables were expanded as far as they could be.
    pub fn unparsed(text: &'l str) -> Self {
        Self { is_spelled_out: !text.contains(shell::UNKNOWN_TEXT), ..Self::new(text) }
    }

    #[inline]
    pub fn has(&self, piece: &str) -> bool {
        bits(piece).all(|bit| self.pairs[bit / 64] >> (bit % 64) & 1 == 1) && text::has(self.text, piece)
    }
}

#[inline]
fn bits(text: &str) -> impl Iterator<Item = usize> {
    text.as_bytes().array_windows().map(|&[first, second]| (usize::from(first) << 5 ^ usize::from(second)) % PAIRS)
}
