//! Reading and writing fields and items.

use std::cell::Cell;

use super::{Frame, Vm, cast, operators};
use crate::document::{List, Map, Value};
use crate::error::{Exception, Failure};
use crate::failure;
use crate::painless::check::Check;
use crate::painless::library::{Overloads, unsupported};
use crate::painless::syntax::ast::Arithmetic;
use crate::painless::tree::{Assign, Place, Step};
use crate::painless::types::Kind;
use crate::painless::{Object, Outcome};

/// Where a path through maps ends: at a value, or at nothing, which reads as null.
pub type Spot<'a> = Option<&'a Cell<Value<'a>>>;

/// The value that `steps` lead to from `start`.
#[inline(always)]
pub(super) fn follow<'a>(start: Value<'a>, steps: &'a [Step], vm: &Vm<'a>) -> Outcome<'a> {
    match start.as_map().and_then(|map| follow_maps(map, steps)) {
        Some(spot) => Ok(spot.map_or(Value::Null, Cell::get)),
        None => follow_anything(start, steps, vm),
    }
}

/// Where `steps` lead, if they can neither fail nor call anything on the way.
#[inline(always)]
pub fn follow_maps<'a>(map: &'a Map<'a>, steps: &[Step]) -> Option<Spot<'a>> {
    match map.descend(steps, |step| &step.key)? {
        (spot, []) => Some(spot),
        (spot, rest) => (spot.is_none() && rest.iter().all(|step| step.null_safe)).then_some(None),
    }
}

/// Whether the value that `steps` lead to from `ctx` passes `check`.
#[inline(always)]
pub fn field_passes<'a>(steps: &'a [Step], check: &Check, vm: &Vm<'a>) -> Outcome<'a, bool> {
    match follow_maps(vm.root, steps) {
        Some(spot) => Ok(check.accepts_spot(spot)),
        None => Ok(check.accepts(follow_anything(vm.root.into(), steps, vm)?)),
    }
}

#[inline(never)]
fn follow_anything<'a>(mut value: Value<'a>, steps: &'a [Step], vm: &Vm<'a>) -> Outcome<'a> {
    for step in steps {
        value = match value {
            Value::Map(map) => map.get(&step.key).unwrap_or_default(),
            Value::Null if step.null_safe => continue,
            _ => vm.at(step.at, step.read_from_other(value, vm))?,
        };
    }
    Ok(value)
}

impl Step {
    #[inline(never)]
    fn read_from_other<'a>(&'a self, target: Value<'a>, vm: &Vm<'a>) -> Outcome<'a> {
        match (self.accessors.find(Kind::of(target)), target) {
            (Some(getter), _) => getter.call(vm, &[target]),
            (_, Value::Object(Object::Array(array))) if self.key.as_str() == "length" && !self.bracketed => {
                Ok(Value::Int(array.items.len() as i32))
            }
            _ => read_item(target, self.as_index(target, "getter")?, vm),
        }
    }

    fn write<'a>(&'a self, target: Value<'a>, setters: &Overloads, value: Value<'a>, vm: &Vm<'a>) -> Outcome<'a, ()> {
        if let Value::Map(map) = target {
            vm.allow_change(map)?.insert(&self.key, value);
            return Ok(());
        }
        match setters.find(Kind::of(target)) {
            Some(setter) => setter.call(vm, &[target, value]).map(drop),
            None => write_item(target, self.as_index(target, "setter")?, value, vm),
        }
    }

    /// The index that this step stands for: `['a']` is one, and so is the `0` of `list.0`.
    fn as_index<'a>(&'a self, target: Value<'a>, accessor: &'static str) -> Outcome<'a> {
        let (name, class) = (self.key.as_str(), target.class_name());
        match target {
            _ if self.bracketed => Ok(Value::Str(name)),
            Value::Null => Err(null_receiver(name)),
            Value::List(_) => name
                .parse()
                .map(Value::Int)
                .map_err(|_| failure!(ILLEGAL_ARGUMENT, "Illegal list shortcut value [{name}].")),
            _ => Err(unsupported::accessor(target, name, usize::from(accessor == "setter"))
                .unwrap_or_else(|| failure!(ILLEGAL_ARGUMENT, "dynamic {accessor} [{class}, {name}] not found"))),
        }
    }
}

/// The failure for a field or method of null.
#[cold]
pub fn null_receiver(name: &str) -> Failure<'_> {
    failure!(NULL_POINTER, "cannot access method/field [{name}] from a null def reference")
}

