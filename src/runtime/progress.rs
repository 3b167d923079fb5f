//! How far the records of one slice have come. They are run in any order, and reported in their own.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use tokio::sync::{OwnedMutexGuard, OwnedSemaphorePermit};

use super::{Pool, Record, Share, Slice};
use crate::outputs::{Encoded, Span};

/// What a record costs beside its result: its place in the lists here, and its item in a cluster's answer.
pub(super) const RECORD_BYTES: usize = 256;
/// Once the results of a slice reach this size they are reported, however much memory is free.
const MOST_BYTES: usize = 16 << 20;
/// Results of this size need no room: the cap on connections bounds them.
pub(super) const FREE_BYTES: usize = 32 << 10;

/// Where one record stands.
pub(super) enum State<O> {
    Waiting,
    /// It has missed an answer of the cluster's.
    Unfetched,
    /// It needs more memory than a document has while others run.
    Large,
    Done(O, Span),
    Reported,
}

/// What a slice needs next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Turn,
    Fetch,
    /// A turn for its first record alone, with all the memory that a document may have.
    LargeTurn,
    Report,
    /// Its room is full of results that have been reported, and is free again once those are done with.
    Room,
}

pub(super) struct Progress<O> {
    pub slice: Arc<Slice>,
    pub states: Vec<State<O>>,
    /// The records that are waiting, in the order in which to run them.
    pub waiting: Vec<usize>,
    /// What has been written, each with the last record that has a part in it.
    pub buffers: Vec<(Bytes, usize)>,
    pub room: Arc<Room>,
    pub large_permit: Option<OwnedSemaphorePermit>,
    /// Whether the records take long enough to be shared among threads from the start of a turn.
    pub is_slow: bool,
    /// Once the room has been full, one thread runs the rest in order, so that each result can be reported at once.
    pub is_in_order: bool,
    reported: usize,
    in_use: Option<OwnedMutexGuard<()>>,
}

/// The memory for the results of one slice.
pub(super) struct Room {
    share: Mutex<Share>,
    covered: AtomicUsize,
    used: AtomicUsize,
    is_full: AtomicBool,
    /// Locked for as long as results that were written into it live.
    in_use: Arc<tokio::sync::Mutex<()>>,
}

/// Consecutive records that have run. Their memory is free for others when this is dropped.
pub struct Finished<O> {
    pub outcomes: Vec<O>,
    /// What was written for each.
    pub items: Encoded,
    pub records: Records,
}

/// The records of a [`Finished`], which hold its memory.
pub struct Records {
    slice: Arc<Slice>,
    places: std::ops::Range<usize>,
    _held: (Arc<Room>, Option<OwnedMutexGuard<()>>, Option<OwnedSemaphorePermit>),
}

impl Records {
    /// Each of them, in order.
    pub fn iter(&self) -> impl Iterator<Item = Record<'_>> {
        self.places.clone().map(|place| self.slice.record(place))
    }

    /// Whether none follow in their batch.
    pub fn are_last(&self) -> bool {
        self.slice.is_last && self.places.end == self.slice.len()
    }
}

impl Room {
    /// Takes `bytes` for a result, from `pool` if its share is used up. False if they are not to be had.
    #[inline]
    pub fn take(&self, bytes: usize, pool: &Pool) -> bool {
        let used = self.used.fetch_add(bytes, Relaxed) + bytes;
        used <= self.covered.load(Relaxed) || self.grow(used, pool) || bytes <= FREE_BYTES
    }

    /// Whether no more records should be run before results are reported.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.is_full.load(Relaxed)
    }

    /// The bytes that results have taken.
    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    #[cold]
    fn grow(&self, used: usize, pool: &Pool) -> bool {
        let mut share = self.share.lock().unwrap_or_else(PoisonError::into_inner);
        let has_grown =
            [(2 * used).min(MOST_BYTES).max(used), used].into_iter().any(|bytes| pool.try_cover(&mut share, bytes));
        self.covered.store(share.bytes().clamp(FREE_BYTES, MOST_BYTES), Relaxed);
        self.is_full.fetch_or(!has_grown || used > MOST_BYTES, Relaxed);
        has_grown
    }
}

