//! Calls to the script's own routines, and functions as values.

use std::cell::Cell;
use std::cmp::Ordering;

use super::{Frame, Vm, cast, null_receiver};
use crate::document::Value;
use crate::failure;
use crate::painless::bytecode::{self, Exit, RESULT, Register};
use crate::painless::library::collection::Collection;
use crate::painless::library::{Role, unsupported};
use crate::painless::object::Instance;
use crate::painless::program::{Reference, Routine, RoutineIndex};
use crate::painless::types::Kind;
use crate::painless::{Object, Outcome};

impl bytecode::Body {
    /// Runs it in a new frame, once `fill` has put the arguments there, and puts what it returns in `result`.
    #[inline(always)]
    pub fn run<'a>(
        &'a self,
        vm: &Vm<'a>,
        result: &Cell<Value<'a>>,
        fill: impl FnOnce(Frame<'_, 'a>) -> Outcome<'a, ()>,
    ) -> Outcome<'a, ()> {
        vm.enter()?;
        Frame::with(self.registers, vm, |frame| {
            fill(frame)?;
            match self.code.run(vm, frame)? {
                Exit::Return => result.set(frame.get(RESULT)),
                Exit::ReturnTrue => result.set(Value::Bool(true)),
                Exit::ReturnFalse => result.set(Value::Bool(false)),
                Exit::End | Exit::Break => result.set(Value::Null),
            }
            Ok(())
        })
    }
}

impl Routine {
    /// Calls it with `arguments` from the `caller`'s frame, which are of the right types, and puts the result in `to`.
    #[inline(never)]
    pub(super) fn call_from<'a>(
        &'a self,
        caller: Frame<'_, 'a>,
        arguments: &[Register],
        to: Register,
        vm: &Vm<'a>,
    ) -> Outcome<'a, ()> {
        match arguments {
            [only] if self.walks.exist() => self.apply(vm, caller.cell(*only), caller.cell(to)),
            _ => self.body.run(vm, caller.cell(to), |frame| {
                (0..).zip(arguments).for_each(|(parameter, argument)| frame.set(parameter, caller.get(*argument)));
                Ok(())
            }),
        }
    }

    /// Calls it with arguments that are still to be checked, and with what a lambda has captured.
    #[inline(always)]
    pub(super) fn call<'a>(
        &'a self,
        vm: &Vm<'a>,
        arguments: &[Value<'a>],
        captured: &[Value<'a>],
        result: &Cell<Value<'a>>,
    ) -> Outcome<'a, ()> {
        let (arity, given) = (self.arity, arguments.len());
        if given != arity {
            return Err(failure!(
                ILLEGAL_ARGUMENT,
                "Incorrect number of parameters: the lambda takes [{arity}], not [{given}]"
            ));
        }
        self.body.run(vm, result, |frame| {
            (0..).zip(arguments).for_each(|(parameter, value)| frame.set(parameter, *value));
            self.captures.iter().zip(captured).for_each(|(variable, value)| frame.set(*variable, *value));
            for &(parameter, declared) in &self.typed {
                frame.set(parameter, cast::to_type(frame.get(parameter), declared, false)?);
            }
            Ok(())
        })
    }
}

/// A function of the library's own making. It is given what it captured, then its arguments.
pub type Native = for<'a> fn(&Vm<'a>, &[Value<'a>], &[Value<'a>]) -> Outcome<'a>;

/// A lambda, a method reference or a comparator: an instance of any functional interface.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    body: Body<'a>,
    captured: &'a [Value<'a>],
}

#[derive(Clone, Copy)]
enum Body<'a> {
    Routine(&'a Routine),
    Reference(&'a Reference),
    /// With the number of arguments that it takes.
    Native(usize, Native),
}

impl Instance<'_> for Function<'_> {
    fn class_name(&self) -> &'static str {
        "java.util.function.Function"
    }
}

