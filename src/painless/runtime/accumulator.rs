//! `text += piece` in a loop. An arena frees nothing, so copying the text on each turn would take quadratic memory.

use std::cell::Cell;

use super::{Frame, Vm, memoized, operators};
use crate::document::Value;
use crate::painless::bytecode::Register;
use crate::painless::library::signature::Returned;
use crate::painless::library::string_builder::Buffer;
use crate::painless::object::{Instance, java};
use crate::painless::{Object, Outcome};

/// Text up to this long is cheaper to copy.
const COPIED_BYTES: usize = 128;

/// A string that is growing. It never leaves its variable: reading that gives the text so far.
pub struct Accumulator<'a> {
    buffer: Buffer<'a>,
    text: Cell<Option<&'a str>>,
}

impl Instance<'_> for Accumulator<'_> {
    fn class_name(&self) -> &'static str {
        "java.lang.String"
    }
}

/// What a variable that holds `value` reads as.
#[inline(never)]
pub(super) fn read<'a>(value: Value<'a>, vm: &Vm<'a>) -> Value<'a> {
    match value {
        Value::Object(Object::Accumulator(growing)) => memoized(&growing.text, || growing.buffer.text(vm.arena)).into(),
        _ => value,
    }
}

/// Adds `pieces` to the end of the string or accumulator in `variable`.
#[inline(never)]
pub(super) fn append<'a>(
    variable: Register,
    pieces: &[Register],
    vm: &Vm<'a>,
    frame: Frame<'_, 'a>,
) -> Outcome<'a, ()> {
    let (current, pieces) = (frame.get(variable), frame.values(pieces));
    let terms = [current].into_iter().chain(pieces.clone());
    // Only a buffer can hold half of a surrogate pair until the other half comes.
    let is_surrogate = |term| matches!(term, Value::Char(0xD800..=0xDFFF));
    match current {
        Value::Object(Object::Accumulator(growing)) => growing.extend(pieces)?,
        Value::Str(text) if text.len() <= COPIED_BYTES && !pieces.clone().any(is_surrogate) => {
            frame.set(variable, Value::Str(operators::concat(terms, vm.arena)?));
        }
        _ => {
            let growing = Accumulator { buffer: Buffer::new(vm.arena), text: Cell::new(None) };
            growing.extend(terms)?;
            frame.set(variable, java::Accumulator::value(growing, vm.arena));
        }
    }
    Ok(())
}

impl<'a> Accumulator<'a> {
    fn extend(&self, mut terms: impl Iterator<Item = Value<'a>>) -> Outcome<'a, ()> {
        self.text.set(None);
        terms.try_for_each(|term| self.buffer.append(term))
    }
}
