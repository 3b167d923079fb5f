//! Loops over collections, and exceptions.

use super::{Frame, Vm, cast, null_receiver};
use crate::document::Value;
use crate::error::Failure;
use crate::failure;
use crate::painless::bytecode::{Address, Code, Exit, ForEach, Handler};
use crate::painless::library::collection::Collection;
use crate::painless::library::exception::Thrown;
use crate::painless::library::signature::mismatch;
use crate::painless::shortcut::Shortcut;
use crate::painless::{Object, Outcome};

impl ForEach {
    /// Runs the loop. The result is how its body returned from the routine, if it did.
    #[inline(never)]
    pub(super) fn run<'a>(&'a self, vm: &Vm<'a>, frame: Frame<'_, 'a>) -> Outcome<'a, Option<Exit>> {
        let items = frame.get(self.items);
        let items = Collection::iterable(items, vm)?.ok_or_else(|| not_iterable(items))?;
        let exit = items.find_map(
            vm,
            self.any_order,
            #[inline(always)]
            |item| {
                if self.skipped.accepts(item) && Shortcut::SkippedItem.take() {
                    return Ok(None);
                }
                let item = self.declared.map_or(Ok(item), |declared| cast::to_type(item, declared, true))?;
                frame.set(self.variable, item);
                Ok(Some(self.body.run(vm, frame)?).filter(|exit| *exit != Exit::End))
            },
        );
        Ok(exit?.filter(|exit| *exit != Exit::Break))
    }
}

#[cold]
fn not_iterable(items: Value<'_>) -> Failure<'_> {
    match items {
        Value::Null => null_receiver("iterator"),
        _ => failure!(ILLEGAL_ARGUMENT, "Cannot iterate over [{}]", items.class_name()),
    }
}

#[cold]
pub(super) fn too_many_turns<'a>() -> Failure<'a> {
    failure!(PAINLESS_ERROR, "The maximum number of statements that can be executed in a loop has been reached.")
}

/// The failure for `throw value`.
#[cold]
pub(super) fn thrown(value: Value<'_>) -> Failure<'_> {
    match value {
        Value::Object(Object::Thrown(thrown)) => thrown.to_failure(),
        _ => mismatch(value, "java.lang.Exception"),
    }
}

impl Code {
    /// The address of the first `catch` for a failure of the instruction at `address`. None applies to a fatal failure.
    #[cold]
    pub(super) fn find_handler<'a>(
        &self,
        failure: Failure<'a>,
        address: usize,
        vm: &Vm<'a>,
        frame: Frame<'_, 'a>,
    ) -> Outcome<'a, Address> {
        let applies = |handler: &&Handler| {
            handler.covers.contains(&(address as Address)) && failure.exception().is_a(handler.class)
        };
        let Some(handler) = self.handlers.iter().find(applies).filter(|_| !failure.is_fatal()) else {
            vm.note_failure(self.positions[address].map(Into::into));
            return Err(failure);
        };
        vm.failed_at.set(None);
        if let Some(variable) = handler.variable {
            frame.set(variable, Object::Thrown(Thrown::caught(&failure, vm.arena)).into_value(vm.arena));
        }
        Ok(handler.target)
    }
}
