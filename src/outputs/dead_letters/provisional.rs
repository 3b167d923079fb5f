//! Letters for items whose sender was told of a transient fault, and may or may not send them again.
//!
//! If it does, the item must not get a second letter. If it is then stored, its letter must go, or a replay would
//! store it twice.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};

use crate::protocol::action::Action;

/// No client waits this long before it sends an item again.
const REMEMBERED: Duration = Duration::from_secs(15 * 60);
const MOST_LETTERS: usize = 100_000;

/// What is the same each time that an item is sent.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ItemKey([u8; 32]);

impl ItemKey {
    /// That of `source`, sent with `action` by `sender`.
    pub fn new(action: &Action, source: &[u8], sender: Option<&str>) -> Self {
        let (mut digest, mut line) = (Sha256::new(), Vec::new());
        action.line().write(&mut line);
        [&line, sender.unwrap_or_default().as_bytes(), b"\n", source].iter().for_each(|part| digest.update(part));
        Self(digest.finalize().into())
    }
}

/// The provisional letters that are in the file.
#[derive(Default)]
pub struct Provisional {
    /// Equal items each have a letter. The one that was seen longest ago comes first.
    letters: foldhash::HashMap<ItemKey, VecDeque<Known>>,
    count: usize,
    last_seen: Option<Instant>,
}

struct Known {
    id: u64,
    /// The request that its item came in last. An equal item in the same request is another one.
    request: u64,
    seen: Instant,
}

impl Provisional {
    /// Whether any item is waited for.
    pub fn is_empty(&mut self) -> bool {
        if self.last_seen.is_some_and(|time| time.elapsed() > REMEMBERED) {
            *self = Self::default();
        }
        self.count == 0
    }

    /// Whether an item of `request` has a letter from an earlier one. It then counts as that item.
    pub fn claim(&mut self, key: ItemKey, request: u64) -> bool {
        self.take(key, request).inspect(|id| self.remember(key, *id, request)).is_some()
    }

    /// Forgets the letter that an item of `request` has from an earlier one, and returns its id.
    pub fn take(&mut self, key: ItemKey, request: u64) -> Option<u64> {
        let letters = self.letters.get_mut(&key)?;
        let known = letters.pop_front_if(|known| known.request != request)?;
        if letters.is_empty() {
            self.letters.remove(&key);
        }
        self.count -= 1;
        (known.seen.elapsed() < REMEMBERED).then_some(known.id)
    }

    /// Notes that the letter `id` is for an item of `request`.
    pub fn remember(&mut self, key: ItemKey, id: u64, request: u64) {
        let seen = Instant::now();
        if self.count == MOST_LETTERS {
            self.forget_older_half();
        }
        let letters = self.letters.entry(key).or_insert_with(|| VecDeque::with_capacity(1));
        letters.push_back(Known { id, request, seen });
        self.count += 1;
        self.last_seen = Some(seen);
    }

    fn forget_older_half(&mut self) {
        let mut times: Vec<Instant> = self.letters.values().flatten().map(|known| known.seen).collect();
        let median = *times.select_nth_unstable(MOST_LETTERS / 2).1;
        self.letters.retain(|_, letters| {
            letters.retain(|known| known.seen > median);
            !letters.is_empty()
        });
        self.count = self.letters.values().map(VecDeque::len).sum();
    }
}
