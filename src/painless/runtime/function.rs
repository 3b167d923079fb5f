//! Calls to the script's own routines, and functions as values.

use std::cmp::Ordering;

use super::execute::{Flow, execute};
use super::{Frame, Vm, cast, null_receiver, with_frame};
use crate::document::Value;
use crate::failure;
use crate::painless::library::{Role, unsupported};
use crate::painless::object::Instance;
use crate::painless::tree::{Reference, Routine};
use crate::painless::types::Kind;
use crate::painless::{Object, Outcome};

impl Routine {
    /// Runs the body once `fill` has put the arguments in its frame.
    #[inline(always)]
    pub(super) fn run<'a>(&'a self, vm: &Vm<'a>, fill: impl FnOnce(&mut Frame<'a>) -> Outcome<'a, ()>) -> Outcome<'a> {
        vm.enter()?;
        with_frame(self.slots, |frame| {
            fill(frame)?;
            Ok(match execute(&self.body, vm, frame)? {
                Flow::Return => frame[0],
                Flow::ReturnTrue => Value::Bool(true),
                Flow::ReturnFalse => Value::Bool(false),
                _ => Value::Null,
            })
        })
    }

    /// Calls it with arguments that are still to be checked, and with what a lambda has captured.
    #[inline(always)]
    pub fn call<'a>(&'a self, vm: &Vm<'a>, arguments: &[Value<'a>], captured: &[Value<'a>]) -> Outcome<'a> {
        let (arity, given) = (self.arity, arguments.len());
        if given != arity {
            return Err(failure!(
                ILLEGAL_ARGUMENT,
                "Incorrect number of parameters: the lambda takes [{arity}], not [{given}]"
            ));
        }
        self.run(vm, |frame| {
            frame.iter_mut().zip(arguments).for_each(|(slot, argument)| *slot = *argument);
            self.captures.iter().zip(captured).for_each(|(slot, value)| frame[*slot] = *value);
            for (slot, declared) in &self.typed {
                frame[*slot] = cast::to_type(frame[*slot], *declared, false)?;
            }
            Ok(())
        })
    }
}

/// What a predicate returned, as a `boolean`.
#[inline(always)]
pub(super) fn as_verdict(result: Value<'_>) -> Outcome<'_, bool> {
    match result {
        Value::Bool(verdict) => Ok(verdict),
        other => Err(cast::not_boolean(other)),
    }
}

/// A function of the library's own making. It is given what it captured, then its arguments.
pub type Native = for<'a> fn(&Vm<'a>, &[Value<'a>], &[Value<'a>]) -> Outcome<'a>;

/// A lambda, a method reference or a comparator: an instance of any functional interface.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub(super) body: Body<'a>,
    pub(super) captured: &'a [Value<'a>],
}

#[derive(Clone, Copy)]
pub(super) enum Body<'a> {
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

    /// The function as a value.
    #[inline]
    pub fn into_value(self, vm: &Vm<'a>) -> Value<'a> {
        Object::Function(self).into_value(vm.arena)
    }

    /// Calls it.
    pub fn call(&self, vm: &Vm<'a>, arguments: &[Value<'a>]) -> Outcome<'a> {
        match self.body {
            Body::Routine(routine) => routine.call(vm, arguments, self.captured),
            Body::Reference(reference) => reference.call(vm, self.captured, arguments),
            Body::Native(arity, native) if arity == arguments.len() => {
                vm.enter().and_then(|()| native(vm, self.captured, arguments))
            }
            Body::Native(arity, _) => Err(failure!(CLASS_CAST, "the function takes [{arity}] arguments")),
        }
    }

    /// Calls it as a predicate.
    #[inline]
    pub fn test(&self, vm: &Vm<'a>, arguments: &[Value<'a>]) -> Outcome<'a, bool> {
        as_verdict(self.call(vm, arguments)?)
    }

    /// Calls it as a comparator.
    pub fn order(&self, vm: &Vm<'a>, left: Value<'a>, right: Value<'a>) -> Outcome<'a, Ordering> {
        Ok(cast::int_of(cast::to_primitive(self.call(vm, &[left, right])?, Kind::Int, false)?).cmp(&0))
    }

    /// Whether it takes `count` arguments.
    pub fn takes(&self, count: usize) -> bool {
        matches!(self.body, Body::Routine(&Routine { arity, .. }) | Body::Native(arity, _) if arity == count)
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
        let mut routines = self.routines.iter().map(|index| &vm.program.routines[*index]);
        if let Some(routine) = routines.find(|routine| routine.arity == count) {
            return routine.call(vm, &arguments, &[]);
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