impl<O> Progress<O> {
    /// Nothing of `slice` has run. Its results may take `share`.
    pub fn new(slice: Slice, share: Share) -> Self {
        let (covered, in_use) =
            (share.bytes().clamp(FREE_BYTES, MOST_BYTES).into(), Arc::<tokio::sync::Mutex<()>>::default());
        Self {
            states: std::iter::repeat_with(|| State::Waiting).take(slice.len()).collect(),
            waiting: slice.grouped(),
            slice: slice.into(),
            buffers: Vec::new(),
            in_use: in_use.clone().try_lock_owned().ok(),
            room: Arc::new(Room { share: share.into(), covered, used: 0.into(), is_full: false.into(), in_use }),
            large_permit: None,
            is_slow: false,
            is_in_order: false,
            reported: 0,
        }
    }

    pub fn need(&self) -> Need {
        let rest = &self.states[self.reported..];
        if !self.room.is_full() && self.large_permit.is_none() {
            if !self.waiting.is_empty() {
                return Need::Turn;
            } else if rest.iter().any(|state| matches!(state, State::Unfetched)) {
                return Need::Fetch;
            }
        }
        match rest.first() {
            Some(State::Waiting) => Need::Room,
            Some(State::Unfetched) => Need::Fetch,
            Some(State::Large) => Need::LargeTurn,
            _ => Need::Report,
        }
    }

    /// The first record that has not been reported.
    pub fn front(&self) -> usize {
        self.reported
    }

    /// Whether all records have been reported.
    pub fn is_done(&self) -> bool {
        self.reported == self.states.len()
    }

    /// Lets the records that missed an answer run again.
    pub fn retry_unfetched(&mut self) {
        self.states
            .iter_mut()
            .filter(|state| matches!(state, State::Unfetched))
            .for_each(|state| *state = State::Waiting);
        self.waiting = if self.is_in_order { (0..self.states.len()).collect() } else { self.slice.grouped() };
        self.drop_settled();
    }

    /// Takes the records that have been run off the list of those that wait.
    pub fn drop_settled(&mut self) {
        self.waiting.retain(|place| matches!(self.states[*place], State::Waiting));
    }

    /// Waits until the results that have been reported are done with, and uses their room again.
    pub async fn reuse_room(&mut self) {
        if self.in_use.is_none() {
            self.in_use = Some(self.room.in_use.clone().lock_owned().await);
        }
        self.room.used.store(0, Relaxed);
        self.room.is_full.store(false, Relaxed);
        self.is_in_order = true;
        self.waiting.sort_unstable();
    }

    /// Takes out the results of the records that have run, up to the first that has not.
    pub fn report(&mut self) -> Finished<O> {
        let (first, rest) = (self.reported, &mut self.states[self.reported..]);
        let count = rest.iter().take_while(|state| matches!(state, State::Done(..))).count();
        let (mut outcomes, mut spans) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for state in &mut rest[..count] {
            if let State::Done(outcome, span) = std::mem::replace(state, State::Reported) {
                outcomes.push(outcome);
                spans.push(span);
            }
        }
        self.reported += count;
        let buffers = self.buffers.iter_mut();
        let buffers =
            buffers.map(|(bytes, last)| if *last < self.reported { std::mem::take(bytes) } else { bytes.clone() });
        let items = Encoded { buffers: buffers.collect(), spans };
        if self.is_done() {
            self.room.share.lock().unwrap_or_else(PoisonError::into_inner).shrink_to(self.room.used());
        }
        let held = (self.room.clone(), self.in_use.take(), self.large_permit.take());
        Finished {
            outcomes,
            items,
            records: Records { slice: self.slice.clone(), places: first..self.reported, _held: held },
        }
    }
}
