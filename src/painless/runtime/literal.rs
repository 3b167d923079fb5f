//! The values of literals.

use super::{Frame, Vm, cast};
use crate::document::{List, Map, Value};
use crate::painless::bytecode::Register;
use crate::painless::library::array::Array;
use crate::painless::library::signature::arg;
use crate::painless::syntax::ast::Number;
use crate::painless::types::Type;
use crate::painless::{Object, Outcome};

pub(super) fn number<'a>(number: Number) -> Value<'a> {
    match number {
        Number::Int(number) => number.into(),
        Number::Long(number) => number.into(),
        Number::Float(number) => number.into(),
        Number::Double(number) => number.into(),
    }
}

#[inline(never)]
pub(super) fn list<'a>(capacity: u32, vm: &Vm<'a>) -> &'a List<'a> {
    List::with_capacity(vm.arena, capacity as usize)
}

#[inline(never)]
pub(super) fn push(list: Register, item: Register, frame: Frame) {
    frame.get(list).as_list().expect("a literal starts with a new list").push(frame.get(item));
}

#[inline(never)]
pub(super) fn map<'a>(vm: &Vm<'a>) -> &'a Map<'a> {
    Map::new(vm.arena)
}

#[inline(never)]
pub(super) fn insert<'a>(map: Register, key: Register, value: Register, vm: &Vm<'a>, frame: Frame<'_, 'a>) {
    let map = frame.get(map).as_map().expect("a literal starts with a new map");
    map.insert_any(vm.weigh(frame.get(key)), frame.get(value));
}

/// An array with the list `operands` as its lengths if it is `sized`, and otherwise as its items.
#[inline(never)]
pub(super) fn array<'a>(element: &Type, sized: bool, operands: Value<'a>, vm: &Vm<'a>) -> Outcome<'a> {
    let operands = arg::<&List>(operands, vm)?;
    let array = if sized {
        Array::sized(*element, &Vec::from_iter(operands.iter().map(cast::int_of)), vm.arena)?
    } else {
        Array { element: *element, items: operands }
    };
    Ok(Object::Array(array).into_value(vm.arena))
}