impl<'a> Function<'a> {
    /// A function of `arity` arguments that runs `native`.
    pub fn native(vm: &Vm<'a>, arity: usize, captured: &[Value<'a>], native: Native) -> Self {
        Self { body: Body::Native(arity, native), captured: vm.arena.slice(captured.len(), |index| captured[index]) }
    }

    /// The lambda with this `routine`, which takes the values in `captures` with it.
    #[inline(never)]
    pub(super) fn lambda(routine: RoutineIndex, captures: &[Register], vm: &Vm<'a>, frame: Frame<'_, 'a>) -> Value<'a> {
        Self::capturing(Body::Routine(vm.routine(routine)), captures, vm, frame)
    }

    /// A method reference, which takes the value in `receiver` with it.
    #[inline(never)]
    pub(super) fn reference(
        reference: &'a Reference,
        receiver: Option<Register>,
        vm: &Vm<'a>,
        frame: Frame<'_, 'a>,
    ) -> Value<'a> {
        Self::capturing(Body::Reference(reference), receiver.as_slice(), vm, frame)
    }

    #[inline]
    fn capturing(body: Body<'a>, captures: &[Register], vm: &Vm<'a>, frame: Frame<'_, 'a>) -> Value<'a> {
        Self { body, captured: vm.arena.slice(captures.len(), |index| frame.get(captures[index])) }.into_value(vm)
    }

    /// The function as a value.
    #[inline]
    pub fn into_value(self, vm: &Vm<'a>) -> Value<'a> {
        Object::Function(self).into_value(vm.arena)
    }

    /// Calls it.
    #[inline]
    pub fn call(&self, vm: &Vm<'a>, arguments: &[Value<'a>]) -> Outcome<'a> {
        let result = Cell::default();
        self.call_into(vm, arguments, &result).map(|()| result.get())
    }

    /// Calls it as a predicate.
    #[inline]
    pub fn test(&self, vm: &Vm<'a>, arguments: &[Value<'a>]) -> Outcome<'a, bool> {
        let result = Cell::default();
        self.call_into(vm, arguments, &result).and_then(|()| cast::to_bool(&result))
    }

    fn call_into(&self, vm: &Vm<'a>, arguments: &[Value<'a>], result: &Cell<Value<'a>>) -> Outcome<'a, ()> {
        let value = match self.body {
            Body::Routine(routine) => return routine.call(vm, arguments, self.captured, result),
            Body::Reference(reference) => reference.call(vm, self.captured, arguments),
            Body::Native(arity, native) if arity == arguments.len() => {
                vm.enter().and_then(|()| native(vm, self.captured, arguments))
            }
            Body::Native(arity, _) => Err(failure!(CLASS_CAST, "the function takes [{arity}] arguments")),
        };
        value.map(|value| result.set(value))
    }

    /// Calls it as a comparator.
    pub fn order(&self, vm: &Vm<'a>, left: Value<'a>, right: Value<'a>) -> Outcome<'a, Ordering> {
        Ok(cast::int_of(cast::to_primitive(self.call(vm, &[left, right])?, Kind::Int, false)?).cmp(&0))
    }

    /// Whether it takes `count` arguments.
    pub fn takes(&self, count: usize) -> bool {
        matches!(self.body, Body::Routine(&Routine { arity, .. }) | Body::Native(arity, _) if arity == count)
    }

    /// `items.removeIf(self)`, which tells whether there was anything to remove.
    pub fn remove_from(&self, items: Collection<'a>, vm: &Vm<'a>) -> Outcome<'a, bool> {
        let len = items.len();
        match (self.body, self.captured) {
            (Body::Routine(routine), []) => routine.remove_from(items, vm).map(|()| items.len() != len),
            _ => items.remove_if(self.is_self_contained(), |item| self.test(vm, &[item])),
        }
    }

    /// Whether it can change nothing but its arguments, so that the order of calls on different ones cannot show.
    #[inline]
    pub fn is_self_contained(&self) -> bool {
        matches!(self.body, Body::Routine(routine) if !routine.uses_document)
            && self.captured.iter().all(|value| Kind::of(*value) <= Kind::Str)
    }
}

impl Reference {
    #[inline(never)]
    fn call<'a>(&'a self, vm: &Vm<'a>, receiver: &[Value<'a>], arguments: &[Value<'a>]) -> Outcome<'a> {
        vm.enter()?;
        let arguments: smallvec::SmallVec<[Value<'a>; 4]> = receiver.iter().chain(arguments).copied().collect();
        let (name, count, first) = (&self.name, arguments.len(), arguments.first().copied().unwrap_or_default());
        let mut routines = self.routines.iter().map(|index| vm.routine(*index));
        if let Some(routine) = routines.find(|routine| routine.arity == count) {
            return Function { body: Body::Routine(routine), captured: &[] }.call(vm, &arguments);
        }
        let found = self.members.iter().find(|member| match member.role {
            Role::Method => member.arity + 1 == count && member.class.kinds.has(Kind::of(first)),
            _ => member.arity == count,
        });
        match found {
            Some(member) => member.call(vm, &arguments),
            None if count > 0 && first.is_null() => Err(null_receiver(name)),
            None => {
                let class = first.class_name();
                let method = name.rsplit("::").next().unwrap_or_default();
                Err(unsupported::method(first, method, count.saturating_sub(1)).unwrap_or_else(|| {
                    failure!(CLASS_CAST, "function reference [{name}/{count}] cannot be applied to [{class}]")
                }))
            }
        }
    }
}
