//! A safe wrapper around PCRE2, and the only unsafe code in the crate.
//!
//! The library is always the copy that `pcre2-sys` ships: see `build.rs`.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::ptr::{self, NonNull};

use pcre2_sys::*;

use super::limits::{Deadline, GaveUp};

/// The most backtracking memory that one thread may use.
const STACK_BYTES: usize = 16 << 20;

unsafe extern "C" {
    /// Part of the library, but left out of the bindings.
    fn pcre2_set_callout_8(
        context: *mut pcre2_match_context_8,
        callout: unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int,
        data: *mut c_void,
    ) -> c_int;
}

/// A compiled pattern.
#[derive(Debug)]
pub(super) struct Program {
    code: NonNull<pcre2_code_8>,
    utf: bool,
    jit: bool,
}

// SAFETY: PCRE2 only reads compiled code while matching, and `accelerated`, which writes to it, owns it.
unsafe impl Send for Program {}
unsafe impl Sync for Program {}

/// Where and for how long one call may search.
pub(super) struct Attempt<'a> {
    pub text: &'a str,
    pub first_start: usize,
    pub last_start: usize,
    /// Backtracking steps allowed for each starting position.
    pub steps: u32,
    /// Consulted at each `(?C)` of the pattern.
    pub deadline: &'a Deadline,
}

impl Program {
    /// Compiles a pattern in PCRE2's syntax, or says why not.
    pub fn compile(pattern: &str, utf: bool) -> Result<Self, String> {
        let options =
            PCRE2_MULTILINE | PCRE2_DOTALL | PCRE2_USE_OFFSET_LIMIT | if utf { PCRE2_UTF | PCRE2_UCP } else { 0 };
        let (mut error, mut offset) = (0, 0);
        // SAFETY: the pattern is valid for its length, and a null context means the defaults.
        let code = unsafe {
            pcre2_compile_8(start_of(pattern), pattern.len(), options, &mut error, &mut offset, ptr::null_mut())
        };
        NonNull::new(code).map(|code| Self { code, utf, jit: false }).ok_or_else(|| error_message(error))
    }

    /// Turns the program into machine code. On a platform without a JIT it stays interpreted.
    pub fn accelerated(mut self) -> Self {
        // SAFETY: the code is valid and not shared.
        self.jit = unsafe { pcre2_jit_compile_8(self.code.as_ptr(), PCRE2_JIT_COMPLETE) } == 0;
        self
    }

    /// The memory that it takes, with its machine code.
    pub fn bytes(&self) -> usize {
        let size = |what| {
            let mut bytes = 0usize;
            // SAFETY: the code is valid, and PCRE2 answers both questions with a `size_t`.
            unsafe { pcre2_pattern_info_8(self.code.as_ptr(), what, (&raw mut bytes).cast()) };
            bytes
        };
        size(PCRE2_INFO_SIZE) + size(PCRE2_INFO_JITSIZE)
    }

