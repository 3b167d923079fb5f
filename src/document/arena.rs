//! The memory and the time that one document may use.

use std::any::Any;
use std::cell::Cell;
use std::fmt::{self, Display, Write};
use std::rc::Rc;
use std::time::Duration;

use bumpalo::Bump;
use bytesize::ByteSize;
use elsa::FrozenVec;

use super::MAX_DEPTH;
use crate::error::Failure;
use crate::failure;
use crate::java::cpu_clock::{CpuClock, Entered};

/// Units of work between two looks at the clock and the memory. A unit is a few nanoseconds.
const FUEL_PER_CHECK: i64 = 1 << 15;
const BYTES_PER_UNIT: usize = 16;
/// Memory that an arena holds on to between documents.
const RETAINED_BYTES: usize = 1 << 20;

/// What one document may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// Bytes of values, and of JSON written from them.
    pub memory: usize,
    /// CPU time, so that a busy machine fails no document.
    pub time: Duration,
}

impl Default for Budget {
    fn default() -> Self {
        Self { memory: 256 << 20, time: Duration::from_secs(1) }
    }
}

#[derive(Clone, Copy)]
enum Exhausted {
    Memory,
    Time,
    Depth,
}

/// Holds the values of one document at a time, and meters the work done on it.
///
/// Running out is sticky. Code that cannot fail, such as `==`, gives up quietly, and the next [`Arena::spend`]
/// reports it; the executor spends after every step.
pub struct Arena {
    bump: Bump,
    kept: FrozenVec<Box<dyn Any>>,
    scratch: Cell<String>,
    scratch_bytes: Cell<Vec<u8>>,
    budget: Budget,
    fuel: Cell<i64>,
    clock: Rc<CpuClock>,
    exhausted: Cell<Option<Exhausted>>,
}

impl Default for Arena {
    fn default() -> Self {
        Self::new(Budget::default())
    }
}

impl Arena {
    /// An empty arena.
    pub fn new(budget: Budget) -> Self {
        Self {
            bump: Bump::new(),
            kept: FrozenVec::new(),
            scratch: Cell::default(),
            scratch_bytes: Cell::default(),
            budget,
            fuel: Cell::new(FUEL_PER_CHECK),
            clock: Rc::new(CpuClock::new(budget.time)),
            exhausted: Cell::new(None),
        }
    }

    /// Frees everything and refills the budget, for the next document.
    pub fn reset(&mut self) {
        let scratch = self.scratch.get_mut().capacity() + self.scratch_bytes.get_mut().capacity();
        if self.bump.allocated_bytes() + scratch > RETAINED_BYTES {
            *self = Self::new(self.budget);
            return;
        }
        self.bump.reset();
        self.kept.as_mut().clear();
        self.fuel.set(FUEL_PER_CHECK);
        self.clock.reset();
        self.exhausted.set(None);
    }

    /// Moves `value` into the arena. Its destructor never runs: see [`Arena::keep`].
    #[inline]
    pub fn alloc<T>(&self, value: T) -> &T {
        self.alloc_with(|| value)
    }

    /// [`Arena::alloc`] for a large value, which is then made in its place.
    #[inline(always)]
    pub fn alloc_with<T>(&self, make: impl FnOnce() -> T) -> &T {
        const { assert!(!std::mem::needs_drop::<T>()) };
        self.charge(size_of::<T>());
        self.bump.alloc_with(make)
    }

    /// A slice of `len` items. Call [`Arena::reserve`] first if a user chose `len`.
    #[inline(always)]
    #[allow(clippy::mut_from_ref, reason = "each call returns fresh memory")]
    pub fn slice<T>(&self, len: usize, item: impl FnMut(usize) -> T) -> &mut [T] {
        const { assert!(!std::mem::needs_drop::<T>()) };
        self.charge(len * size_of::<T>());
        self.bump.alloc_slice_fill_with(len, item)
    }

    /// A copy of `text`.
    #[inline]
    pub fn str(&self, text: &str) -> &str {
        self.charge(text.len());
        self.bump.alloc_str(text)
    }

    /// `text` in lower case, which is `text` itself if nothing changes.
    pub fn lowercase<'s>(&'s self, text: &'s str) -> &'s str {
        self.recase(text, u8::is_ascii_uppercase, str::make_ascii_lowercase, str::to_lowercase)
    }

    /// `text` in upper case, which is `text` itself if nothing changes.
    pub fn uppercase<'s>(&'s self, text: &'s str) -> &'s str {
        self.recase(text, u8::is_ascii_lowercase, str::make_ascii_uppercase, str::to_uppercase)
    }

