//! Answers that are costly to work out and that real traffic asks for again and again.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};
use std::ops::Deref;
use std::sync::Arc;

use foldhash::fast::RandomState;
use quick_cache::{Weighter, sync};
use thread_local::ThreadLocal;

/// The entries that each thread holds on to.
const OWN_ENTRIES: usize = 1024;
/// About what the table and the allocator spend on an entry.
const OVERHEAD_BYTES: usize = 96;

/// A cache that is bounded in bytes. Each thread holds on to its latest entries, so that threads do not fight over
/// the most wanted ones.
pub struct Cache<K: Send + Sync, V: Send + Sync> {
    /// By the hash of the key. Of two keys with one hash, the later takes the place of the earlier.
    shared: sync::Cache<u64, Arc<Entry<K, V>>, ByBytes, RandomState>,
    own: ThreadLocal<RefCell<Own<K, V>>>,
    hasher: RandomState,
    heap_bytes: fn(&K, &V) -> usize,
}

/// A thread's entries, each at the place that its hash gives it.
type Own<K, V> = Box<[Option<Held<K, V>>]>;

struct Entry<K, V> {
    key: K,
    answer: V,
    bytes: usize,
}

/// A shared answer, behind a count of references that only one thread touches.
#[expect(clippy::redundant_allocation, reason = "the outer count is the thread's own")]
pub struct Held<K, V>(Arc<Arc<Entry<K, V>>>);

impl<K, V> Deref for Held<K, V> {
    type Target = V;

    fn deref(&self) -> &V {
        &self.0.answer
    }
}

#[derive(Clone)]
struct ByBytes;

impl<K, V> Weighter<u64, Arc<Entry<K, V>>> for ByBytes {
    fn weight(&self, _: &u64, entry: &Arc<Entry<K, V>>) -> u64 {
        entry.bytes as u64
    }
}

impl<K: Send + Sync, V: Send + Sync> Cache<K, V> {
    /// Room for `bytes`, of which a key and its answer own `heap_bytes`. The room is taken only as it fills.
    pub fn new(bytes: usize, heap_bytes: fn(&K, &V) -> usize) -> Self {
        const TYPICAL_ENTRY_BYTES: usize = 512;
        let entries = bytes / TYPICAL_ENTRY_BYTES;
        let shared = sync::Cache::with(entries, bytes as u64, ByBytes, Default::default(), Default::default());
        Self { shared, own: ThreadLocal::new(), hasher: RandomState::default(), heap_bytes }
    }

    /// The answer for `key`, which `make` works out unless it is known.
    #[inline]
    pub fn get<Q, E>(&self, key: &Q, make: impl FnOnce() -> Result<V, E>) -> Result<Held<K, V>, E>
    where
        Q: ToOwned<Owned = K> + Eq + Hash + ?Sized,
        K: Borrow<Q>,
    {
        let hash = self.hasher.hash_one(key);
        let mut own = self.own.get_or(|| RefCell::new((0..OWN_ENTRIES).map(|_| None).collect())).borrow_mut();
        let place = &mut own[hash as usize % OWN_ENTRIES];
        if let Some(Held(entry)) = place
            && entry.key.borrow() == key
        {
            return Ok(Held(entry.clone()));
        }
        let entry = Arc::new(match self.shared.get(&hash).filter(|entry| entry.key.borrow() == key) {
            Some(entry) => entry,
            None => self.add(hash, key.to_owned(), make()?),
        });
        *place = Some(Held(entry.clone()));
        Ok(Held(entry))
    }

    fn add(&self, hash: u64, key: K, answer: V) -> Arc<Entry<K, V>> {
        let bytes = OVERHEAD_BYTES + size_of::<Entry<K, V>>() + (self.heap_bytes)(&key, &answer);
        let entry = Arc::new(Entry { key, answer, bytes });
        self.shared.insert(hash, entry.clone());
        entry
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_answers_from_memory_and_stays_within_its_bytes() {
        const BYTES: usize = 1 << 20;
        let cache = Cache::<String, usize>::new(BYTES, |key, _| key.len());
        let mut made = 0;
        for number in (0..100).chain(0..100).chain(100..5000) {
            let make = || {
                made += 1;
                Ok::<_, ()>(number)
            };
            assert_eq!(*cache.get(format!("{number:1000}").as_str(), make).unwrap(), number);
        }
        assert_eq!(made, 5000);
        assert!((100..BYTES / 1000).contains(&cache.shared.len()));
    }
}
