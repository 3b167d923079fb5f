//! The threads that documents run on, and what each document may use.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::slice::Chunks;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use jiff::Timestamp;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::document::{Arena, Budget};
use crate::error::{Error, Exception};
use crate::java::time::{Zone, ZonedDateTime};

/// The stack of every thread that runs documents. Limits on nesting are chosen to fit it.
pub const STACK_BYTES: usize = 16 << 20;

/// Enough chunks for the cores to finish together, and few enough to cost nothing.
const CHUNKS_PER_THREAD: usize = 4;
const MOST_ITEMS_PER_CHUNK: usize = 256;
/// Waking a helper costs more than it saves on a quick batch, which is told by the time of its first items.
const SAMPLED_ITEMS: usize = 16;
const WORTH_SHARING: Duration = Duration::from_millis(2);
/// The system lets a busy thread keep its core for milliseconds, which is long for a single document to wait. So
/// after one has come, this many batches offer their cores at short intervals.
const POLITE_BATCHES: usize = 16;
const BETWEEN_PAUSES: Duration = Duration::from_micros(100);

/// How documents are run. Every command that runs them takes these flags.
#[derive(Clone, Debug, clap::Args)]
pub struct EngineSettings {
    /// Threads that share a large batch [default: one for each core]
    #[arg(long, env = "INGESTD_THREADS", value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Memory that one document may use
    #[arg(long, env = "INGESTD_DOCUMENT_MEMORY", value_name = "SIZE", default_value = "256MiB")]
    pub document_memory: ByteSize,
    /// CPU time that one document may use
    #[arg(long, env = "INGESTD_DOCUMENT_TIME", value_name = "TIME", default_value = "1s", value_parser = humantime::parse_duration)]
    pub document_time: Duration,
}

impl Default for EngineSettings {
    fn default() -> Self {
        let Budget { memory, time } = Budget::default();
        Self { threads: None, document_memory: ByteSize(memory as u64), document_time: time }
    }
}

/// Runs batches. The thread that brings a batch works on it, and idle cores join in, so no batch waits for another.
pub struct Engine {
    helpers: ThreadPool,
    threads: usize,
    busy: AtomicUsize,
    polite_batches: AtomicUsize,
    budget: Budget,
    fixed_time: Option<Timestamp>,
}

impl Engine {
    /// Starts the helper threads.
    pub fn new(settings: &EngineSettings) -> Result<Self, Error> {
        let threads = settings.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
        let helpers = ThreadPoolBuilder::new().num_threads((threads - 1).max(1)).stack_size(STACK_BYTES).build();
        Ok(Self {
            helpers: helpers
                .map_err(|error| Error::new(Exception::RUNTIME, format!("cannot start threads: {error}")))?,
            threads,
            busy: AtomicUsize::new(0),
            polite_batches: AtomicUsize::new(0),
            budget: Budget { memory: settings.document_memory.as_u64() as usize, time: settings.document_time },
            fixed_time: None,
        })
    }

    /// Stops the clock that documents see at `time`.
    pub fn at_time(self, time: Option<Timestamp>) -> Self {
        Self { fixed_time: time, ..self }
    }

    /// How many threads share a batch.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Gives `work` the `items` in chunks, on as many cores as are idle, and returns the results in order.
    pub fn map_chunks<T: Sync, R: Send + Sync>(
        &self,
        items: &[T],
        work: impl Fn(&[T], &mut Worker) -> R + Sync,
    ) -> Vec<R> {
        if items.len() == 1 {
            self.polite_batches.store(POLITE_BATCHES, Relaxed);
            return vec![work(items, &mut self.worker())];
        }
        let chunk_len = items.len().div_ceil(self.threads * CHUNKS_PER_THREAD).clamp(1, MOST_ITEMS_PER_CHUNK);
        let Some((sample, rest)) = items.split_at_checked(chunk_len.min(SAMPLED_ITEMS)) else { return Vec::new() };
        let (started, mut results) = (Instant::now(), Vec::new());
        results.push(work(sample, &mut self.worker()));
        if started.elapsed().mul_f64(rest.len() as f64 / sample.len() as f64) < WORTH_SHARING {
            results.extend(self.share(rest.chunks(MOST_ITEMS_PER_CHUNK), 1, work));
        } else {
            results.extend(self.share(rest.chunks(chunk_len), self.threads, work));
        }
        results
    }

