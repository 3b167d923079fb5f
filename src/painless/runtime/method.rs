//! Calls of the library's methods.

use super::evaluate::fill;
use super::{Frame, Vm, null_receiver, with_frame};
use crate::document::Value;
use crate::failure;
use crate::painless::Outcome;
use crate::painless::library::collection::{Collection, View};
use crate::painless::library::{Member, unsupported};
use crate::painless::tree::{Expr, MethodCall, Routine};
use crate::painless::types::Kind;

/// What an expression that is about to be walked gives.
pub(super) enum Walked<'a> {
    Collection(Collection<'a>),
    Other(Value<'a>),
}

impl Expr {
    #[inline(always)]
    pub(super) fn walked<'a>(&'a self, vm: &Vm<'a>, frame: &mut Frame<'a>) -> Outcome<'a, Walked<'a>> {
        Ok(match self {
            Self::View(part, call) => match call.receiver.evaluate(vm, frame)? {
                Value::Map(map) => Walked::Collection(Collection::View(View { map, part: *part })),
                other => Walked::Other(call.on_other(other, vm, frame)?),
            },
            _ => match self.evaluate(vm, frame)? {
                Value::List(list) => Walked::Collection(Collection::List(list)),
                other => Walked::Other(other),
            },
        })
    }
}

impl MethodCall {
    #[inline(never)]
    pub(super) fn evaluate<'a>(&'a self, vm: &Vm<'a>, frame: &mut Frame<'a>) -> Outcome<'a> {
        self.on(self.receiver.evaluate(vm, frame)?, vm, frame)
    }

    /// `removeIf`, with `unwanted` as its lambda.
    #[inline(never)]
    pub(super) fn remove_if<'a>(&'a self, unwanted: &'a Routine, vm: &Vm<'a>, frame: &mut Frame<'a>) -> Outcome<'a> {
        let items = match self.receiver.walked(vm, frame)? {
            Walked::Collection(items) => items,
            Walked::Other(receiver) => return self.on_other(receiver, vm, frame),
        };
        let len = items.len();
        vm.at(self.at, unwanted.remove_from(items, vm)).map(|()| Value::Bool(items.len() != len))
    }

    #[inline(always)]
    fn on<'a>(&'a self, receiver: Value<'a>, vm: &Vm<'a>, frame: &mut Frame<'a>) -> Outcome<'a> {
        let Some(method) = self.overloads.find(Kind::of(receiver)) else { return self.without_method(receiver, vm) };
        match &*self.arguments {
            [] => vm.at(self.at, method.call(vm, &[receiver])),
            [only] => vm.at(self.at, method.call(vm, &[receiver, only.evaluate(vm, frame)?])),
            _ => self.with_several(method, receiver, vm, frame),
        }
    }

    #[inline(never)]
    fn on_other<'a>(&'a self, receiver: Value<'a>, vm: &Vm<'a>, frame: &mut Frame<'a>) -> Outcome<'a> {
        self.on(receiver, vm, frame)
    }

    #[inline(never)]
    fn with_several<'a>(
        &'a self,
        method: &Member,
        receiver: Value<'a>,
        vm: &Vm<'a>,
        frame: &mut Frame<'a>,
    ) -> Outcome<'a> {
        with_frame(1 + self.arguments.len(), |slots| {
            slots[0] = receiver;
            fill(&mut slots[1..], &self.arguments, vm, frame)?;
            vm.at(self.at, method.call(vm, slots))
        })
    }

    #[inline(never)]
    fn without_method<'a>(&'a self, receiver: Value<'a>, vm: &Vm<'a>) -> Outcome<'a> {
        let (class, name, arity) = (receiver.class_name(), &self.name, self.arguments.len());
        let failure = match receiver {
            Value::Null if self.null_safe => return Ok(Value::Null),
            Value::Null => null_receiver(name),
            _ => unsupported::method(receiver, name, arity)
                .unwrap_or_else(|| failure!(ILLEGAL_ARGUMENT, "dynamic method [{class}, {name}/{arity}] not found")),
        };
        vm.at(self.at, Err(failure))
    }
}
