//! Map keys that carry their fingerprint, so that a compiled pipeline hashes each of its keys once.

use std::sync::LazyLock;

use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::text::block::{BLOCK, short_block};

/// Random, so that nobody can prepare a document whose keys collide. Odd, so that multiplying loses nothing.
static SEEDS: LazyLock<[u64; 2]> = LazyLock::new(|| [fastrand::u64(..) | 1, fastrand::u64(..) | 1]);

/// Two words by which text keys are compared. They hold the whole of a key that is shorter than a block, and 127 bits
/// of hash of a longer one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Fingerprint {
    /// Its high bits are the best mixed.
    pub hash: u64,
    /// A short key's length in its top byte, and its bytes after the eighth.
    rest: u64,
}

impl Fingerprint {
    const LONG: u64 = 1 << 63;
    const NO_TEXT: u64 = 1 << 62;

    #[inline(always)]
    fn of_text(bytes: &[u8]) -> Self {
        if bytes.len() >= BLOCK {
            return Self::of_long_text(bytes);
        }
        let (block, seed) = (short_block(bytes), SEEDS[0]);
        let rest = (block >> 64) as u64 | (bytes.len() as u64) << 56;
        Self { hash: (block as u64 ^ rest.wrapping_mul(seed).swap_bytes()).wrapping_mul(seed), rest }
    }

    #[inline(never)]
    fn of_long_text(bytes: &[u8]) -> Self {
        let bits = xxh3_128_with_seed(bytes, SEEDS[1]);
        Self { hash: bits as u64, rest: (bits >> 64) as u64 | Self::LONG }
    }

    /// For a key that is no text. Different ones can share it.
    pub fn of_java_hash(hash: i32) -> Self {
        Self { hash: (hash as u64).wrapping_mul(SEEDS[0]), rest: Self::NO_TEXT }
    }
}

/// A text key and its fingerprint.
#[derive(Clone, Copy, Debug)]
pub struct Key<'a> {
    pub(super) text: &'a str,
    pub(super) print: Fingerprint,
}

impl<'a> Key<'a> {
    /// Hashes `text`.
    #[inline(always)]
    pub fn new(text: &'a str) -> Self {
        Self { text, print: Fingerprint::of_text(text.as_bytes()) }
    }

    /// The key as text.
    pub fn as_str(self) -> &'a str {
        self.text
    }
}

impl<'a> From<&'a str> for Key<'a> {
    #[inline(always)]
    fn from(text: &'a str) -> Self {
        Self::new(text)
    }
}

/// An owned [`Key`], for compiled steps and scripts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    text: Box<str>,
    print: Fingerprint,
}

impl Name {
    /// Hashes `text`.
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), print: Key::new(text).print }
    }

    /// The key as text.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl<'a> From<&'a Name> for Key<'a> {
    #[inline(always)]
    fn from(name: &'a Name) -> Self {
        Self { text: &name.text, print: name.print }
    }
}
