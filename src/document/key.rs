//! Map keys that carry their fingerprint, so that a compiled pipeline hashes each of its keys once.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::LazyLock;

use foldhash::fast::RandomState;

use crate::text::block::{BLOCK, short_block, start_of_block};

/// Random, so that nobody can prepare a document whose keys collide. Odd, so that multiplying loses nothing.
static SEED: LazyLock<u64> = LazyLock::new(|| fastrand::u64(..) | 1);
static LONG_KEY_HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);

/// Two words by which keys are compared first. They hold the whole of a key that is shorter than a block. Of a longer
/// one they hold only a hash and the length, so its text has to be compared too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
        Self::of_short_text(short_block(bytes), bytes.len())
    }

    #[inline(always)]
    fn of_short_text(block: u128, len: usize) -> Self {
        let (rest, seed) = ((block >> 64) as u64 | (len as u64) << 56, *SEED);
        Self { hash: (block as u64 ^ rest.wrapping_mul(seed).swap_bytes()).wrapping_mul(seed), rest }
    }

    #[inline(never)]
    fn of_long_text(bytes: &[u8]) -> Self {
        let mut hasher = LONG_KEY_HASHER.build_hasher();
        hasher.write(bytes);
        Self { hash: hasher.finish(), rest: bytes.len() as u64 | Self::LONG }
    }

    /// Whether no other text has this fingerprint.
    #[inline(always)]
    pub fn is_unique(self) -> bool {
        self.rest & Self::LONG == 0
    }

    /// For a key that is no text. Different ones can share it.
    pub fn of_java_hash(hash: i32) -> Self {
        Self { hash: (hash as u64).wrapping_mul(*SEED), rest: Self::NO_TEXT }
    }
}

/// What a map can be searched for. Its text is asked for only if its fingerprint does not settle the matter.
pub(super) trait AsKey<'a>: Copy {
    fn print(self) -> Fingerprint;

    fn key(self) -> Key<'a>;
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

    /// [`Key::new`] for a text that is the start of `block`, and shorter. It takes no branch.
    #[inline(always)]
    pub(super) fn at_start_of(block: &[u8; BLOCK], text: &'a str) -> Self {
        Self { text, print: Fingerprint::of_short_text(start_of_block(block, text.len()), text.len()) }
    }

    /// The key as text.
    pub fn as_str(self) -> &'a str {
        self.text
    }
}

impl<'a> AsKey<'a> for Key<'a> {
    #[inline(always)]
    fn print(self) -> Fingerprint {
        self.print
    }

    #[inline(always)]
    fn key(self) -> Self {
        self
    }
}

impl Hash for Key<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.print.hash);
    }
}

impl indexmap::Equivalent<Name> for Key<'_> {
    fn equivalent(&self, name: &Name) -> bool {
        self.print == name.print && (self.print.is_unique() || self.text == &*name.text)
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

impl Hash for Name {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        Key::from(self).hash(hasher);
    }
}

impl<'a> From<&'a Name> for Key<'a> {
    #[inline(always)]
    fn from(name: &'a Name) -> Self {
        Self { text: &name.text, print: name.print }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::{Arena, Constant, Document, FieldPath, Map, Metadata, Value};
    use crate::java::time::ZonedDateTime;

    const ONE: &str = "a_key_of_more_than_a_block";
    const OTHER: &str = "another_of_the_same_length";

    /// The key `OTHER` with the fingerprint of `ONE`.
    fn colliding() -> Key<'static> {
        Key { text: OTHER, print: Key::new(ONE).print }
    }

    #[test]
    fn long_keys_whose_hashes_collide_stay_apart() {
        let arena = Arena::default();
        let map = Map::new(&arena);
        map.insert(ONE, 1);
        assert!(map.get(colliding()).is_none() && map.remove(colliding()).is_none());
        assert!(map.insert(colliding(), 2).is_none());
        assert!(map.get(ONE) == Some(Value::Int(1)) && map.get(colliding()) == Some(Value::Int(2)));
        assert!(map.remove(ONE) == Some(Value::Int(1)));
        assert!(map.get(ONE).is_none() && map.get(colliding()) == Some(Value::Int(2)));
    }

    #[test]
    fn paths_and_constants_tell_colliding_keys_apart() {
        let (arena, path, name) = (Arena::default(), FieldPath::new(ONE), [Name::new(ONE)]);
        let constant = Constant::from_iter([(ONE, Constant::Null)]);
        let map = Map::new(&arena);
        map.insert(colliding(), 2);
        let doc = Document::new(map, &Metadata::default(), ZonedDateTime::now_utc()).ok().unwrap();
        assert!(doc.get(&path).is_none() && doc.take(&path).is_none());
        assert!(matches!(map.descend(&name, |name| name), Some((None, []))));
        assert!(!constant.to_value(&arena).as_map().unwrap().contains_key(colliding()));
    }
}
