//! Assignments.

use super::Emitter;
use crate::painless::bytecode::{Form, Op, Operator, Register};
use crate::painless::check::Check;
use crate::painless::compile::tree::{Assign, Expr, Operands, Place};
use crate::painless::syntax::Offset;
use crate::painless::types::{Kind, Kinds};

impl Emitter {
    /// Emits `assign`, and returns the register that then holds its value.
    pub(super) fn assign(&mut self, Assign { at, place, operator, value, yields_old }: Assign) -> Register {
        let (old, new) = self.within(at, |this| match place {
            Place::Local(variable) => (this.assign_variable(variable, operator, value, yields_old), variable),
            Place::Field(container, setter) => {
                let container = this.operand(container);
                let read = |to| Op::Path { to, from: container, steps: [setter.step.clone()].into() };
                let (old, value) = this.old_and_new(read, operator, value);
                this.push(Op::SetField { container, value, setter });
                (old, value)
            }
            Place::Index(Operands { left, right, .. }) => {
                let (container, index) = (this.operand(left), this.operand(right));
                let (old, value) = this.old_and_new(|to| Op::Item { to, container, index }, operator, value);
                this.push(Op::SetItem { container, index, value });
                (old, value)
            }
        });
        if yields_old { old } else { new }
    }

    /// Returns the register that has the old value afterwards, if that `is_kept`.
    fn assign_variable(
        &mut self,
        variable: Register,
        operator: Option<Operator>,
        value: Expr,
        is_kept: bool,
    ) -> Register {
        let Some(operator) = operator else {
            self.expression(value, variable);
            return variable;
        };
        let needs_copy = is_kept || !(value.is_inert() || self.is_steady(variable));
        let old = if needs_copy { self.operand(Expr::Accumulated(variable)) } else { variable };
        let op = self.binary(operator, old, value, variable);
        self.push(op);
        old
    }

    /// The registers for the old and the new value of a field or an item. A plain assignment does not `read` the old.
    fn old_and_new(
        &mut self,
        read: impl FnOnce(Register) -> Op,
        operator: Option<Operator>,
        value: Expr,
    ) -> (Register, Register) {
        let Some(operator) = operator else {
            let new = self.operand(value);
            return (new, new);
        };
        let (old, new) = (self.temporary(), self.temporary());
        self.push(read(old));
        let op = self.binary(operator, old, value, new);
        self.push(op);
        (old, new)
    }

    /// `v += a` or `v = v + a + b`. If `v` holds text when this runs, the terms are appended to it in place. If it
    /// holds anything else, they are added as usual.
    pub(super) fn append(&mut self, variable: Register, Assign { at, operator, value, .. }: Assign) {
        let mut terms = vec![variable];
        let as_usual = match operator {
            Some(operator) => {
                let right = self.operand(value);
                terms.push(right);
                Op::Binary { operator, to: variable, left: variable, right }
            }
            None => Op::Move { to: variable, from: self.sum_unless_text(variable, value, &mut terms) },
        };
        let (is_text, end) = (self.code.new_label(), self.code.new_label());
        self.jump_if_in(variable, any_text(), is_text);
        self.push_at(at, as_usual);
        self.jump(end);
        self.code.place(is_text);
        self.push(Op::Append { terms: terms.into() });
        self.code.place(end);
    }

    /// Evaluates the terms of `sum` that follow `variable` into `pieces`. Returns the register that has their sum,
    /// unless the variable holds text.
    fn sum_unless_text(&mut self, variable: Register, sum: Expr, pieces: &mut Vec<Register>) -> Register {
        let to = self.temporary();
        match sum {
            Expr::Arithmetic(arithmetic, sides) => {
                let (left, right) = (self.sum_unless_text(variable, sides.left, pieces), self.operand(sides.right));
                pieces.push(right);
                let operator = Operator { arithmetic, form: Form::Plain };
                self.push_unless_text(variable, Op::Binary { operator, to, left, right }, Some(sides.at));
            }
            Expr::Concat(mut terms) => {
                let (first, rest) = (self.sum_unless_text(variable, terms.remove(0), pieces), self.operands(terms));
                pieces.extend(&rest);
                let terms = [first].into_iter().chain(rest).collect();
                self.push_unless_text(variable, Op::Concat { to, terms }, self.position);
            }
            _ => return variable,
        }
        to
    }

    fn push_unless_text(&mut self, variable: Register, op: Op, position: Option<Offset>) {
        let is_text = self.code.new_label();
        self.jump_if_in(variable, any_text(), is_text);
        self.code.push(op, position);
        self.code.place(is_text);
    }
}

fn any_text() -> Check {
    Check::of_kinds(Kinds::of(&[Kind::Str, Kind::Accumulator]))
}
