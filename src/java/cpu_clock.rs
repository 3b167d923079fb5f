//! The CPU time of one document, which its steps and its regular expressions share.
//!
//! Searches are started from many places that know no document, so they find the clock through their thread.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

/// A clock that moves every few milliseconds, and is read without a system call.
#[cfg(target_os = "linux")]
const COARSE: ClockId = ClockId::MonotonicCoarse;
#[cfg(not(target_os = "linux"))]
const COARSE: ClockId = ClockId::Monotonic;

thread_local! {
    static RUNNING: RefCell<Option<Rc<CpuClock>>> = const { RefCell::new(None) };
    static LAST_TICK: Cell<i64> = const { Cell::new(0) };
}

/// A limit on the CPU time of a thread. Reading that is a system call, so it starts when it is first asked.
#[derive(Debug)]
pub struct CpuClock {
    limit: Duration,
    started: Cell<Option<Duration>>,
}

impl CpuClock {
    /// A clock that has not started.
    pub fn new(limit: Duration) -> Self {
        Self { limit, started: Cell::new(None) }
    }

    /// The clock of the document that this thread is running.
    pub fn running() -> Option<Rc<Self>> {
        RUNNING.with_borrow(Clone::clone)
    }

    /// Makes it the [`CpuClock::running`] one, until the result is dropped.
    #[inline]
    pub fn enter(self: &Rc<Self>) -> Entered {
        Entered(RUNNING.replace(Some(self.clone())))
    }

    /// Makes it as new.
    #[inline]
    pub fn reset(&self) {
        self.started.set(None);
    }

    /// Whether the time is used up.
    pub fn is_over(&self) -> bool {
        let now = thread_time();
        self.started.update(|started| started.or(Some(now)));
        self.started.get().is_some_and(|started| now.saturating_sub(started) > self.limit)
    }

    /// What a document is told once it is.
    pub fn complaint(&self) -> String {
        format!("the document took more than its [{:?}] of CPU time", self.limit)
    }

    /// Does `work` without counting its time.
    pub fn paused<T>(&self, work: impl FnOnce() -> T) -> T {
        let _none_running = Entered(RUNNING.take());
        let Some(started) = self.started.get() else { return work() };
        let paused = thread_time();
        let result = work();
        self.started.set(Some(started + thread_time().saturating_sub(paused)));
        result
    }
}

/// See [`CpuClock::enter`].
#[must_use]
pub struct Entered(Option<Rc<CpuClock>>);

impl Drop for Entered {
    #[inline]
    fn drop(&mut self) {
        RUNNING.set(self.0.take());
    }
}

/// Does `work` that is needed only once, without charging the document that happens to need it first.
pub fn off_the_clock<T>(work: impl FnOnce() -> T) -> T {
    match CpuClock::running() {
        Some(clock) => clock.paused(work),
        None => work(),
    }
}

/// Whether a millisecond has passed since this was last true on this thread. It takes a few nanoseconds.
#[inline]
pub fn has_ticked() -> bool {
    let now = clock_gettime(COARSE);
    let tick = now.tv_sec << 10 | now.tv_nsec >> 20;
    LAST_TICK.replace(tick) != tick
}

fn thread_time() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default()
}
