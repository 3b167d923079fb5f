//! Finds the objects of an array without reading them, so that several threads can.

use std::ops::Range;

use wide::u8x16;

use crate::text::block::{BLOCK, first_block, positions};

const STRIDE: usize = u64::BITS as usize;
const EVEN: u64 = 0x5555_5555_5555_5555;

/// The objects in the array that the object `text` has under `key`, and the range that they cover. `None` if it has
/// no such array, or anything else stands in that. Their insides are not checked.
pub fn split_objects<'t>(text: &'t str, key: &str) -> Option<(Vec<&'t str>, Range<usize>)> {
    let mut objects = Vec::new();
    visit_objects(text, key, |object| objects.push(&text[object])).map(|range| (objects, range))
}

/// [`split_objects`] that tells `visit` where each object stands, instead of collecting them.
pub fn visit_objects(text: &str, key: &str, mut visit: impl FnMut(Range<usize>)) -> Option<Range<usize>> {
    let is_after_key = |at: usize| {
        let quoted = text[..at].trim_ascii_end().strip_suffix(':')?.trim_ascii_end();
        let before = quoted.strip_suffix('"')?.strip_suffix(key)?.strip_suffix('"')?;
        before.trim_ascii_end().strip_suffix(['{', ','])
    };
    let (mut depth, mut brackets) = (0, brackets(text.as_bytes()));
    let mut step = |at: usize| {
        depth += if matches!(text.as_bytes()[at], b'{' | b'[') { 1 } else { -1_isize };
        depth
    };
    let opening = brackets.find(|&at| step(at) == 2 && text[at..].starts_with('[') && is_after_key(at).is_some())?;
    let mut end = opening + 1;
    loop {
        let start = brackets.next()?;
        match (text[end..start].trim_ascii(), end == opening + 1, text.as_bytes()[start]) {
            ("", _, b']') => return Some(opening + 1..start),
            ("", true, b'{') | (",", false, b'{') => step(start),
            _ => return None,
        };
        end = brackets.find(|&at| step(at) == 2)? + 1;
        visit(start..end);
    }
}

/// The offsets of the brackets and braces that stand outside strings.
fn brackets(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let (mut strings, mut found, mut end) = (Strings::default(), 0u64, 0);
    std::iter::from_fn(move || {
        while found == 0 {
            let rest = bytes.get(end..).filter(|rest| !rest.is_empty())?;
            let stride = rest.first_chunk().copied().unwrap_or_else(|| padded(rest));
            let quotes = in_stride(&stride, |block| positions(block, b'"'));
            let inside = strings.next(quotes, in_stride(&stride, |block| positions(block, b'\\')));
            (found, end) = (in_stride(&stride, bracket_positions) & !inside, end + STRIDE);
        }
        let at = end - STRIDE + found.trailing_zeros() as usize;
        found &= found - 1;
        Some(at)
    })
}

#[cold]
fn padded(tail: &[u8]) -> [u8; STRIDE] {
    std::array::from_fn(|index| tail.get(index).copied().unwrap_or(b' '))
}

/// The bits that `find` gives for each block of `stride`, in one word.
#[inline(always)]
fn in_stride(stride: &[u8; STRIDE], find: impl Fn(u8x16) -> u32) -> u64 {
    let placed = |at: usize| u64::from(find(first_block(&stride[at..]))) << at;
    placed(0) | placed(BLOCK) | placed(2 * BLOCK) | placed(3 * BLOCK)
}

#[inline(always)]
fn bracket_positions(block: u8x16) -> u32 {
    // Bit 5 is all that tells a bracket from a brace.
    let braces = block | u8x16::splat(0x20);
    (braces.simd_eq(u8x16::splat(b'{')) | braces.simd_eq(u8x16::splat(b'}'))).to_bitmask()
}

/// What one stride of text leaves to the next.
#[derive(Default)]
struct Strings {
    starts_escaped: bool,
    starts_inside: bool,
}

impl Strings {
    /// One bit for each byte of the next stride that is inside a string.
    #[inline(always)]
    fn next(&mut self, quotes: u64, backslashes: u64) -> u64 {
        // A run of backslashes escapes the byte after it if that differs from the run's start in being even or odd.
        // Adding a run's first bit to the run carries it to that byte.
        let first = u64::from(self.starts_escaped);
        let runs = backslashes & !first;
        let starts = runs & !(runs << 1);
        let after_even = runs.wrapping_add(starts & EVEN);
        let (after_odd, escapes_next) = runs.overflowing_add(starts & !EVEN);
        let escaped = (after_even & !EVEN | after_odd & EVEN) & !runs | first;
        // A byte is inside if an odd number of quotes come before it.
        let toggles = (quotes & !escaped) ^ u64::from(self.starts_inside);
        let inside = [1, 2, 4, 8, 16, 32].into_iter().fold(toggles, |bits, shift| bits ^ bits << shift);
        *self = Self { starts_escaped: escapes_next, starts_inside: inside >> 63 == 1 };
        inside
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn takes_nothing_but_an_array_of_objects_under_the_key() {
        for text in [r#"{"a":[1]}"#, r#"{"a":[{},]}"#, r#"{"a":[{}{}]}"#, r#"{"a":[{}"#, r#"{"b":{"a":[]}}"#, "{}"] {
            assert_eq!(split_objects(text, "a"), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn strings_hide_their_brackets(texts in prop::collection::vec(r#"[\\"{}\[\]é,]{0,40}|\\{0,70}"#, 0..8)) {
            let objects: Vec<_> = texts.iter().map(|text| json!({text: [text, {"a": []}]})).collect();
            let whole = json!({",\"a": [texts], "a": objects, "z": [{}]}).to_string();
            let written: Vec<String> = objects.iter().map(ToString::to_string).collect();
            let (found, range) = split_objects(&whole, "a").unwrap();
            prop_assert_eq!(&whole[range], written.join(","));
            prop_assert_eq!(found, written);
        }
    }
}
