//! Collects instructions, and turns the labels that they jump to into addresses.

use crate::painless::bytecode::{Address, Code, Handler, Op};
use crate::painless::syntax::Offset;

/// A place in the code that may not be known yet. It stands in a jump's `target` until the code is finished.
pub(super) type Label = Address;

/// [`Code`] in the making.
#[derive(Default)]
pub(super) struct Assembler {
    ops: Vec<Op>,
    positions: Vec<Option<u16>>,
    handlers: Vec<Handler>,
    /// By label.
    addresses: Vec<Address>,
}

impl Assembler {
    /// Adds an instruction, whose failure is reported at `position`.
    pub fn push(&mut self, op: Op, position: Option<Offset>) {
        self.ops.push(op);
        self.positions.push(position.and_then(|offset| offset.try_into().ok()));
    }

    pub fn add_handler(&mut self, handler: Handler) {
        self.handlers.push(handler);
    }

    /// The address of the next instruction.
    pub fn here(&self) -> Address {
        self.ops.len() as Address
    }

    pub fn new_label(&mut self) -> Label {
        self.addresses.push(0);
        self.addresses.len() as Label - 1
    }

    /// Makes `label` stand for the next instruction.
    pub fn place(&mut self, label: Label) {
        self.addresses[label as usize] = self.here();
    }

    pub fn finish(mut self) -> Code {
        // Going backwards, the target of a forward jump is final already. If that is a jump too, it can be skipped.
        for index in (0..self.ops.len()).rev() {
            let Some(label) = self.ops[index].target_mut().copied() else { continue };
            let address = self.addresses[label as usize];
            let address = match self.ops.get(address as usize) {
                Some(&Op::Jump { target }) if address as usize > index => target,
                _ => address,
            };
            self.ops[index].target_mut().into_iter().for_each(|target| *target = address);
        }
        Code { ops: self.ops.into(), positions: self.positions.into(), handlers: self.handlers.into() }
    }
}