    #[inline]
    fn recase<'s>(
        &'s self,
        text: &'s str,
        changes: fn(&u8) -> bool,
        ascii: fn(&mut str),
        unicode: fn(&str) -> String,
    ) -> &'s str {
        self.charge(text.len());
        if !text.is_ascii() {
            return self.str(&unicode(text));
        } else if !text.as_bytes().iter().any(changes) {
            return text;
        }
        let copy = self.bump.alloc_str(text);
        ascii(copy);
        copy
    }

    /// An empty string that grows in the arena. Call [`Arena::reserve`] before it does.
    pub fn string(&self) -> bumpalo::collections::String<'_> {
        bumpalo::collections::String::new_in(&self.bump)
    }

    /// Keeps a value that owns heap memory until the document is done.
    pub fn keep<T: Any>(&self, value: T) -> &T {
        // The heap part cannot be seen from here; a guess at it makes a loop that keeps values run out.
        const TYPICAL_HEAP_BYTES: usize = 128;
        self.count_heap(size_of::<T>() + TYPICAL_HEAP_BYTES);
        self.kept.push_get(Box::new(value)).downcast_ref().expect("it was pushed as a T")
    }

    /// Counts `bytes` that a kept value owns against the document's memory.
    pub fn count_heap(&self, bytes: usize) {
        self.slice(bytes, |_| 0u8);
    }

    /// The text that `write` produces. Writes fail once it outgrows the document's memory.
    #[inline]
    pub fn text<'f>(&self, write: impl FnOnce(&mut Text) -> Result<(), Failure<'f>>) -> Result<&str, Failure<'f>> {
        let mut text = Text { buffer: self.scratch.take(), limit: self.room() };
        text.buffer.clear();
        let result = write(&mut text).map(|()| self.str(&text.buffer));
        self.scratch.set(text.buffer);
        result
    }

    /// The text whose bytes `write` produces, unless it gives up or they are not UTF-8.
    #[inline]
    pub(super) fn text_of_bytes(&self, write: impl FnOnce(&mut Vec<u8>) -> Option<()>) -> Option<&str> {
        let mut bytes = self.scratch_bytes.take();
        bytes.clear();
        let text = write(&mut bytes).and_then(|()| Some(self.str(simdutf8::basic::from_utf8(&bytes).ok()?)));
        self.scratch_bytes.set(bytes);
        text
    }

    /// The text of anything printable.
    pub fn format<'f>(&self, value: impl Display) -> Result<&str, Failure<'f>> {
        self.text(|out| Ok(write!(out, "{value}")?))
    }

    /// Fails unless `bytes` more would fit.
    pub fn reserve<'f>(&self, bytes: usize) -> Result<(), Failure<'f>> {
        if bytes > self.room() {
            self.exhaust(Exhausted::Memory);
        }
        self.spend(0)
    }

    /// Accounts for `units` of work, and fails if the document is out of time, memory or depth.
    #[inline]
    pub fn spend<'f>(&self, units: usize) -> Result<(), Failure<'f>> {
        let fuel = self.fuel.get() - units as i64;
        self.fuel.set(fuel);
        if fuel < 0 { self.check() } else { Ok(()) }
    }

    /// One step of a walk over nested values, `depth` levels down.
    #[inline]
    pub fn descend<'f>(&self, depth: usize, width: usize) -> Result<(), Failure<'f>> {
        if depth >= MAX_DEPTH {
            self.exhaust(Exhausted::Depth);
        }
        self.spend(width + 1)
    }

    /// Does `work` that is not the document's own, such as explaining it, without charging it for the time.
    pub fn off_the_clock<T>(&self, work: impl FnOnce() -> T) -> T {
        self.clock.paused(work)
    }

    /// Has this thread's regular expressions draw on the document's time, until the result is dropped.
    #[inline]
    pub fn share_clock(&self) -> Entered {
        self.clock.enter()
    }

    /// Whether the document has failed for lack of memory, and so might succeed with a larger budget.
    pub fn is_out_of_memory(&self) -> bool {
        matches!(self.exhausted.get(), Some(Exhausted::Memory))
    }

    /// What the document may use in all.
    pub fn budget(&self) -> Budget {
        self.budget
    }

    /// Accounts for work on `bytes` of memory; the next [`Arena::spend`] reports an overdraft.
    #[inline]
    pub fn charge(&self, bytes: usize) {
        self.fuel.set(self.fuel.get() - (bytes / BYTES_PER_UNIT) as i64);
    }

    #[inline]
    fn room(&self) -> usize {
        let used = self.bump.allocated_bytes().saturating_sub(self.bump.chunk_capacity());
        self.budget.memory.saturating_sub(used)
    }

    #[cold]
    fn exhaust(&self, what: Exhausted) {
        self.exhausted.set(self.exhausted.get().or(Some(what)));
        self.fuel.set(-1);
    }

    #[cold]
    fn check<'f>(&self) -> Result<(), Failure<'f>> {
        if self.room() == 0 {
            self.exhaust(Exhausted::Memory);
        } else if self.clock.is_over() {
            self.exhaust(Exhausted::Time);
        }
        let (memory, clock) = (self.budget.memory, self.clock.clone());
        Err(match self.exhausted.get() {
            None => {
                self.fuel.set(FUEL_PER_CHECK);
                return Ok(());
            }
            Some(Exhausted::Time) => failure!(LIMIT, "{}", clock.complaint()),
            Some(Exhausted::Memory) => {
                failure!(LIMIT, "the document needs more than its [{}] of memory", ByteSize(memory as u64))
            }
            Some(Exhausted::Depth) => {
                failure!(LIMIT, "Iterable object is self-referencing itself, or nested over [{MAX_DEPTH}] levels deep")
            }
        })
    }
}

/// Text being built by [`Arena::text`].
pub struct Text {
    buffer: String,
    limit: usize,
}

impl Text {
    /// What has been written so far.
    pub fn as_str(&self) -> &str {
        &self.buffer
    }
}

impl Write for Text {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.buffer.len() + text.len() > self.limit {
            return Err(fmt::Error);
        }
        self.buffer.push_str(text);
        Ok(())
    }
}
