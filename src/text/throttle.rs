//! Keeps a fault that repeats from flooding the log.

use std::sync::Mutex;

/// Counts one kind of log line.
pub struct Throttle {
    most: u32,
    period_seconds: i64,
    /// The period of the last line, and how many lines it has had.
    logged: Mutex<(i64, u32)>,
}

impl Throttle {
    /// Allows ten lines a second.
    pub const fn new() -> Self {
        Self { most: 10, period_seconds: 1, logged: Mutex::new((0, 0)) }
    }

    /// Allows one line a minute.
    pub const fn per_minute() -> Self {
        Self { most: 1, period_seconds: 60, logged: Mutex::new((0, 0)) }
    }

    /// Whether one more may be written now.
    pub fn allows(&self) -> bool {
        let period = jiff::Timestamp::now().as_second() / self.period_seconds;
        let Ok(mut logged) = self.logged.try_lock() else { return false };
        *logged = (period, if logged.0 == period { logged.1.saturating_add(1) } else { 1 });
        logged.1 <= self.most
    }
}
