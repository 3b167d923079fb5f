//! How an output fares: as a whole, for each index that is in trouble, and in figures.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::error::Error;

/// A fault is forgotten after this long, or a replica that gets no traffic because of it would never recover.
const FAULT_REMEMBERED: Duration = Duration::from_secs(10);
const TROUBLE_REMEMBERED: Duration = Duration::from_secs(300);
const BETWEEN_WARNINGS: Duration = Duration::from_secs(30);
/// Each is a series in the metrics.
const MOST_INDICES: usize = 100;

/// What became of some records.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// The output has taken them.
    pub delivered: u64,
    /// A pipeline has dropped them.
    pub dropped: u64,
    /// They were not stored.
    pub failed: u64,
    /// Those of the failed ones that were kept.
    pub dead_lettered: u64,
}

/// The state of an output since the start.
#[derive(Default)]
pub struct Health {
    /// Attempts that were repeated after a transient fault.
    pub retries: AtomicU64,
    /// Whole requests that failed, for their senders to send again.
    pub failed_requests: AtomicU64,
    totals: Mutex<Tally>,
    last_fault: Mutex<Option<Instant>>,
    troubles: Mutex<BTreeMap<String, Trouble>>,
}

/// An index that has deferred items, and has stored none since.
#[derive(Clone)]
pub struct Trouble {
    /// The type of the cluster's last error.
    pub kind: String,
    /// How many times an item was deferred.
    pub deferrals: u64,
    since: Instant,
    last_seen: Instant,
    last_warning: Option<Instant>,
}

impl Health {
    /// False if the last attempt to deliver failed as a whole, and that was moments ago.
    pub fn is_good(&self) -> bool {
        lock(&self.last_fault).is_none_or(|time| time.elapsed() > FAULT_REMEMBERED)
    }

    /// Notes whether the output as a whole has just worked.
    pub fn record(&self, has_worked: bool) {
        *lock(&self.last_fault) = (!has_worked).then(Instant::now);
    }

    /// What has become of all records so far.
    pub fn totals(&self) -> Tally {
        *lock(&self.totals)
    }

    /// Counts records whose fate is known.
    pub fn count(&self, tally: Tally) {
        let mut totals = lock(&self.totals);
        totals.delivered += tally.delivered;
        totals.dropped += tally.dropped;
        totals.failed += tally.failed;
        totals.dead_lettered += tally.dead_lettered;
    }

    /// The indices that are in trouble, by name.
    pub fn troubles(&self) -> BTreeMap<String, Trouble> {
        self.current_troubles().clone()
    }

    /// For how long the index that has been in trouble the longest has been so.
    pub(super) fn longest_trouble(&self) -> Option<Duration> {
        self.current_troubles().values().map(|trouble| trouble.since.elapsed()).max()
    }

    /// Notes that `index` has deferred an item, and returns for how long it has been in trouble.
    pub(super) fn note_deferral(&self, index: &str, error: &Error) -> Duration {
        let (mut troubles, now) = (lock(&self.troubles), Instant::now());
        if troubles.len() < MOST_INDICES && !troubles.contains_key(index) {
            let trouble = Trouble { kind: String::new(), deferrals: 0, since: now, last_seen: now, last_warning: None };
            troubles.insert(index.into(), trouble);
        }
        let Some(trouble) = troubles.get_mut(index) else { return Duration::ZERO };
        error.kind().clone_into(&mut trouble.kind);
        trouble.deferrals += 1;
        trouble.last_seen = now;
        // A busy cluster defers an item now and then, which is no news.
        let is_lasting = error.kind() == "cluster_block_exception" || now - trouble.since > Duration::from_secs(1);
        if is_lasting && trouble.last_warning.is_none_or(|time| now - time > BETWEEN_WARNINGS) {
            trouble.last_warning = Some(now);
            // For some errors, the reason goes on to quote the request.
            let reason = error.reason().split(", request:").next().unwrap_or_default();
            let reason = &reason[..reason.floor_char_boundary(300)];
            tracing::warn!(index, error = error.kind(), reason, "an index does not take documents");
        }
        now - trouble.since
    }

    /// Notes that `index` has stored an item.
    pub(super) fn note_success(&self, index: &str) {
        if lock(&self.troubles).remove(index).is_some_and(|trouble| trouble.last_warning.is_some()) {
            tracing::info!(index, "an index takes documents again");
        }
    }

    fn current_troubles(&self) -> MutexGuard<'_, BTreeMap<String, Trouble>> {
        let mut troubles = lock(&self.troubles);
        troubles.retain(|_, trouble| trouble.last_seen.elapsed() < TROUBLE_REMEMBERED);
        troubles
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
