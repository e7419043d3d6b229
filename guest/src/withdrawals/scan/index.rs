//! Finds many phrases in one pass, in a time that hardly depends on how many there are.
//!
//! A *window* is a short run of bytes. Each phrase is entered in a hash table under `step` windows that start at
//! consecutive bytes. The search then looks up only every `step`th window of the text: wherever the phrase occurs, one
//! of its windows falls on such a place. An Aho-Corasick automaton would do the same job but is much slower to build,
//! and the index is built at the start of every session.

use std::ops::Range;

/// The `(width, step)` of each table, in bytes. A phrase goes into the first table that it is long enough for.
const SHAPES: [(usize, usize); 4] = [(16, 8), (8, 4), (4, 1), (1, 1)];

const SLOT_BITS: u32 = 18;

pub struct Index {
    phrases: Vec<Vec<u8>>,
    tables: Vec<WindowTable>,
}

/// A hash table of windows that all have one width.
struct WindowTable {
    width: usize,
    step: usize,
    /// Keeps the first `width` bytes of a 16-byte read.
    mask: u128,
    /// How many windows hash to each slot.
    slot_counts: Vec<u8>,
    /// The windows of all phrases, sorted by slot.
    windows: Vec<Window>,
}

struct Window {
    slot: usize,
    phrase: usize,
    offset: usize,
}

impl Index {
    /// Indexes `phrases`. An empty phrase is never found.
    pub fn new(phrases: Vec<Vec<u8>>) -> Self {
        let mut tables = SHAPES.map(|_| None);
        for (number, phrase) in phrases.iter().enumerate() {
            if let Some(shape) = SHAPES.iter().position(|(width, step)| phrase.len() + 1 >= width + step) {
                tables[shape].get_or_insert_with(|| WindowTable::new(SHAPES[shape])).insert(number, phrase);
            }
        }
        let mut tables: Vec<_> = tables.into_iter().flatten().collect();
        for table in &mut tables {
            table.windows.sort_unstable_by_key(|window| window.slot);
        }
        Self { phrases, tables }
    }

    /// Returns the range of each match, with the position of its phrase in the list. The matches are in no particular
    /// order.
    pub fn find(&self, text: &[u8]) -> Vec<(Range<usize>, usize)> {
        let mut found = Vec::new();
        for table in &self.tables {
            for at in (0..text.len()).step_by(table.step) {
                for Window { phrase: number, offset, .. } in table.windows_like(&text[at..]) {
                    let phrase = &self.phrases[*number];
                    if let Some(start) = at.checked_sub(*offset)
                        && text[start..].starts_with(phrase)
                    {
                        found.push((start..start + phrase.len(), *number));
                    }
                }
            }
        }
        found
    }
}

impl WindowTable {
    fn new((width, step): (usize, usize)) -> Self {
        let mask = u128::MAX >> (128 - 8 * width);
        Self { width, step, mask, slot_counts: vec![0; 1 << SLOT_BITS], windows: Vec::new() }
    }

    /// Enters a phrase under the run of windows whose slots are emptiest. If the first windows were always used,
    /// phrases that start alike would pile up in the same slots.
    fn insert(&mut self, number: usize, phrase: &[u8]) {
        let slots: Vec<_> = (0..=phrase.len() - self.width).map(|at| self.slot(&phrase[at..])).collect();
        let collisions = |slots: &[usize]| slots.iter().map(|&slot| usize::from(self.slot_counts[slot])).sum::<usize>();
        let Some((first, chosen)) = slots.windows(self.step).enumerate().min_by_key(|(_, slots)| collisions(slots))
        else {
            return;
        };
        for (offset, &slot) in (first..).zip(chosen) {
            self.slot_counts[slot] = self.slot_counts[slot].saturating_add(1);
            self.windows.push(Window { slot, phrase: number, offset });
        }
    }

    #[inline(always)]
    fn windows_like(&self, text: &[u8]) -> &[Window] {
        let slot = self.slot(text);
        if self.slot_counts[slot] == 0 {
            return &[];
        }
        let from_slot = &self.windows[self.windows.partition_point(|window| window.slot < slot)..];
        &from_slot[..from_slot.iter().take_while(|window| window.slot == slot).count()]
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