/// `target[index]`.
#[inline]
pub(super) fn read_item<'a>(target: Value<'a>, index: Value<'a>, vm: &Vm<'a>) -> Outcome<'a> {
    if let Value::Map(map) = target {
        return Ok(map.get_any(vm.weigh(index)).unwrap_or_default());
    }
    let (items, position) = locate(target, index)?;
    Ok(items.cells()[position].get())
}

fn write_item<'a>(target: Value<'a>, index: Value<'a>, mut value: Value<'a>, vm: &Vm<'a>) -> Outcome<'a, ()> {
    if let Value::Map(map) = target {
        vm.allow_change(map)?.insert_any(vm.weigh(index), value);
        return Ok(());
    }
    let (items, position) = locate(target, index)?;
    if let Value::Object(Object::Array(array)) = target {
        value = cast::to_type(value, array.element, false)?;
    }
    vm.allow_change(items)?.cells()[position].set(value);
    Ok(())
}

/// The items of a list or array, and the position of `index` in them. A negative one counts from the end.
#[inline]
fn locate<'a>(target: Value<'a>, index: Value<'a>) -> Outcome<'a, (&'a List<'a>, usize)> {
    let (items, exception) = match target {
        Value::List(list) => (list, Exception::INDEX_OUT_OF_BOUNDS),
        Value::Object(object) if let Some(items) = object.as_list() => (items, Exception::ARRAY_INDEX_OUT_OF_BOUNDS),
        Value::Null => return Err(null_receiver("normalizeIndex")),
        _ => {
            let class = target.class_name();
            return Err(failure!(
                ILLEGAL_ARGUMENT,
                "Attempting to address a non-array-like type [{class}] as an array."
            ));
        }
    };
    let index = cast::int_of(cast::to_primitive(index, Kind::Int, false)?);
    let index = if index < 0 { index + items.len() as i32 } else { index };
    Ok((items, index_in(index, items.len(), exception)?))
}

/// `index` as a position among `len` items.
#[inline]
pub fn index_in<'a>(index: i32, len: usize, exception: Exception) -> Outcome<'a, usize> {
    usize::try_from(index)
        .ok()
        .filter(|index| *index < len)
        .ok_or_else(|| Failure::new(exception, move |out| write!(out, "Index {index} out of bounds for length {len}")))
}

impl Assign {
    pub(super) fn perform<'a>(&'a self, vm: &Vm<'a>, frame: &mut Frame<'a>) -> Outcome<'a> {
        vm.at(self.at, self.store(vm, frame))
    }

    #[inline]
    fn store<'a>(&'a self, vm: &Vm<'a>, frame: &mut Frame<'a>) -> Outcome<'a> {
        let (old, new);
        match &self.place {
            Place::Local(slot) => {
                let current = frame[*slot];
                (old, new) = self.old_and_new(|| Ok(super::accumulator::settled(current, vm)), vm, frame)?;
                frame[*slot] = new;
            }
            Place::Field(target, step, setters) => {
                let target = target.evaluate(vm, frame)?;
                (old, new) = self.old_and_new(|| follow(target, std::slice::from_ref(step), vm), vm, frame)?;
                step.write(target, setters, new, vm)?;
            }
            Place::Index(sides) => {
                let (target, index) = sides.evaluate(vm, frame)?;
                (old, new) = self.old_and_new(|| read_item(target, index, vm), vm, frame)?;
                write_item(target, index, new, vm)?;
            }
        }
        Ok(if self.yields_old { old } else { new })
    }

    #[inline(always)]
    fn old_and_new<'a>(
        &'a self,
        read: impl FnOnce() -> Outcome<'a>,
        vm: &Vm<'a>,
        frame: &mut Frame<'a>,
    ) -> Outcome<'a, (Value<'a>, Value<'a>)> {
        let Some(operator) = self.operator else { return Ok((Value::Null, self.value.evaluate(vm, frame)?)) };
        let old = read()?;
        Ok((old, self.combine(operator, old, self.value.evaluate(vm, frame)?, vm)?))
    }

    /// The result of `old += operand` or the like, which keeps the type of `old`, even in a `def`.
    #[inline]
    fn combine<'a>(&self, operator: Arithmetic, old: Value<'a>, operand: Value<'a>, vm: &Vm<'a>) -> Outcome<'a> {
        if self.is_text && operator == Arithmetic::Add {
            return operators::concat(&[old, operand], vm.arena);
        }
        let new = operators::arithmetic(operator, old, operand, vm.arena)?;
        if Kind::of(old).is_numeric() { cast::to_primitive(new, Kind::of(old), true) } else { Ok(new) }
    }
}
