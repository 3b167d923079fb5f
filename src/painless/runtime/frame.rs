//! The registers of one running routine.

use std::cell::Cell;

use smallvec::SmallVec;

use super::Vm;
use crate::document::Value;
use crate::painless::bytecode::Register;

/// Registers. They are cells, so that an instruction may write to a register that it also reads.
///
/// Hot code passes registers or cells rather than values. A value is stored as a tag and a narrow payload but copied in
/// wide pieces, and a processor stalls when it loads in one piece what was just stored in several.
#[derive(Clone, Copy)]
pub struct Frame<'f, 'a>(&'f [Cell<Value<'a>>]);

impl<'f, 'a> Frame<'f, 'a> {
    /// Lends `run` at least `len` registers, on the native stack unless there are very many.
    #[inline(always)]
    pub fn with<T>(len: usize, vm: &Vm<'a>, run: impl FnOnce(Frame<'_, 'a>) -> T) -> T {
        const SMALL: usize = 8;
        if len <= SMALL { run(Frame::over(&mut [Value::Null; SMALL])) } else { Self::with_many(len, vm, run) }
    }

    /// This is not inlined, so that recursion through small frames takes little stack.
    #[inline(never)]
    fn with_many<T>(len: usize, vm: &Vm<'a>, run: impl FnOnce(Frame<'_, 'a>) -> T) -> T {
        let mut values = SmallVec::<[Value<'a>; 20]>::from_elem(Value::Null, len);
        // A frame on the heap counts as stack, or recursion through a function with many variables could take gigabytes.
        let on_heap = if values.spilled() { size_of_val(&*values) } else { 0 };
        let before = vm.heap_frame_bytes.replace(vm.heap_frame_bytes.get() + on_heap);
        let result = run(Frame::over(&mut values));
        vm.heap_frame_bytes.set(before);
        result
    }

    /// The frame whose registers are `values`.
    #[inline(always)]
    pub fn over(values: &'f mut [Value<'a>]) -> Self {
        Self(Cell::from_mut(values).as_slice_of_cells())
    }

    /// The cell of `register`.
    #[inline(always)]
    pub fn cell(self, register: Register) -> &'f Cell<Value<'a>> {
        &self.0[usize::from(register)]
    }

    /// The value in `register`.
    #[inline(always)]
    pub fn get(self, register: Register) -> Value<'a> {
        self.cell(register).get()
    }

    /// Puts `value` in `register`.
    #[inline(always)]
    pub fn set(self, register: Register, value: Value<'a>) {
        self.cell(register).set(value);
    }
}
