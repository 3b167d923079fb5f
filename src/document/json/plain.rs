//! The runs that a JSON string holds as they are: those with no quote, backslash or control character.

use wide::u8x16;

use crate::text::block::{BLOCK, first_block};

/// Whether a JSON string holds `text` as it is.
#[inline]
pub fn is_plain(text: &str) -> bool {
    plain_len(text.as_bytes()) == text.len()
}

/// One bit for each byte of `block` that ends a run. The zeros that fill up a block do too.
#[inline(always)]
pub(super) fn specials(block: u8x16) -> u32 {
    // Flipping bit 1 puts the quote just above the controls, so one comparison finds both.
    let flipped = block ^ u8x16::splat(2);
    (flipped.min(u8x16::splat(0x20)).simd_eq(flipped) | block.simd_eq(u8x16::splat(b'\\'))).to_bitmask()
}

/// The length of the run at the start of `block`.
#[inline(always)]
pub(super) fn plain_in(block: u8x16) -> usize {
    (specials(block) | 1 << BLOCK).trailing_zeros() as usize
}

/// The length of the run at the start of `bytes`.
#[inline(always)]
pub(super) fn plain_len(bytes: &[u8]) -> usize {
    let mut rest = bytes;
    while let Some((block, after)) = rest.split_first_chunk() {
        match specials(u8x16::from_array(*block)) {
            0 => rest = after,
            found => return bytes.len() - rest.len() + found.trailing_zeros() as usize,
        }
    }
    // The last block overlaps bytes that are known to be plain.
    match bytes.last_chunk() {
        Some(block) => bytes.len() - BLOCK + plain_in(u8x16::from_array(*block)),
        None => plain_in_short(bytes),
    }
}

#[inline(never)]
fn plain_in_short(bytes: &[u8]) -> usize {
    plain_in(first_block(bytes))
}