    /// Runs `chunks`, with helpers for as long as fewer than `threads` are busy.
    fn share<T: Sync, R: Send + Sync>(
        &self,
        chunks: Chunks<'_, T>,
        threads: usize,
        work: impl Fn(&[T], &mut Worker) -> R + Sync,
    ) -> impl Iterator<Item = R> {
        let is_polite = self.polite_batches.try_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok();
        let chunks: Vec<(&[T], OnceLock<R>)> = chunks.map(|chunk| (chunk, OnceLock::new())).collect();
        let next = AtomicUsize::new(0);
        let take_chunks = |_busy: Busy<'_>, before_each: &dyn Fn()| {
            let mut worker = self.worker();
            worker.next_pause = is_polite.then_some(Timestamp::UNIX_EPOCH);
            while let Some((chunk, result)) = chunks.get(next.fetch_add(1, Relaxed)) {
                before_each();
                result.get_or_init(|| work(chunk, &mut worker));
            }
        };
        self.helpers.in_place_scope(|scope| {
            take_chunks(Busy::new(&self.busy), &|| {
                let mut unclaimed = chunks.len().saturating_sub(next.load(Relaxed));
                while unclaimed > 0
                    && let Some(busy) = Busy::if_fewer_than(threads, &self.busy)
                {
                    scope.spawn(|_| take_chunks(busy, &|| {}));
                    unclaimed -= 1;
                }
            });
        });
        chunks.into_iter().filter_map(|(_, result)| result.into_inner())
    }

    /// What this thread needs to run documents one after another.
    pub fn worker(&self) -> Worker {
        let arena = SPARE_ARENA.take().filter(|arena| arena.budget() == self.budget);
        Worker {
            arena: arena.unwrap_or_else(|| Arena::new(self.budget)),
            fixed_time: self.fixed_time,
            next_pause: None,
        }
    }
}

/// Counts a thread as working for as long as it lives.
struct Busy<'c>(&'c AtomicUsize);

impl<'c> Busy<'c> {
    fn new(count: &'c AtomicUsize) -> Self {
        count.fetch_add(1, Relaxed);
        Self(count)
    }

    fn if_fewer_than(limit: usize, count: &'c AtomicUsize) -> Option<Self> {
        count.try_update(Relaxed, Relaxed, |busy| (busy < limit).then_some(busy + 1)).ok().map(|_| Self(count))
    }
}

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

thread_local! {
    static SPARE_ARENA: Cell<Option<Arena>> = const { Cell::new(None) };
}

/// One thread's arena and clock.
pub struct Worker {
    arena: Arena,
    fixed_time: Option<Timestamp>,
    next_pause: Option<Timestamp>,
}

impl Worker {
    /// Gives `run` a fresh arena and the time, for one document. A panic fails that document alone.
    #[inline]
    pub fn document<R>(&mut self, run: impl FnOnce(&Arena, ZonedDateTime) -> Result<R, Error>) -> Result<R, Error> {
        let now = self.fixed_time.unwrap_or_else(Timestamp::now);
        if self.next_pause.is_some_and(|due| now >= due) {
            std::thread::yield_now();
            self.next_pause = Timestamp::now().checked_add(BETWEEN_PAUSES).ok();
        }
        let now = ZonedDateTime::from_timestamp(now, Zone::UTC);
        let result = catch_unwind(AssertUnwindSafe(|| run(&self.arena, now)));
        self.arena.reset();
        result.unwrap_or_else(|_| {
            Err(Error::new(Exception::ILLEGAL_STATE, "a bug in ingestd failed this document; see its log"))
        })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        SPARE_ARENA.set(Some(std::mem::take(&mut self.arena)));
    }
}
