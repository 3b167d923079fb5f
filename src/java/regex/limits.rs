//! What bounds a search.
//!
//! PCRE2 counts backtracking steps for each starting position apart, and one step can scan the whole text, so its
//! limit alone is no bound on time. A search therefore first runs with so few steps that even the worst case is
//! over in time. If that is not enough, it runs again on a program that looks at the clock before every long scan.

use std::cell::Cell;
use std::time::{Duration, Instant};

const TIME_LIMIT: Duration = Duration::from_secs(1);
const STEP_LIMIT: usize = 10_000_000;
/// Steps times bytes times starting positions that fit in the time limit.
const UNWATCHED_WORK: u64 = 1 << 31;
/// With fewer steps than this, a first attempt would mostly be wasted.
const FEWEST_USEFUL_STEPS: u64 = 100;

/// Why a search ended without an answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum GaveUp {
    #[error("the regular expression backtracked too much")]
    Backtracking,
    #[error("the regular expression ran for more than a second")]
    Time,
    #[error("the regular expression needed too much memory")]
    Memory,
}

/// The steps that a search may take without watching the clock, if those are worth trying.
#[inline]
pub(super) fn unwatched_steps(text_length: usize, starts: usize) -> Option<u32> {
    // Each step has a cost of its own, besides what it scans.
    let worst_step = (text_length as u64 + 16).saturating_mul(starts as u64);
    let steps = UNWATCHED_WORK >> worst_step.ilog2();
    (steps >= FEWEST_USEFUL_STEPS).then_some(steps.min(STEP_LIMIT as u64) as u32)
}

/// The steps that a watched search may take: always enough to walk the text.
pub(super) fn watched_steps(text_length: usize) -> u32 {
    u32::try_from(STEP_LIMIT.max(text_length.saturating_mul(4))).unwrap_or(u32::MAX)
}

/// A time limit that starts when it is first needed, so that quick searches never read the clock.
#[derive(Debug, Default)]
pub(super) struct Deadline {
    asked: Cell<u32>,
    started: Cell<Option<Instant>>,
}

impl Deadline {
    pub fn has_passed(&self) -> bool {
        self.asked.set(self.asked.get().wrapping_add(1));
        if !self.asked.get().is_multiple_of(8) {
            return false;
        }
        let now = Instant::now();
        let started = self.started.get().unwrap_or(now);
        self.started.set(Some(started));
        now - started > TIME_LIMIT
    }
}
