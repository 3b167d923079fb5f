//! Expressions.

use super::Emitter;
use crate::document::Constant;
use crate::painless::bytecode::{Cast, Form, Op, Operator, Register};
use crate::painless::compile::tree::{Expr, NewArray, Operands, Test};
use crate::painless::shortcut::Shortcut;
use crate::painless::syntax::Offset;
use crate::painless::syntax::ast::Number;
use crate::painless::types::Kind;

impl Emitter {
    /// Emits `expression`, and returns a register that keeps its value while further operands are evaluated.
    pub(super) fn operand(&mut self, expression: Expr) -> Register {
        match expression {
            Expr::Local(variable) if self.is_steady(variable) => variable,
            _ => {
                let to = self.temporary();
                self.expression(expression, to);
                to
            }
        }
    }

    pub(super) fn operands(&mut self, expressions: impl IntoIterator<Item = Expr>) -> Box<[Register]> {
        expressions.into_iter().map(|expression| self.operand(expression)).collect()
    }

    /// Whether `variable` cannot change in the middle of an expression, so that it need not be copied when it is read.
    pub(super) fn is_steady(&self, variable: Register) -> bool {
        !self.assigned_midway.contains(&variable) && Shortcut::ReadInPlace.take()
    }

    /// Emits code that leaves the value of `expression` in `to`.
    pub(super) fn expression(&mut self, expression: Expr, to: Register) {
        self.with_temporaries(|this| match expression {
            Expr::Local(from) => this.copy(from, to),
            Expr::Accumulated(from) => this.push(Op::ReadAccumulated { to, from }),
            Expr::Constant(constant) => this.push(load(constant, to)),
            Expr::Number(Number::Int(value)) => this.push(Op::Int { to, value }),
            Expr::Number(value) => this.push(Op::Number { to, value }),
            Expr::Char(value) => this.push(Op::Char { to, value }),
            Expr::Prepared(value) => this.push(Op::Prepared { to, value }),
            Expr::Params => this.push(Op::Params { to }),
            Expr::Field(steps) if steps.is_empty() => this.push(Op::Document { to }),
            Expr::Field(steps) => this.push(Op::Field { to, steps }),
            Expr::Path(root, steps) => {
                let from = this.operand(*root);
                let is_length = matches!(&*steps, [only] if only.is_length());
                this.push(if is_length { Op::ListLength { to, from, steps } } else { Op::Path { to, from, steps } });
            }
            Expr::Index(sides) => {
                let (container, index) = (this.operand(sides.left), this.operand(sides.right));
                this.push_at(sides.at, Op::Item { to, container, index });
            }
            Expr::Method(call) => this.method_call(*call, to),
            Expr::Static(at, member, arguments) => this.within(at, |this| this.static_call(member, arguments, to)),
            Expr::Call(routine, arguments) => {
                let arguments = this.operands(arguments);
                this.push(Op::Call { to, routine, arguments });
            }
            Expr::Lambda(routine, captures) => {
                let captures = this.operands(captures);
                this.push(Op::Lambda { to, routine, captures });
            }
            Expr::Reference(reference, receiver) => {
                let receiver = receiver.map(|receiver| this.operand(*receiver));
                this.push(Op::Reference { to, receiver, reference });
            }
            Expr::List(items) => this.list(items, to),
            Expr::Map(entries) => this.map(entries, to),
            Expr::Array(array) => this.array(*array, to),
            Expr::Test(test) => {
                let [yes, no] = [true, false].map(|value| Expr::Constant(Constant::Bool(value)));
                this.conditional((*test, yes, no), to);
            }
            Expr::Unary(at, operator, operand) => {
                let operand = this.operand(*operand);
                this.push_at(at, Op::Unary { operator, to, operand });
            }
            Expr::Arithmetic(arithmetic, sides) => {
                let left = this.operand(sides.left);
                let op = this.binary(Operator { arithmetic, form: Form::Plain }, left, sides.right, to);
                this.push_at(sides.at, op);
            }
            Expr::Concat(terms) => {
                let terms = this.operands(terms);
                this.push(Op::Concat { to, terms });
            }
            Expr::Cast(at, cast, value) => this.cast(at, cast, *value, to),
            Expr::Conditional(parts) => this.conditional(*parts, to),
            Expr::Elvis(sides) => this.elvis(*sides, to),
            Expr::Assign(assign) => {
                let result = this.assign(*assign);
                this.copy(result, to);
            }
        });
    }

    /// Emits the right side of an operator, and returns the instruction that applies the operator.
    pub(super) fn binary(&mut self, operator: Operator, left: Register, right: Expr, to: Register) -> Op {
        match right {
            Expr::Number(Number::Int(right)) if Shortcut::Immediate.take() => {
                Op::BinaryWithInt { operator, to, left, right }
            }
            right => Op::Binary { operator, to, left, right: self.operand(right) },
        }
    }

    fn cast(&mut self, at: Offset, cast: Box<Cast>, value: Expr, to: Register) {
        let from = if let Expr::Local(variable) = value {
            variable
        } else {
            let workspace = self.workspace_for(to);
            self.expression(value, workspace);
            workspace
        };
        let is_to_char = cast.explicit && cast.target.as_primitive() == Some(Kind::Char);
        self.push_at(at, if is_to_char { Op::CastToChar { to, from, cast } } else { Op::Cast { to, from, cast } });
    }

    fn conditional(&mut self, (condition, then, otherwise): (Test, Expr, Expr), to: Register) {
        let (is_false, end) = (self.code.new_label(), self.code.new_label());
        self.jump_if(condition, false, is_false);
        self.expression(then, to);
        self.jump(end);
        self.code.place(is_false);
        self.expression(otherwise, to);
        self.code.place(end);
    }

    fn elvis(&mut self, Operands { left, right, .. }: Operands, to: Register) {
        let (value, end) = (self.workspace_for(to), self.code.new_label());
        self.expression(left, value);
        self.push(Op::JumpIfNull { wanted: false, value, target: end });
        self.expression(right, value);
        self.code.place(end);
        self.copy(value, to);
    }

    fn list(&mut self, items: Box<[Expr]>, to: Register) {
        let list = self.workspace_for(to);
        self.push(Op::NewList { to: list, capacity: items.len() as u32 });
        for item in items {
            self.with_temporaries(|this| {
                let item = this.operand(item);
                this.push(Op::Push { list, item });
            });
        }
        self.copy(list, to);
    }

    fn map(&mut self, entries: Box<[(Expr, Expr)]>, to: Register) {
        let map = self.workspace_for(to);
        self.push(Op::NewMap { to: map });
        for (key, value) in entries {
            self.with_temporaries(|this| {
                let (key, value) = (this.operand(key), this.operand(value));
                this.push(Op::Insert { map, key, value });
            });
        }
        self.copy(map, to);
    }

    fn array(&mut self, NewArray { at, element, sized, operands }: NewArray, to: Register) {
        let operands = self.operand(Expr::List(operands));
        self.push_at(at, Op::NewArray { sized, to, operands, element: element.into() });
    }
}

fn load(constant: Constant, to: Register) -> Op {
    match constant {
        Constant::Null => Op::Null { to },
        Constant::Bool(value) => Op::Bool { value, to },
        Constant::Str(value) => Op::Text { to, value },
        Constant::List(items) if items.is_empty() => Op::NewList { to, capacity: 0 },
        value => Op::Constant { to, value: value.into() },
    }
}
