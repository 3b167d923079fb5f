//! Statements.

use super::predicate_analysis::PredicateAnalysis;
use super::tree::{Assign, Block, Catch, Expr, ForEach, Loop, Place, Statement, Test};
use super::{Compiled, Compiler, Mistake};
use crate::document::Constant;
use crate::painless::bytecode::Form;
use crate::painless::check::Check;
use crate::painless::shortcut::Shortcut;
use crate::painless::syntax::Offset;
use crate::painless::syntax::ast::{self, ExprKind, Number, StatementKind};
use crate::painless::types::{Base, Class, Kind, Narrowing, Type};

impl<'s> Compiler<'s> {
    /// Compiles a block. If it `yields`, an expression at its end is the routine's result.
    pub(super) fn block(&mut self, statements: &[ast::Statement<'s>], yields: bool) -> Compiled<Block> {
        self.scoped(|this| {
            let mut block = Vec::with_capacity(statements.len());
            for (index, statement) in statements.iter().enumerate() {
                this.statement(statement, yields && index + 1 == statements.len(), &mut block)?;
            }
            Ok(block.into())
        })
    }

    fn statement(&mut self, statement: &ast::Statement<'s>, yields: bool, block: &mut Vec<Statement>) -> Compiled<()> {
        let at = statement.at;
        self.statements.push(at);
        let compiled = match &statement.kind {
            StatementKind::Declare(declared, variables) => return self.declaration(declared, variables, block),
            StatementKind::Loop(parts) => return self.scoped(|this| this.repetition(at, parts, block)),
            StatementKind::Expression(value) if yields => self.result(Some(value)),
            StatementKind::Expression(value) => self.effect(value),
            StatementKind::If { branches, otherwise } => self.choice(branches, otherwise, yields),
            StatementKind::ForEach { variable, items, body } => {
                self.scoped(|this| this.for_each(variable, items, body))
            }
            StatementKind::Try { body, catches } => self.attempt(body, catches, yields),
            StatementKind::Return(value) => self.result(value.as_ref()),
            StatementKind::Throw(value) => self.value(value).map(|value| Statement::Throw(at, value)),
            StatementKind::Break => self.jump(at, "break", Statement::Break),
            StatementKind::Continue => self.jump(at, "continue", Statement::Continue),
        }?;
        if matches!(compiled, Statement::Break | Statement::Return(_) | Statement::ReturnTest(_) | Statement::Throw(..))
        {
            // Leaving a loop early shows which items came first.
            self.scope.lowest_use = None;
        }
        block.push(compiled);
        Ok(())
    }

    fn jump(&self, at: Offset, keyword: &str, jump: Statement) -> Compiled<Statement> {
        if self.scope.loops == 0 {
            return Err(Mistake::new(at, format!("invalid {keyword} statement: not inside loop")));
        }
        Ok(jump)
    }

    fn declaration(
        &mut self,
        declared: &ast::TypeName,
        variables: &[ast::Declarator<'s>],
        block: &mut Vec<Statement>,
    ) -> Compiled<()> {
        let declared = self.resolve_type(declared)?;
        for ast::Declarator { at, name, value } in variables {
            let value = match (value, declared.as_primitive()) {
                (Some(value), _) => self.converted(value, declared, false)?,
                (None, None) => Expr::Constant(Constant::Null),
                (None, Some(Kind::Bool)) => Expr::Constant(Constant::Bool(false)),
                (None, Some(_)) => {
                    super::convert::convert(*at, (Expr::Number(Number::Int(0)), Type::INT), declared, true)?
                }
            };
            block.push(Statement::Declare(self.scope.declare(*at, name, declared)?, value));
        }
        Ok(())
    }

    /// An expression whose value is not used.
    fn effect(&mut self, expression: &ast::Expr<'s>) -> Compiled<Statement> {
        match &expression.kind {
            ExprKind::Assign { target, operator, value, .. } => {
                let inner_assignments = self.scope.assigned_midway.len();
                let assign = self.assignment(target, *operator, value, false)?.0;
                Ok(self.assignment_statement(assign, self.scope.assigned_midway.len() > inner_assignments))
            }
            ExprKind::Call { .. } | ExprKind::Method { .. } | ExprKind::New { .. } => {
                Ok(Statement::Evaluate(self.expression(expression)?.0))
            }
            _ => Err(Mistake::new(expression.at, "not a statement: the result of this expression is not used")),
        }
    }

    fn assignment_statement(&mut self, assign: Assign, has_inner_assignment: bool) -> Statement {
        let Place::Local(register) = assign.place else { return Statement::Evaluate(Expr::Assign(assign.into())) };
        let is_on_text = assign.operator.is_some_and(|operator| operator.form == Form::CompoundOnText);
        if self.scope.loops > 0
            && (is_on_text || !matches!(assign.value, Expr::Number(_)))
            && assign.adds_to(register)
            && !has_inner_assignment
            && let Some(variable) = self.scope.variables.iter().rfind(|variable| variable.register == register)
            && variable.declared.kinds().has(Kind::Str)
            && Shortcut::Accumulator.take()
        {
            self.facts.accumulators.insert(variable.declared_at);
            return Statement::Append(register, assign.into());
        }
        match assign.operator {
            None => Statement::Store(register, assign.value),
            Some(_) => Statement::Evaluate(Expr::Assign(assign.into())),
        }
    }

    fn result(&mut self, value: Option<&ast::Expr<'s>>) -> Compiled<Statement> {
        let returns = self.scope.returns;
        Ok(match value {
            None => Statement::Return(Expr::Constant(Constant::Null)),
            Some(value) if returns.as_primitive() == Some(Kind::Bool) => Statement::ReturnTest(self.test(value)?),
            // A lambda may stand for a `Consumer`, whose result is nothing.
            Some(value) if !self.enclosing.is_empty() => Statement::Return(self.expression_for(value, returns)?.0),
            Some(value) => Statement::Return(self.converted(value, returns, false)?),
        })
    }

    fn choice(
        &mut self,
        branches: &[(ast::Expr<'s>, ast::Block<'s>)],
        otherwise: &ast::Block<'s>,
        yields: bool,
    ) -> Compiled<Statement> {
        let branches = branches.iter().map(|(condition, body)| Ok((self.test(condition)?, self.block(body, yields)?)));
        Ok(Statement::If(branches.collect::<Compiled<_>>()?, self.block(otherwise, yields)?))
    }

    fn repetition(&mut self, at: Offset, parts: &ast::Loop<'s>, block: &mut Vec<Statement>) -> Compiled<()> {
        if let Some(start) = &parts.start {
            self.statement(start, false, block)?;
        }
        let condition = parts.condition.as_ref().map_or(Ok(Test::Constant(true)), |condition| self.test(condition))?;
        let step = parts.step.iter().map(|step| self.effect(step)).collect::<Compiled<_>>()?;
        let body = self.loop_body(&parts.body)?;
        block.push(Statement::Loop(Box::new(Loop { at, condition, body, step, body_first: parts.body_first })));
        Ok(())
    }

    fn loop_body(&mut self, body: &ast::Block<'s>) -> Compiled<Block> {
        self.scope.loops += 1;
        let body = self.block(body, false);
        self.scope.loops -= 1;
        body
    }

    fn for_each(
        &mut self,
        variable: &ast::Parameter<'s>,
        items: &ast::Expr<'s>,
        body: &ast::Block<'s>,
    ) -> Compiled<Statement> {
        let (at, items, declared) = (items.at, self.value(items)?, self.parameter_type(variable)?);
        let register = self.scope.declare(variable.at, variable.name, declared)?;
        let used_before = self.scope.lowest_use.replace(register);
        let body = self.loop_body(body)?;
        let any_order = self.scope.lowest_use == Some(register);
        self.scope.lowest_use = self.scope.lowest_use.min(used_before);
        let declared = (!declared.is_any()).then_some(declared);
        let analysis = PredicateAnalysis { register, routines: &self.routines };
        let skipped = if declared.is_none() { analysis.skipped(&body) } else { Check::default() };
        Ok(Statement::ForEach(Box::new(ForEach { at, variable: register, declared, items, body, skipped, any_order })))
    }

    fn attempt(
        &mut self,
        body: &ast::Block<'s>,
        catches: &[(ast::Parameter<'s>, ast::Block<'s>)],
        yields: bool,
    ) -> Compiled<Statement> {
        let body = self.block(body, yields)?;
        let catches = catches.iter().map(|(variable, body)| self.scoped(|this| this.catch(variable, body, yields)));
        Ok(Statement::Try(body, catches.collect::<Compiled<_>>()?))
    }

    fn catch(&mut self, variable: &ast::Parameter<'s>, body: &ast::Block<'s>, yields: bool) -> Compiled<Catch> {
        let declared = self.parameter_type(variable)?;
        let Some(Base::Class(&Class { narrowing: Some(Narrowing::Exception(class)), .. })) = declared.scalar() else {
            return Err(Mistake::new(variable.at, format!("cannot cast from [{declared}] to [java.lang.Exception]")));
        };
        let register = self.scope.declare(variable.at, variable.name, declared)?;
        let body = self.block(body, yields)?;
        let is_used = self.scope.variables.last().is_some_and(|variable| variable.is_used);
        Ok(Catch { class, variable: is_used.then_some(register), body })
    }
}
