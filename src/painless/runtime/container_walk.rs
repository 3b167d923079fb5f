//! Routines of one parameter, which run without a frame where the compiler has worked out what they do.

use std::cell::Cell;

use super::Vm;
use super::function::as_bool;
use crate::document::{List, Map, Value};
use crate::painless::library::collection::{Collection, Part, View};
use crate::painless::library::signature::Changeable;
use crate::painless::program::{Answer, ContainerWalk, Pass, Routine};
use crate::painless::shortcut::Shortcut;
use crate::painless::{Object, Outcome};

impl Routine {
    /// Calls it with one argument.
    #[inline(always)]
    pub(super) fn apply<'a>(&'a self, vm: &Vm<'a>, value: Value<'a>) -> Outcome<'a> {
        match (value, &self.walks.of_map, &self.walks.of_list) {
            (Value::Map(map), Some(walk), _) if Shortcut::ContainerWalk.take() => {
                walk.over_map(map, vm).map(|()| walk.result(map.is_empty()))
            }
            (Value::List(list), _, Some(walk)) if Shortcut::ContainerWalk.take() => {
                walk.over_list(list, vm).map(|()| walk.result(list.is_empty()))
            }
            _ => self.apply_to_other(vm, value),
        }
    }

    #[inline(never)]
    fn apply_to_other<'a>(&'a self, vm: &Vm<'a>, value: Value<'a>) -> Outcome<'a> {
        if self.known_results.yes.accepts(value) && Shortcut::KnownResult.take() {
            return Ok(Value::Bool(true));
        }
        self.call(vm, &[value], &[])
    }

    /// `items.removeIf(self)`, for a routine that captures nothing.
    #[inline(always)]
    pub(super) fn remove_from<'a>(&'a self, items: Collection<'a>, vm: &Vm<'a>) -> Outcome<'a, ()> {
        vm.arena.spend(items.len())?;
        match items {
            Collection::View(View { map, part: Part::Values }) if !self.uses_document => map.retain_values(
                #[inline(always)]
                |cell| self.gives_false(vm, cell),
            ),
            _ => self.remove_from_other(items, vm),
        }
    }

    #[inline(never)]
    fn remove_from_other<'a>(&'a self, items: Collection<'a>, vm: &Vm<'a>) -> Outcome<'a, ()> {
        items.remove_if(!self.uses_document, |item| Ok(!self.gives_false(vm, &Cell::new(item))?)).map(drop)
    }

    #[inline(always)]
    fn gives_false<'a>(&'a self, vm: &Vm<'a>, argument: &Cell<Value<'a>>) -> Outcome<'a, bool> {
        let is_known = self.known_results.no.accepts(argument.get()) && Shortcut::KnownResult.take();
        Ok(is_known || !as_bool(self.apply(vm, argument.get())?)?)
    }
}

impl ContainerWalk {
    #[inline(never)]
    fn over_map<'a>(&self, map: &'a Map<'a>, vm: &Vm<'a>) -> Outcome<'a, ()> {
        self.over(Collection::View(View { map, part: Part::Values }), || map.cells(), vm)
    }

    #[inline(never)]
    fn over_list<'a>(&self, list: &'a List<'a>, vm: &Vm<'a>) -> Outcome<'a, ()> {
        self.over(Collection::List(list), || list.cells().iter(), vm)
    }

    #[inline(always)]
    fn over<'a, C>(&self, items: Collection<'a>, cells: impl Fn() -> C, vm: &Vm<'a>) -> Outcome<'a, ()>
    where
        C: Iterator<Item = &'a Cell<Value<'a>>>,
    {
        vm.enter()?;
        for pass in &self.passes {
            match *pass {
                Pass::RemoveIf(unwanted) => {
                    Collection::allow(&items, vm)?;
                    vm.routine(unwanted).remove_from(items, vm)?;
                }
                Pass::Descend { maps, lists } => {
                    vm.arena.spend(items.len())?;
                    for cell in cells() {
                        let routine = match cell.get() {
                            Value::Map(_) => maps,
                            Value::List(_) | Value::Object(Object::Stack(_)) => lists,
                            _ => continue,
                        };
                        if let Some(routine) = routine {
                            vm.routine(routine).apply(vm, cell.get())?;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn result<'a>(&self, is_empty: bool) -> Value<'a> {
        match self.answer {
            None => Value::Null,
            Some(Answer::Always(result)) => Value::Bool(result),
            Some(Answer::IsEmpty) => Value::Bool(is_empty),
        }
    }
}
