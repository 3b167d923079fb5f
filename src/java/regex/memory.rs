//! The memory that all the patterns of one definition take.
//!
//! Patterns are compiled in many places, so they find the count of their definition through their thread.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// What the programs that are compiled on first use may take. Further ones are compiled for each search.
const PROGRAM_BYTES: usize = 64 << 20;

thread_local! {
    static COMPILING: RefCell<Option<Arc<PatternMemory>>> = const { RefCell::new(None) };
}

/// The count for one definition.
#[derive(Debug)]
pub struct PatternMemory {
    limit: usize,
    patterns: AtomicUsize,
    programs: AtomicUsize,
}

impl PatternMemory {
    /// Does `compile`, whose patterns may take `limit` bytes together. It is `None` if they need more.
    pub fn limited<T>(limit: usize, compile: impl FnOnce() -> T) -> Option<T> {
        let memory = Arc::new(Self { limit, patterns: 0.into(), programs: 0.into() });
        let _outer = Outer(COMPILING.replace(Some(memory.clone())));
        Some(compile()).filter(|_| memory.admit(0))
    }

    /// Does `compile`, whose patterns come from an operator's file and are not the definition's.
    pub fn unlimited<T>(compile: impl FnOnce() -> T) -> T {
        let _outer = Outer(COMPILING.take());
        compile()
    }

    /// The count of the definition that this thread is compiling.
    pub(super) fn current() -> Option<Arc<Self>> {
        COMPILING.with_borrow(Clone::clone)
    }

    /// Counts `bytes` of a pattern, and tells whether they fit.
    pub(super) fn admit(&self, bytes: usize) -> bool {
        self.patterns.fetch_add(bytes, Relaxed) + bytes <= self.limit
    }

    pub(super) fn has_room_for_a_program(&self) -> bool {
        self.programs.load(Relaxed) < PROGRAM_BYTES
    }

    pub(super) fn add_program(&self, bytes: usize) {
        self.programs.fetch_add(bytes, Relaxed);
    }
}

/// Puts the earlier count back, after a panic too.
struct Outer(Option<Arc<PatternMemory>>);

impl Drop for Outer {
    fn drop(&mut self) {
        COMPILING.set(self.0.take());
    }
}
