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
fn specials(block: u8x16) -> u32 {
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
        match plain_in(u8x16::from_array(*block)) {
            BLOCK => rest = after,
            len => return bytes.len() - rest.len() + len,
        }
    }
    bytes.len() - rest.len() + plain_at_end(rest)
}

#[inline(never)]
fn plain_at_end(tail: &[u8]) -> usize {
    plain_in(first_block(tail))
}

/// What stands in a copy for the byte that ends a run.
pub(super) struct Swap {
    pub bytes: [u8; 2],
    /// How many of these count, and how many bytes they stand for: one or two.
    pub given: usize,
    pub taken: usize,
}

/// Appends the run at the start of `text`, and returns what follows it. As a short cut, it may go on to further runs
/// where `swap` knows what to do with the two bytes after one.
#[inline(always)]
pub(super) fn copy_plain<'t>(
    mut text: &'t [u8],
    out: &mut Vec<u8>,
    swap: impl Fn([u8; 2]) -> Option<Swap>,
) -> &'t [u8] {
    // A whole block is quicker to copy than a part of it, so each copy overwrites the excess of the one before.
    while let Some(window) = text.first_chunk::<{ BLOCK + 2 }>() {
        let (start, block) = (out.len(), first_block(window));
        let found = specials(block);
        if found == 0 {
            out.extend_from_slice(&block.to_array());
            text = &text[BLOCK..];
            continue;
        }
        let len = found.trailing_zeros() as usize % BLOCK;
        let Some(Swap { bytes, given, taken }) = swap([window[len], window[len + 1]]) else { break };
        out.extend_from_slice(window);
        out[start..][..BLOCK + 2][len..][..2].copy_from_slice(&bytes);
        out.truncate(start + len + given);
        text = &text[len + taken..];
    }
    copy_run(text, out)
}

#[inline(always)]
fn copy_run<'t>(mut text: &'t [u8], out: &mut Vec<u8>) -> &'t [u8] {
    loop {
        let (start, block) = (out.len(), first_block(text));
        let len = plain_in(block);
        out.extend_from_slice(&block.to_array());
        out.truncate(start + len);
        text = &text[len..];
        if len < BLOCK {
            return text;
        }
    }
}
