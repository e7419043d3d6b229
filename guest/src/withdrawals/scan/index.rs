//! Finds many phrases in one pass, in a time that hardly depends on how many there are.
//!
//! A *window* is a short run of bytes. The first `step` windows of each phrase are marked in a hash table. The search
//! then looks up only every `step`th window of the text: wherever the phrase occurs, one of those windows falls on such
//! a place. That gives the few places at which a phrase may start, and a binary search says which do. An Aho-Corasick
//! automaton would do the same job but is much slower to build, and the index is built at the start of every session.

use std::iter::successors;
use std::ops::Range;

/// The `(width, step)` of each table, in bytes. A phrase goes into the first table that it is long enough for.
const SHAPES: [(usize, usize); 4] = [(16, 8), (8, 4), (4, 1), (1, 1)];

const SLOT_BITS: u32 = 18;

pub struct Index {
    /// Sorted by their bytes.
    phrases: Vec<Phrase>,
    tables: Vec<WindowTable>,
}

struct Phrase {
    bytes: Vec<u8>,
    /// Its position in the list that was indexed.
    number: usize,
    /// The nearest earlier phrase that this one starts with, as a position in [`Index::phrases`].
    prefix: Option<usize>,
}

/// A hash table of windows that all have one width.
struct WindowTable {
    step: usize,
    /// Keeps the bytes of a 16-byte read that belong to the window.
    mask: u128,
    /// For each slot, bit `n` is set if some phrase has a window of that slot at the offset `n`.
    offsets: Vec<u8>,
}

impl Index {
    /// Indexes `phrases`. An empty phrase is never found.
    pub fn new(phrases: Vec<Vec<u8>>) -> Self {
        let mut sorted: Vec<_> = phrases.into_iter().zip(0..).collect();
        sorted.sort_unstable();
        let mut tables = SHAPES.map(|_| None);
        let mut index = Self { phrases: Vec::new(), tables: Vec::new() };
        for (bytes, number) in sorted {
            if let Some(shape) = SHAPES.iter().position(|(width, step)| bytes.len() + 1 >= width + step) {
                tables[shape].get_or_insert_with(|| WindowTable::new(SHAPES[shape])).insert(&bytes);
                let prefix = index.prefixes_of(&bytes).next();
                index.phrases.push(Phrase { bytes, number, prefix });
            }
        }
        index.tables.extend(tables.into_iter().flatten());
        index
    }

    /// Returns the range of each match, with the position of its phrase in the list. The matches are in no particular
    /// order.
    pub fn find(&self, text: &[u8]) -> Vec<(Range<usize>, usize)> {
        let mut starts = Vec::new();
        for table in &self.tables {
            for at in (0..text.len()).step_by(table.step) {
                let mut offsets = table.offsets[table.slot(&text[at..])];
                while offsets != 0 {
                    starts.extend(at.checked_sub(offsets.trailing_zeros() as usize));
                    offsets &= offsets - 1;
                }
            }
        }
        starts.sort_unstable();
        starts.dedup();
        let mut found = Vec::new();
        for start in starts {
            for Phrase { bytes, number, .. } in self.prefixes_of(&text[start..]).map(|at| &self.phrases[at]) {
                found.push((start..start + bytes.len(), *number));
            }
        }
        found
    }

    /// The positions of the phrases that `text` starts with, longest first. The last phrase that does not sort after
    /// `text` starts with all of them too.
    fn prefixes_of(&self, text: &[u8]) -> impl Iterator<Item = usize> {
        let last = self.phrases.partition_point(|phrase| *phrase.bytes <= *text).checked_sub(1);
        successors(last, |&at| self.phrases[at].prefix).skip_while(|&at| !text.starts_with(&self.phrases[at].bytes))
    }
}

impl WindowTable {
    fn new((width, step): (usize, usize)) -> Self {
        let mask = u128::MAX >> (128 - 8 * width);
        Self { step, mask, offsets: vec![0; 1 << SLOT_BITS] }
    }

    fn insert(&mut self, phrase: &[u8]) {
        for offset in 0..self.step {
            let slot = self.slot(&phrase[offset..]);
            self.offsets[slot] |= 1 << offset;
        }
    }

    /// A hash of the window that `text` begins with.
    #[inline(always)]
    fn slot(&self, text: &[u8]) -> usize {
        const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
        let window = text.first_chunk().map_or_else(|| padded(text), |bytes| u128::from_le_bytes(*bytes)) & self.mask;
        let mixed = (window as u64).wrapping_mul(ODD).rotate_left(32) ^ (window >> 64) as u64;
        (mixed.wrapping_mul(ODD) >> (64 - SLOT_BITS)) as usize
    }
}

/// Reads the last bytes of a text, fewer than 16, as a window. If this were inlined, the compiler would read every
/// window byte by byte.
#[cold]
#[inline(never)]
fn padded(end: &[u8]) -> u128 {
    end.iter().rev().fold(0, |window, &byte| window << 8 | u128::from(byte))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::testing::seeded())]

        #[test]
        fn it_finds_what_a_plain_search_finds(
            text in prop::collection::vec(1..3_u8, 40..200),
            cuts in prop::collection::vec((0..200_usize, 1..40_usize), 1..12),
        ) {
            let cut = |&(start, length): &(usize, usize)| text[start.min(text.len() - length)..][..length].to_vec();
            let phrases: Vec<_> = cuts.iter().map(cut).collect();
            let places = (0..text.len()).flat_map(|at| (0..phrases.len()).map(move |number| (at, number)));
            let expected: Vec<_> = places.filter(|&(at, number)| text[at..].starts_with(&phrases[number])).collect();

            let found = Index::new(phrases).find(&text);
            let mut found: Vec<_> = found.into_iter().map(|(range, number)| (range.start, number)).collect();
            found.sort_unstable();
            prop_assert_eq!(found, expected);
        }
    }
}
