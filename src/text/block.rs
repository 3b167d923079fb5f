//! Text sixteen bytes at a time, which is the whole of most keys and values.

use wide::u8x16;

/// The size of a block.
pub const BLOCK: usize = 16;

/// The first bytes of `bytes`, filled up with zeros if they are too few.
#[inline(always)]
pub fn first_block(bytes: &[u8]) -> u8x16 {
    u8x16::from_array(bytes.first_chunk().copied().unwrap_or_else(|| short_block(bytes).to_le_bytes()))
}

/// Less than a block, filled up with zeros. Two reads that overlap cover any length without a loop.
#[inline(always)]
pub fn short_block(bytes: &[u8]) -> u128 {
    let len = bytes.len();
    let (low, high) = if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from_le_bytes(*head), u64::from_le_bytes(*tail) >> 8 >> (8 * (15 - len)))
    } else if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from(u32::from_le_bytes(*head)) | u64::from(u32::from_le_bytes(*tail)) << (8 * (len - 4)), 0)
    } else if len > 0 {
        let placed = |index: usize| u64::from(bytes[index]) << (8 * index);
        (placed(0) | placed(len / 2) | placed(len - 1), 0)
    } else {
        (0, 0)
    };
    u128::from(high) << 64 | u128::from(low)
}

/// [`short_block`] of the first `len` bytes of `block`.
#[inline(always)]
pub fn start_of_block(block: &[u8; BLOCK], len: usize) -> u128 {
    static ONES_THEN_ZEROS: [[u8; BLOCK]; 2] = [[0xff; BLOCK], [0; BLOCK]];
    let mask = first_block(&ONES_THEN_ZEROS.as_flattened()[BLOCK - len % BLOCK..]);
    u128::from_le_bytes(*block) & u128::from_le_bytes(mask.to_array())
}

/// One bit for each byte of `block` that is `wanted`.
#[inline(always)]
pub fn positions(block: u8x16, wanted: u8) -> u32 {
    block.simd_eq(u8x16::splat(wanted)).to_bitmask()
}

/// Whether `bytes` are all ASCII and have no line feed, found in one pass.
#[inline]
pub fn is_ascii_line(bytes: &[u8]) -> bool {
    // A line feed gets the high bit too.
    let marked = |block: u8x16| block | block.simd_eq(u8x16::splat(b'\n'));
    let last = marked(first_block(&bytes[bytes.len().saturating_sub(BLOCK)..]));
    bytes.as_chunks().0.iter().fold(last, |all, block| all | marked(u8x16::from_array(*block))).to_bitmask() == 0
}

/// The place of the first `wanted`. Fields are mostly short, and then this is much quicker than a call of `memchr`.
#[inline(always)]
pub fn find_near(wanted: u8, bytes: &[u8]) -> Option<usize> {
    match bytes.first_chunk().map_or(0, |block| positions(u8x16::from_array(*block), wanted)) {
        0 => memchr::memchr(wanted, bytes),
        found => Some(found.trailing_zeros() as usize),
    }
}

/// `left == right`, without a call for short texts. The C library's comparison is also very slow on some processors
/// when a text is empty, since its pointer then leads to no memory.
#[inline(always)]
pub fn is_same(left: &str, right: &str) -> bool {
    let (left, right) = (left.as_bytes(), right.as_bytes());
    left.len() == right.len()
        && match left.len() {
            ..BLOCK => short_block(left) == short_block(right),
            len if len <= 2 * BLOCK => {
                left.first_chunk::<BLOCK>() == right.first_chunk() && left.last_chunk::<BLOCK>() == right.last_chunk()
            }
            _ => left == right,
        }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn blocks_tell_what_bytes_tell(start in "a{0,40}", [left, right] in ["[ab\né]?", "[ab\x00]?"], end in "a{0,40}") {
            let [left, right] = [left, right].map(|middle| format!("{start}{middle}{end}"));
            prop_assert_eq!(is_same(&left, &right), left == right);
            prop_assert_eq!(is_ascii_line(left.as_bytes()), left.is_ascii() && !left.contains('\n'));
        }
    }
}
