//! From the tree to bytecode.
//!
//! An expression is told which register its value goes to, so `n = a + b` is one instruction. That register is written
//! only by the last instruction to run. The expression can therefore read the variable that it is assigned to, and a
//! failure leaves that variable as it was.

mod assembler;
mod assignment;
mod branch;
mod call;
mod expression;
mod statement;
#[cfg(test)]
mod tests;

use self::assembler::{Assembler, Label};
use super::tree;
use crate::painless::bytecode::{Body, Op, RESULT, Register};
use crate::painless::syntax::Offset;

/// The bytecode for `body`.
pub(super) fn emit(body: tree::Body) -> Body {
    let first_temporary = body.variables.max(RESULT + 1);
    let mut emitter = Emitter {
        code: Assembler::default(),
        position: None,
        innermost_loop: None,
        assigned_midway: body.assigned_midway,
        being_declared: None,
        first_temporary,
        next_temporary: first_temporary,
        registers: first_temporary,
    };
    emitter.block(body.statements);
    Body { code: emitter.code.finish(), registers: emitter.registers.into() }
}

struct Emitter {
    code: Assembler,
    /// Where the failure of an instruction with no position of its own is reported.
    position: Option<Offset>,
    innermost_loop: Option<LoopLabels>,
    assigned_midway: Vec<Register>,
    /// The variable whose first value is being computed.
    being_declared: Option<Register>,
    /// The registers after the variables hold intermediate results, and are handed out like a stack.
    first_temporary: Register,
    next_temporary: Register,
    /// The most registers that were in use at once.
    registers: Register,
}

/// Where `continue` and `break` go.
#[derive(Clone, Copy)]
struct LoopLabels {
    next_turn: Label,
    end: Label,
}

impl Emitter {
    fn push(&mut self, op: Op) {
        self.code.push(op, self.position);
    }

    fn push_at(&mut self, at: Offset, op: Op) {
        self.code.push(op, Some(at));
    }

    /// Emits code whose failures are reported `at` this place, unless they have one of their own.
    fn within<T>(&mut self, at: Offset, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.position.replace(at);
        let result = emit(self);
        self.position = outer;
        result
    }

    /// A register that is free until the end of the enclosing [`Emitter::with_temporaries`].
    fn temporary(&mut self) -> Register {
        self.next_temporary += 1;
        self.registers = self.registers.max(self.next_temporary);
        self.next_temporary - 1
    }

    fn with_temporaries(&mut self, emit: impl FnOnce(&mut Self)) {
        let first_free = self.next_temporary;
        emit(self);
        self.next_temporary = first_free;
    }

    /// A register in which a value for `to` can be built step by step: `to` itself if no other code can see that.
    fn workspace_for(&mut self, to: Register) -> Register {
        if to >= self.first_temporary || self.being_declared == Some(to) { to } else { self.temporary() }
    }

    fn copy(&mut self, from: Register, to: Register) {
        if from != to {
            self.push(Op::Move { to, from });
        }
    }
}
