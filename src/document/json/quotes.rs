//! Copies text that is full of quotes, as JSON inside a JSON string is, adding or dropping their backslashes.
//!
//! One mask finds all the quotes of a stride. For each, the rest of the stride is copied again, one byte further along
//! or back, since a whole stride is quicker to copy than a part of it.

use wide::u8x16;

use super::plain::specials;
use crate::text::block::{BLOCK, first_block, positions};

const STRIDE: usize = u32::BITS as usize;
const ODD: u32 = 0xaaaa_aaaa;

/// A stride, and room to read a whole stride from any place in it.
type Window = [u8; 2 * STRIDE];

/// Appends `text` with a backslash before each quote and backslash. Returns what is left from the first control
/// character on.
#[inline(never)]
pub(super) fn copy_escaping<'t>(mut text: &'t [u8], out: &mut Vec<u8>) -> &'t [u8] {
    let mut spare = [0; _];
    loop {
        let (window, start) = (window(text, &mut spare), out.len());
        let escapable = in_stride(window, |block| positions(block, b'"') | positions(block, b'\\'));
        let controls = in_stride(window, specials) & !escapable;
        let len = controls.trailing_zeros() as usize;
        let (mut left, mut added) = (escapable & controls.wrapping_sub(1) & !controls, 0);
        let room: &mut [u8; 3 * STRIDE] = grow(out);
        room[..STRIDE].copy_from_slice(&window[..STRIDE]);
        while left != 0 {
            let at = left.trailing_zeros() as usize;
            let place = &mut room[(at + added) % (2 * STRIDE)..];
            place[0] = b'\\';
            place[1..=STRIDE].copy_from_slice(&window[at..][..STRIDE]);
            (left, added) = (left & (left - 1), added + 1);
        }
        out.truncate(start + len + added);
        text = &text[len..];
        if len < STRIDE {
            return text;
        }
    }
}

/// Appends the inside of a JSON string without the backslashes of `\"` and `\\`. Returns what is left from the first
/// other escape, control character or closing quote on.
#[inline(never)]
pub(super) fn copy_unescaping<'t>(mut text: &'t [u8], out: &mut Vec<u8>) -> &'t [u8] {
    let mut spare = [0; _];
    loop {
        let (window, start) = (window(text, &mut spare), out.len());
        let backslashes = in_stride(window, |block| positions(block, b'\\'));
        // In a run of backslashes, every second one begins an escape. The subtraction carries along each run.
        let escapes = ((backslashes << 1 | ODD).wrapping_sub(backslashes) ^ ODD) & backslashes;
        let pairs = escapes & (backslashes | in_stride(window, |block| positions(block, b'"'))) >> 1;
        let ends = in_stride(window, specials) & !(pairs | pairs << 1);
        let len = ends.trailing_zeros() as usize;
        let (mut left, mut dropped) = (pairs & ends.wrapping_sub(1) & !ends, 0);
        let room: &mut [u8; 2 * STRIDE] = grow(out);
        room[..STRIDE].copy_from_slice(&window[..STRIDE]);
        while left != 0 {
            let at = left.trailing_zeros() as usize;
            room[(at - dropped) % STRIDE..][..STRIDE].copy_from_slice(&window[at + 1..][..STRIDE]);
            (left, dropped) = (left & (left - 1), dropped + 1);
        }
        out.truncate(start + len - dropped);
        text = &text[len..];
        // A backslash in the last place may begin a pair that only the next stride shows whole.
        if len < STRIDE - 1 {
            return text;
        }
    }
}

/// The start of `text`, filled up with zeros in `spare` if it is too short.
#[inline(always)]
fn window<'w>(text: &'w [u8], spare: &'w mut Window) -> &'w Window {
    text.first_chunk().unwrap_or_else(|| {
        spare.fill(0);
        spare[..text.len()].copy_from_slice(text);
        spare
    })
}

/// The bits that `find` gives for the blocks of the stride, in one word.
#[inline(always)]
fn in_stride(window: &Window, find: impl Fn(u8x16) -> u32) -> u32 {
    find(first_block(window)) | find(first_block(&window[BLOCK..])) << BLOCK
}

/// Appends `N` bytes, and returns them.
#[inline(always)]
fn grow<const N: usize>(out: &mut Vec<u8>) -> &mut [u8; N] {
    out.extend([0; N]);
    out.last_chunk_mut().expect("they were just appended")
}
