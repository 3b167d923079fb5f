//! Calls into the library.

use super::Emitter;
use crate::painless::bytecode::{self, CallRegisters, Op, Register, StaticCall};
use crate::painless::compile::tree::{Expr, MethodCall};
use crate::painless::library::Member;

impl Emitter {
    pub(super) fn static_call(&mut self, member: &'static Member, arguments: Box<[Expr]>, to: Register) {
        let registers = self.call_registers(&[to], arguments);
        self.push(Op::CallStatic { call: Box::new(StaticCall { member, registers }) });
    }

    pub(super) fn method_call(&mut self, call: MethodCall, to: Register) {
        let MethodCall { at, method, receiver, arguments, null_safe } = call;
        let (receiver, is_null, end) = (self.operand(receiver), self.code.new_label(), self.code.new_label());
        if null_safe {
            self.push(Op::JumpIfNull { wanted: true, value: receiver, target: is_null });
        }
        if !arguments.iter().all(Expr::is_inert) {
            self.push_at(at, Op::RequireMethod { receiver, method: method.clone().into() });
        }
        let registers = self.call_registers(&[to, receiver], arguments);
        self.push_at(at, instruction_for(Box::new(bytecode::MethodCall { method, registers })));
        if null_safe {
            self.jump(end);
            self.code.place(is_null);
            self.push(Op::Null { to });
            self.code.place(end);
        }
    }

    fn call_registers(&mut self, first: &[Register], arguments: Box<[Expr]>) -> CallRegisters {
        first.iter().copied().chain(self.operands(arguments)).collect()
    }
}

/// A loop over the characters of a string calls two methods on each turn, and these have instructions of their own.
fn instruction_for(call: Box<bytecode::MethodCall>) -> Op {
    match (&*call.method.name, &*call.registers) {
        ("length", &[to, text]) => Op::Length { to, text, call },
        ("charAt", &[to, text, index]) => Op::CharAt { to, text, index, call },
        _ => Op::CallMethod { call },
    }
}
