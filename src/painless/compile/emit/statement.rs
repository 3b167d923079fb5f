//! Statements.

use super::assembler::Label;
use super::{Emitter, LoopLabels};
use crate::painless::bytecode::{self, Exit, Handler, MAX_TURNS, Op, RESULT};
use crate::painless::compile::tree::{Block, Catch, Expr, ForEach, Loop, Statement, Test};

impl Emitter {
    pub(super) fn block(&mut self, block: Block) {
        for statement in block {
            self.with_temporaries(|this| this.statement(statement));
        }
    }

    fn statement(&mut self, statement: Statement) {
        match statement {
            Statement::Evaluate(Expr::Assign(assign)) => _ = self.assign(*assign),
            Statement::Evaluate(expression) => _ = self.operand(expression),
            Statement::Declare(variable, value) => {
                self.being_declared = Some(variable);
                self.expression(value, variable);
                self.being_declared = None;
            }
            Statement::Store(variable, value) => self.expression(value, variable),
            Statement::Append(variable, assign) => self.within(assign.at, |this| this.append(variable, *assign)),
            Statement::If(branches, otherwise) => self.choice(branches, otherwise),
            Statement::Loop(repetition) => self.within(repetition.at, |this| this.repetition(*repetition)),
            Statement::ForEach(each) => self.within(each.at, |this| this.for_each(*each)),
            Statement::Try(body, catches) => self.attempt(body, catches),
            Statement::Return(value) => {
                self.expression(value, RESULT);
                self.push(Op::Exit { exit: Exit::Return });
            }
            Statement::ReturnTest(test) => self.return_test(test),
            Statement::Throw(at, value) => {
                let exception = self.operand(value);
                self.push_at(at, Op::Throw { exception });
            }
            Statement::Break => self.jump(self.loop_labels().end),
            Statement::Continue => self.jump(self.loop_labels().next_turn),
        }
    }

    pub(super) fn jump(&mut self, target: Label) {
        self.push(Op::Jump { target });
    }

    fn loop_labels(&self) -> LoopLabels {
        self.innermost_loop.expect("`break` and `continue` compile only inside a loop")
    }

    fn return_test(&mut self, test: Test) {
        let exit = |result| Op::Exit { exit: if result { Exit::ReturnTrue } else { Exit::ReturnFalse } };
        if let Test::Constant(result) = test {
            return self.push(exit(result));
        }
        let is_false = self.code.new_label();
        self.jump_if(test, false, is_false);
        self.push(exit(true));
        self.code.place(is_false);
        self.push(exit(false));
    }

    fn choice(&mut self, branches: Box<[(Test, Block)]>, otherwise: Block) {
        let (end, count) = (self.code.new_label(), branches.len());
        for (index, (condition, body)) in branches.into_iter().enumerate() {
            let next = self.code.new_label();
            self.jump_if(condition, false, next);
            self.block(body);
            if index + 1 < count || !otherwise.is_empty() {
                self.jump(end);
            }
            self.code.place(next);
        }
        self.block(otherwise);
        self.code.place(end);
    }

    /// The condition comes after the body, so that a turn needs only one jump.
    fn repetition(&mut self, Loop { condition, body, step, body_first, .. }: Loop) {
        let (turns_left, start, test) = (self.temporary(), self.code.new_label(), self.code.new_label());
        self.push(Op::Int { to: turns_left, value: MAX_TURNS });
        if !body_first {
            self.jump(test);
        }
        self.code.place(start);
        let end = self.loop_body(body);
        self.block(step);
        self.push(Op::CountTurn { turns_left });
        self.code.place(test);
        self.jump_if(condition, true, start);
        self.code.place(end);
    }

    /// Emits one turn of a loop, and returns the label that `break` jumps to.
    fn loop_body(&mut self, body: Block) -> Label {
        let labels = LoopLabels { next_turn: self.code.new_label(), end: self.code.new_label() };
        let outer = self.innermost_loop.replace(labels);
        self.block(body);
        self.innermost_loop = outer;
        self.code.place(labels.next_turn);
        labels.end
    }

    fn for_each(&mut self, ForEach { variable, declared, items, body, skipped, any_order, .. }: ForEach) {
        let items = self.operand(items);
        let outer = std::mem::take(&mut self.code);
        let end = self.loop_body(body);
        self.push(Op::Exit { exit: Exit::End });
        self.code.place(end);
        self.push(Op::Exit { exit: Exit::Break });
        let body = std::mem::replace(&mut self.code, outer).finish();
        self.push(Op::ForEach {
            each: Box::new(bytecode::ForEach { items, variable, declared, body, skipped, any_order }),
        });
    }

    fn attempt(&mut self, body: Block, catches: Box<[Catch]>) {
        let (start, end) = (self.code.here(), self.code.new_label());
        self.block(body);
        let covers = start..self.code.here();
        for Catch { class, variable, body } in catches {
            self.jump(end);
            self.code.add_handler(Handler { covers: covers.clone(), class, variable, target: self.code.here() });
            self.block(body);
        }
        self.code.place(end);
    }
}
