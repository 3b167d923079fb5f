//! Calls of the library's methods.

use super::{Frame, Vm, null_receiver};
use crate::document::Value;
use crate::error::Failure;
use crate::failure;
use crate::painless::Outcome;
use crate::painless::bytecode::{Method, MethodCall, Register};
use crate::painless::library::{Member, unsupported};
use crate::painless::types::Kind;

impl MethodCall {
    #[inline(never)]
    pub(super) fn perform<'a>(&'a self, vm: &Vm<'a>, frame: Frame<'_, 'a>) -> Outcome<'a, ()> {
        let registers = &*self.registers;
        self.method.find(registers[1], frame)?.call_in(frame, registers, vm)
    }
}

impl Method {
    /// What it means for the value in `receiver`.
    #[inline(always)]
    pub(super) fn find<'a>(&'a self, receiver: Register, frame: Frame<'_, 'a>) -> Outcome<'a, &'static Member> {
        self.overloads.find(Kind::of(frame.get(receiver))).ok_or_else(|| self.not_found(frame.get(receiver)))
    }

    #[cold]
    fn not_found<'a>(&'a self, receiver: Value<'a>) -> Failure<'a> {
        let (class, name, arity) = (receiver.class_name(), &self.name, self.arity);
        match receiver {
            Value::Null => null_receiver(name),
            _ => unsupported::method(receiver, name, arity)
                .unwrap_or_else(|| failure!(ILLEGAL_ARGUMENT, "dynamic method [{class}, {name}/{arity}] not found")),
        }
    }
}