    /// Searches once, and leaves the groups of a match in `slots`.
    #[inline]
    pub fn run(&self, attempt: &Attempt, slots: &mut Slots) -> Result<bool, GaveUp> {
        let Attempt { text, first_start, last_start, steps, deadline } = *attempt;
        if !text.is_char_boundary(first_start) {
            return Ok(false);
        }
        let context = CONTEXT.with(|context| context.settings.as_ptr());
        let search = if self.jit { pcre2_jit_match_8 } else { pcre2_match_8 };
        let options = if self.utf { PCRE2_NO_UTF_CHECK } else { 0 };
        // SAFETY: the text is UTF-8 and the start is on a boundary within it. The context is this thread's, and
        // is given the deadline anew before every search, so the callout never sees one that is gone.
        let outcome = unsafe {
            pcre2_set_match_limit_8(context, steps);
            pcre2_set_offset_limit_8(context, last_start.min(text.len()));
            pcre2_set_callout_8(context, check_deadline, ptr::from_ref(deadline).cast_mut().cast());
            search(self.code.as_ptr(), start_of(text), text.len(), first_start, options, slots.data.as_ptr(), context)
        };
        slots.filled = usize::try_from(outcome).unwrap_or(0);
        match outcome {
            1.. => Ok(true),
            PCRE2_ERROR_NOMATCH => Ok(false),
            PCRE2_ERROR_MATCHLIMIT => Err(GaveUp::Backtracking),
            PCRE2_ERROR_CALLOUT => Err(GaveUp::Time),
            _ => Err(GaveUp::Memory),
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the code is valid, and freed only here.
        unsafe { pcre2_code_free_8(self.code.as_ptr()) }
    }
}

/// The pointer to give PCRE2 for `text`. That of an empty string points at no memory, and PCRE2 may read at the
/// pointer even when the length is zero: its machine code loads the aligned block around it.
#[inline]
fn start_of(text: &str) -> *const u8 {
    static NOTHING: u8 = 0;
    if text.is_empty() { &NOTHING } else { text.as_ptr() }
}

unsafe extern "C" fn check_deadline(_block: *mut c_void, deadline: *mut c_void) -> c_int {
    // SAFETY: `Program::run` passes a deadline that outlives the search.
    let deadline = unsafe { &*deadline.cast::<Deadline>() };
    if deadline.check_before_scan().is_err() { PCRE2_ERROR_CALLOUT } else { 0 }
}

fn error_message(code: c_int) -> String {
    let mut buffer = [0; 256];
    // SAFETY: the buffer is valid for its length.
    let length = unsafe { pcre2_get_error_message_8(code, buffer.as_mut_ptr(), buffer.len()) };
    String::from_utf8_lossy(&buffer[..usize::try_from(length).unwrap_or(0)]).into_owned()
}

thread_local! {
    static CONTEXT: Context = Context::new();
    /// Slots are lent out for as long as a match is read, so one spare nearly always suffices.
    static SPARE: Cell<Option<Slots>> = const { Cell::new(None) };
    static MORE_SPARES: RefCell<Vec<Slots>> = const { RefCell::new(Vec::new()) };
}

/// A thread's match settings and backtracking stack.
struct Context {
    settings: NonNull<pcre2_match_context_8>,
    stack: *mut pcre2_jit_stack_8,
}

impl Context {
    fn new() -> Self {
        // SAFETY: null contexts mean the default allocator, and a null stack (there is no JIT) the default stack.
        unsafe {
            let settings = NonNull::new(pcre2_match_context_create_8(ptr::null_mut())).expect("out of memory");
            let stack = pcre2_jit_stack_create_8(32 << 10, STACK_BYTES, ptr::null_mut());
            pcre2_jit_stack_assign_8(settings.as_ptr(), None, stack.cast());
            pcre2_set_heap_limit_8(settings.as_ptr(), (STACK_BYTES >> 10) as u32);
            Self { settings, stack }
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: both are freed only here, and freeing a null stack does nothing.
        unsafe {
            pcre2_match_context_free_8(self.settings.as_ptr());
            pcre2_jit_stack_free_8(self.stack);
        }
    }
}

/// Room for the offsets of a match's groups.
#[derive(Debug)]
pub(super) struct Slots {
    data: NonNull<pcre2_match_data_8>,
    offsets: *const [usize; 2],
    capacity: usize,
    filled: usize,
}

impl Slots {
    /// Borrows room for `count` groups from the thread. Return it with `give_back`.
    #[inline]
    pub fn take(count: usize) -> Self {
        let spare = SPARE.take().or_else(|| MORE_SPARES.with_borrow_mut(Vec::pop));
        spare.filter(|slots| slots.capacity >= count).unwrap_or_else(|| Self::allocate(count.max(64)))
    }

    #[cold]
    fn allocate(capacity: usize) -> Self {
        // SAFETY: a null context means the default allocator. The offsets live as long as the match data.
        unsafe {
            let data =
                NonNull::new(pcre2_match_data_create_8(capacity as u32, ptr::null_mut())).expect("out of memory");
            Self { data, offsets: pcre2_get_ovector_pointer_8(data.as_ptr()).cast(), capacity, filled: 0 }
        }
    }

    /// Keeps the room for the thread's next search.
    #[inline]
    pub fn give_back(self) {
        if let Some(other) = SPARE.replace(Some(self)) {
            MORE_SPARES.with_borrow_mut(|spares| spares.push(other));
        }
    }

    /// Where a group matched, if it took part in the last match.
    #[inline]
    pub fn get(&self, group: usize) -> Option<Range<usize>> {
        // SAFETY: the last search wrote `filled` pairs.
        let &[start, end] = unsafe { std::slice::from_raw_parts(self.offsets, self.filled) }.get(group)?;
        (start != PCRE2_UNSET).then_some(start..end)
    }
}

impl Drop for Slots {
    fn drop(&mut self) {
        // SAFETY: the match data is valid, and freed only here.
        unsafe { pcre2_match_data_free_8(self.data.as_ptr()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_library_is_the_one_that_pcre2_sys_ships() {
        let mut version = [0u8; 64];
        // SAFETY: the version takes at most 24 bytes.
        unsafe { pcre2_config_8(PCRE2_CONFIG_VERSION, version.as_mut_ptr().cast()) };
        let version = String::from_utf8_lossy(&version);
        assert!(version.starts_with("10.46 "), "{version}");
    }

    #[test]
    fn an_empty_text_or_pattern_is_given_as_real_memory() {
        let empty = String::new();
        assert_ne!(start_of(&empty), empty.as_ptr());
        for (pattern, matches) in [(empty.as_str(), true), ("a*", true), ("[ab]c", false)] {
            let attempt =
                Attempt { text: &empty, first_start: 0, last_start: 0, steps: 100, deadline: &Deadline::default() };
            assert_eq!(
                Program::compile(pattern, true).unwrap().accelerated().run(&attempt, &mut Slots::take(1)),
                Ok(matches)
            );
        }
    }
}
