//! The component's allocator. It serves small blocks from free lists, and passes larger ones to talc.
//!
//! Parsing allocates and frees millions of small strings. A general allocator spends much of its time merging those
//! freed blocks, which a free list never does.
#![expect(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr;

/// The size and the address of every small block are multiples of this many bytes.
const GRAIN: usize = 16;
const CLASSES: usize = 16;
const SLAB: Layout = Layout::new::<[u128; 1024]>();

/// One free list for each size of small block. New small blocks are cut from slabs, which come from the allocator
/// `large`. A freed small block goes on its list, and never back to `large`.
pub struct Pools<A> {
    large: A,
    /// For each size, the first free block. Each free block holds the address of the next.
    free: [Cell<*mut u8>; CLASSES],
    /// The address and the length of the unused part of the newest slab.
    unused: Cell<(*mut u8, usize)>,
}

// SAFETY: without atomics, WebAssembly has one thread.
#[cfg(all(target_family = "wasm", not(target_feature = "atomics")))]
unsafe impl<A> Sync for Pools<A> {}

#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: Pools<talc::wasm::WasmDynamicTalc> = Pools::new(talc::wasm::new_wasm_dynamic_allocator());

impl<A: GlobalAlloc> Pools<A> {
    const fn new(large: A) -> Self {
        Self { large, free: [const { Cell::new(ptr::null_mut()) }; CLASSES], unused: Cell::new((ptr::null_mut(), 0)) }
    }

    #[inline(never)]
    fn carve(&self, size: usize) -> *mut u8 {
        let (block, left) = match self.unused.get() {
            // SAFETY: a slab is not empty.
            (_, left) if left < size => (unsafe { self.large.alloc(SLAB) }, SLAB.size()),
            unused => unused,
        };
        if !block.is_null() {
            self.unused.set((block.wrapping_add(size), left - size));
        }
        block
    }
}

/// The index of the free list for a block of this size and alignment. None if the block is not small.
#[inline]
fn class(size: usize, align: usize) -> Option<usize> {
    Some((size - 1) / GRAIN).filter(|&class| class < CLASSES && align <= GRAIN)
}

// SAFETY: a small block is a part of a slab that has at least the size and alignment asked for. It is either in use or
// on the list of its class, which its layout decides. Every other block is `large`'s.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Pools<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise is passed on.
        let Some(class) = class(layout.size(), layout.align()) else { return unsafe { self.large.alloc(layout) } };
        let block = self.free[class].get();
        if block.is_null() {
            return self.carve((class + 1) * GRAIN);
        }
        // SAFETY: `dealloc` wrote this link.
        self.free[class].set(unsafe { block.cast::<*mut u8>().read() });
        block
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match class(layout.size(), layout.align()) {
            // SAFETY: the block is ours again, and has the room and alignment for an address.
            Some(class) => unsafe { block.cast::<*mut u8>().write(self.free[class].replace(block)) },
            // SAFETY: with this layout, it came from `large`.
            None => unsafe { self.large.dealloc(block, layout) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match [layout.size(), size].map(|size| class(size, layout.align())) {
            // SAFETY: it came from `large`, and stays there.
            [None, None] => unsafe { self.large.realloc(block, layout, size) },
            [old, new] if old == new => block,
            // SAFETY: the caller promises a valid size, and both blocks hold what is copied.
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, layout.size().min(size));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use std::alloc::System;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::testing::seeded())]

        /// Each step allocates, resizes or frees the block of one place, which is filled with that place's number.
        #[test]
        fn blocks_are_aligned_and_keep_their_bytes(
            steps in prop::collection::vec((0..64_u8, 1..400_usize, 0..7_u32, any::<bool>()), 0..800),
        ) {
            let (pools, mut places) = (Pools::new(System), [None::<(*mut u8, Layout)>; 64]);
            for (place, size, shift, frees) in steps {
                // SAFETY: each block is used within its layout, and only while it is held.
                unsafe {
                    let holds = |block, length| std::slice::from_raw_parts(block, length) == vec![place; length];
                    let (block, align) = match places[usize::from(place)].take() {
                        None => (pools.alloc(Layout::from_size_align(size, 1 << shift).unwrap()), 1 << shift),
                        Some((block, layout)) if frees => {
                            prop_assert!(holds(block, layout.size()));
                            pools.dealloc(block, layout);
                            continue;
                        }
                        Some((block, layout)) => {
                            let moved = pools.realloc(block, layout, size);
                            prop_assert!(holds(moved, layout.size().min(size)));
                            (moved, layout.align())
                        }
                    };
                    prop_assert_eq!(block.addr() % align, 0);
                    block.write_bytes(place, size);
                    places[usize::from(place)] = Some((block, Layout::from_size_align(size, align).unwrap()));
                }
            }
        }
    }
}
