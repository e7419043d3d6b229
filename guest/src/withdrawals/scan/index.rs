//! Finds many phrases at once, at a cost that hardly depends on their number.
//!
//! A phrase is filed under a few consecutive windows of its bytes, so one window in every few of the text is enough to
//! look at. Unlike an automaton this costs next to nothing to build, which every session's start does.

use std::ops::Range;

/// The width of a window, and the step between two. A phrase goes to the first that it is long enough for.
const SHAPES: [(usize, usize); 4] = [(16, 8), (8, 4), (4, 1), (1, 1)];

const SLOT_BITS: u32 = 18;

pub struct Index {
    phrases: Vec<Vec<u8>>,
    shelves: Vec<Shelf>,
}

/// The phrases of one shape.
struct Shelf {
    width: usize,
    step: usize,
    /// The bits of a window, among those of sixteen bytes.
    mask: u128,
    /// How many windows each slot has.
    crowding: Vec<u8>,
    /// By slot.
    windows: Vec<Window>,
}

struct Window {
    slot: usize,
    phrase: usize,
    offset: usize,
}

impl Index {
    /// An empty phrase is never found.
    pub fn new(phrases: Vec<Vec<u8>>) -> Self {
        let mut shelves = SHAPES.map(|_| None);
        for (number, phrase) in phrases.iter().enumerate() {
            if let Some(shape) = SHAPES.iter().position(|(width, step)| phrase.len() + 1 >= width + step) {
                shelves[shape].get_or_insert_with(|| Shelf::new(SHAPES[shape])).file(number, phrase);
            }
        }
        let mut shelves: Vec<_> = shelves.into_iter().flatten().collect();
        shelves.iter_mut().for_each(|shelf| shelf.windows.sort_unstable_by_key(|window| window.slot));
        Self { phrases, shelves }
    }

    /// Every place where a phrase is, with its number, in no order.
    pub fn find(&self, text: &[u8]) -> Vec<(Range<usize>, usize)> {
        let mut found = Vec::new();
        for shelf in &self.shelves {
            for at in (0..text.len()).step_by(shelf.step) {
                for Window { phrase: number, offset, .. } in shelf.windows_like(&text[at..]) {
                    let phrase = &self.phrases[*number];
                    let start = at.checked_sub(*offset).filter(|&start| text[start..].starts_with(phrase));
                    found.extend(start.map(|start| (start..start + phrase.len(), *number)));
                }
            }
        }
        found
    }
}

impl Shelf {
    fn new((width, step): (usize, usize)) -> Self {
        let mask = u128::MAX >> (128 - 8 * width);
        Self { width, step, mask, crowding: vec![0; 1 << SLOT_BITS], windows: Vec::new() }
    }

    /// Takes the windows that the fewest others have, so that phrases with a common beginning do not share a slot.
    fn file(&mut self, number: usize, phrase: &[u8]) {
        let slots: Vec<_> = (0..=phrase.len() - self.width).map(|at| self.slot(&phrase[at..])).collect();
        let crowding = |slots: &[usize]| slots.iter().map(|&slot| usize::from(self.crowding[slot])).sum::<usize>();
        let Some((first, chosen)) = slots.windows(self.step).enumerate().min_by_key(|(_, slots)| crowding(slots))
        else {
            return;
        };
        for (offset, &slot) in (first..).zip(chosen) {
            self.crowding[slot] = self.crowding[slot].saturating_add(1);
            self.windows.push(Window { slot, phrase: number, offset });
        }
    }

    #[inline(always)]
    fn windows_like(&self, text: &[u8]) -> &[Window] {
        let slot = self.slot(text);
        if self.crowding[slot] == 0 {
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

/// Kept out of line, since the compiler would otherwise read every window byte by byte.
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
