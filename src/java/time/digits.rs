//! A small buffer in which dates are laid out, so that each reaches its writer in one piece.

use std::fmt;

/// ASCII text on the stack, long enough for any ISO date with its offset.
// Text is checked for UTF-8 much faster in aligned blocks.
#[repr(C, align(16))]
pub(super) struct Digits {
    bytes: [u8; 48],
    length: usize,
}

impl Digits {
    pub fn new() -> Self {
        Self { bytes: [0; 48], length: 0 }
    }

    #[inline(always)]
    pub fn byte(&mut self, byte: u8) -> &mut Self {
        self.bytes[self.length] = byte;
        self.length += 1;
        self
    }

    /// Three numbers below a hundred, as in `12:30:05`.
    #[inline(always)]
    pub fn triple(&mut self, [first, second, third]: [u32; 3], separator: u8) -> &mut Self {
        let pair = |value: u32| [b'0' + (value / 10) as u8, b'0' + (value % 10) as u8];
        let ([a, b], [c, d], [e, f]) = (pair(first), pair(second), pair(third));
        self.bytes[self.length..][..8].copy_from_slice(&[a, b, separator, c, d, separator, e, f]);
        self.length += 8;
        self
    }

    /// The last `width` digits of `value`.
    #[inline(always)]
    pub fn fixed(&mut self, mut value: u32, width: usize) -> &mut Self {
        for slot in self.bytes[self.length..][..width].iter_mut().rev() {
            *slot = b'0' + (value % 10) as u8;
            value /= 10;
        }
        self.length += width;
        self
    }

    /// A point and the digits of `nanos`, with trailing zeros dropped `step` at a time while over `least` remain.
    #[inline(always)]
    pub fn fraction(&mut self, nanos: u32, least: usize, step: usize) -> &mut Self {
        let start = self.length;
        self.byte(b'.').fixed(nanos / 1_000_000, 3).fixed(nanos / 1000 % 1000, 3).fixed(nanos % 1000, 3);
        let needed = self.bytes[start + 1..][..9].iter().rposition(|digit| *digit != b'0').map_or(0, |last| last + 1);
        let width = needed.next_multiple_of(step).max(least);
        self.length = start + width + usize::from(width > 0);
        self
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    pub fn write_to(&self, out: &mut impl fmt::Write) -> fmt::Result {
        out.write_str(&str::from_utf8(&self.bytes).map_err(|_| fmt::Error)?[..self.length])
    }
}
