//! How requests were answered, and how fast.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use axum::http::StatusCode;

/// The upper ends of the buckets of durations.
const BOUNDS: [f64; 9] = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 60.0, f64::INFINITY];
/// A status has three digits.
const STATUSES: usize = 1000;

/// Totals since the start.
pub struct Traffic {
    by_status: [AtomicU64; STATUSES],
    by_duration: [AtomicU64; BOUNDS.len()],
    micros: AtomicU64,
}

impl Default for Traffic {
    fn default() -> Self {
        Self { by_status: [const { AtomicU64::new(0) }; STATUSES], by_duration: Default::default(), micros: 0.into() }
    }
}

impl Traffic {
    pub fn record(&self, status: StatusCode, took: Duration) {
        self.by_status[usize::from(status.as_u16())].fetch_add(1, Relaxed);
        self.by_duration[BOUNDS.partition_point(|bound| *bound < took.as_secs_f64())].fetch_add(1, Relaxed);
        self.micros.fetch_add(took.as_micros() as u64, Relaxed);
    }

    /// Each status that has been given, and how often.
    pub fn statuses(&self) -> impl Iterator<Item = (usize, u64)> {
        self.by_status.iter().map(|count| count.load(Relaxed)).enumerate().filter(|(_, count)| *count > 0)
    }

    /// Each bound in seconds, and how many requests took no longer.
    pub fn durations(&self) -> impl Iterator<Item = (f64, u64)> {
        BOUNDS.into_iter().zip(&self.by_duration).scan(0, |so_far, (bound, count)| {
            *so_far += count.load(Relaxed);
            Some((bound, *so_far))
        })
    }

    pub fn total_time(&self) -> Duration {
        Duration::from_micros(self.micros.load(Relaxed))
    }
}
