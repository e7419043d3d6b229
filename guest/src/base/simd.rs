//! Looks at 16 bytes at once.

type Lanes = [u8; 16];

/// The places in `lanes` of any of the `wanted` bytes, one bit for each.
#[cfg(target_feature = "simd128")]
#[inline(always)]
fn places<const N: usize>(lanes: &Lanes, wanted: [u8; N]) -> u64 {
    use std::arch::wasm32::{u8x16_bitmask, u8x16_eq, u8x16_splat, v128_load, v128_or};
    #[expect(unsafe_code)]
    // SAFETY: these are 16 readable bytes, and this load needs no alignment.
    let lanes = unsafe { v128_load(lanes.as_ptr().cast()) };
    let found =
        wanted.into_iter().fold(u8x16_splat(0), |found, byte| v128_or(found, u8x16_eq(lanes, u8x16_splat(byte))));
    u8x16_bitmask(found).into()
}

#[cfg(not(target_feature = "simd128"))]
fn places<const N: usize>(lanes: &Lanes, wanted: [u8; N]) -> u64 {
    lanes.iter().rev().fold(0, |bits, byte| bits << 1 | u64::from(wanted.contains(byte)))
}

/// The same in a block of up to 64 bytes, whose length is a multiple of 16.
#[inline(always)]
pub fn places_in<const LENGTH: usize, const N: usize>(block: &[u8; LENGTH], wanted: [u8; N]) -> u64 {
    let part = |index: usize| block.as_chunks().0.get(index).map_or(0, |lanes| places(lanes, wanted) << (16 * index));
    part(0) | part(1) | part(2) | part(3)
}
