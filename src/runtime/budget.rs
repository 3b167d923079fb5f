//! The memory that requests may hold.
//!
//! A request takes from the pools in the order in which they stand in [`Budget`], and waits for none while it holds a
//! later one. So there is no deadlock.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A semaphore hands out at most `u32::MAX` permits at once.
const UNIT: usize = 1024;
const MANAGEMENT_BYTES: usize = 16 << 20;
const DEFINITION_BYTES: usize = 64 << 20;
/// A definition takes up to this many times the size of its text once it is compiled.
const DEFINITION_GROWTH: usize = 64;

/// All pools of memory.
pub struct Budget {
    /// The bodies of requests that bring documents, and what they inflate to.
    pub bodies: Pool,
    /// The bodies of other requests, which must not wait for batches.
    pub management: Pool,
    /// Pipelines that come with a request.
    definitions: Pool,
    /// What comes of one slice of a batch, until the output has it.
    pub(super) results: Pool,
    /// Only one document at a time may use all of `--document-memory`.
    pub(super) large_document: Arc<Semaphore>,
    /// Answers that are not sent yet. Nobody waits for this one: what does not fit goes to disk.
    pub answers: Pool,
}

impl Budget {
    /// Divides `in_flight` bytes.
    pub(super) fn new(in_flight: usize) -> Self {
        Self {
            bodies: Pool::new(in_flight / 2),
            management: Pool::new(MANAGEMENT_BYTES),
            definitions: Pool::new(DEFINITION_BYTES),
            results: Pool::new(in_flight / 4),
            large_document: Arc::new(Semaphore::new(1)),
            answers: Pool::new(in_flight / 4),
        }
    }

    /// The bytes that requests hold now.
    pub fn bytes_in_flight(&self) -> usize {
        [&self.bodies, &self.management, &self.results, &self.answers].into_iter().map(Pool::bytes_in_use).sum()
    }

    /// Waits for room to parse and compile a definition of `bytes`. A short one can have large patterns.
    pub async fn for_definition(&self, bytes: usize) -> Share {
        let mut share = Share::default();
        self.definitions.cover(&mut share, (bytes * DEFINITION_GROWTH).max(DEFINITION_BYTES / 4)).await;
        share
    }
}

/// Bytes that requests wait for, first come, first served.
pub struct Pool {
    units: Arc<Semaphore>,
    capacity: usize,
    /// Requests that grow could fill the pool and then wait for each other for ever, so one may exceed it.
    overdraft: Arc<Semaphore>,
    waiting: AtomicUsize,
}

/// What one request holds of a pool, until it is dropped.
#[derive(Default)]
pub struct Share {
    units: Option<OwnedSemaphorePermit>,
    overdraft: Option<OwnedSemaphorePermit>,
}

impl Pool {
    fn new(bytes: usize) -> Self {
        let capacity = (bytes / UNIT).clamp(1, u32::MAX as usize);
        let (units, overdraft) = (Arc::new(Semaphore::new(capacity)), Arc::new(Semaphore::new(1)));
        Self { units, capacity, overdraft, waiting: 0.into() }
    }

    /// Whether any request is waiting for room.
    pub fn is_contended(&self) -> bool {
        self.waiting.load(Relaxed) > 0
    }

    /// Makes `share` cover `bytes`, if that needs no waiting.
    pub fn try_cover(&self, share: &mut Share, bytes: usize) -> bool {
        match bytes.div_ceil(UNIT).saturating_sub(share.units()) {
            0 => true,
            missing if missing > self.capacity => false,
            missing => self.units.clone().try_acquire_many_owned(missing as u32).map(|more| share.add(more)).is_ok(),
        }
    }

    /// Waits until `share` covers `bytes`. What is larger than the pool gets all of it.
    pub async fn cover(&self, share: &mut Share, bytes: usize) {
        let units = bytes.div_ceil(UNIT).min(self.capacity);
        if share.overdraft.is_some() || self.try_cover(share, units * UNIT) {
            return;
        }
        let (_waiting, held) = (Counted::new(&self.waiting), share.units());
        tokio::select! {
            biased;
            Ok(more) = self.units.clone().acquire_many_owned((units - held) as u32) => share.add(more),
            Ok(overdraft) = self.overdraft.clone().acquire_owned(), if held > 0 => share.overdraft = Some(overdraft),
        }
    }

    fn bytes_in_use(&self) -> usize {
        (self.capacity - self.units.available_permits()) * UNIT
    }
}

impl Share {
    /// The bytes that it covers.
    pub fn bytes(&self) -> usize {
        self.units() * UNIT
    }

    /// `bytes`, which keep this share for as long as any part of them lives.
    pub fn holding(self, bytes: Bytes) -> Bytes {
        struct Held(Bytes, #[expect(dead_code, reason = "it is only there to be dropped")] Share);
        impl AsRef<[u8]> for Held {
            fn as_ref(&self) -> &[u8] {
                &self.0
            }
        }
        if self.units.is_some() { Bytes::from_owner(Held(bytes, self)) } else { bytes }
    }

    /// Gives back all but `bytes`.
    pub fn shrink_to(&mut self, bytes: usize) {
        if let Some(units) = &mut self.units {
            drop(units.split(units.num_permits().saturating_sub(bytes.div_ceil(UNIT))));
        }
    }

    fn units(&self) -> usize {
        self.units.as_ref().map_or(0, OwnedSemaphorePermit::num_permits)
    }

    fn add(&mut self, more: OwnedSemaphorePermit) {
        match &mut self.units {
            Some(units) => units.merge(more),
            None => self.units = Some(more),
        }
    }
}

/// Adds one to a count for as long as it lives.
pub(super) struct Counted<'c>(&'c AtomicUsize);

impl<'c> Counted<'c> {
    pub fn new(count: &'c AtomicUsize) -> Self {
        count.fetch_add(1, Relaxed);
        Self(count)
    }

    /// The same, unless the count has reached `limit`.
    pub fn if_below(limit: usize, count: &'c AtomicUsize) -> Option<Self> {
        count.try_update(Relaxed, Relaxed, |now| (now < limit).then_some(now + 1)).ok().map(|_| Self(count))
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}
