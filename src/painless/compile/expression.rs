//! Literals and operators.

use super::convert::convert;
use super::tree::{Expr, NewArray, Operands};
use super::{Compiled, Compiler, Mistake, Typed};
use crate::document::Constant;
use crate::error::{Error, Exception};
use crate::painless::library::pattern;
use crate::painless::syntax::Offset;
use crate::painless::syntax::ast::{self, Arithmetic, ExprKind, Number, UnaryOp};
use crate::painless::types::{Class, Kind, Type};

impl<'s> Compiler<'s> {
    pub(super) fn expression(&mut self, expression: &ast::Expr<'s>) -> Compiled<Typed> {
        let at = expression.at;
        match &expression.kind {
            ExprKind::Null => Ok((Expr::Constant(Constant::Null), Type::DEF)),
            ExprKind::Bool(value) => Ok((Expr::Constant(Constant::Bool(*value)), Type::BOOLEAN)),
            ExprKind::Number(number) => Ok((Expr::Number(*number), Type::primitive(kind_of(*number)))),
            ExprKind::Text(text) => Ok((Expr::Constant(Constant::Str(text.as_str().into())), Type::STRING)),
            ExprKind::Regex { pattern, flags } => regex(at, pattern, flags),
            ExprKind::List(items) => self.list(items),
            ExprKind::Map(entries) => self.map(entries),
            ExprKind::Name(name) => self.name(at, name),
            ExprKind::Field { target, name, null_safe } => self.field(at, target, name, *null_safe),
            ExprKind::Index { target, index } => self.index(at, target, index),
            ExprKind::Method { target, name, arguments, null_safe } => {
                self.method_call(at, target, name, arguments, *null_safe)
            }
            ExprKind::Call { name, arguments } => self.function_call(at, name, arguments),
            ExprKind::New { class, arguments } => self.construction(at, class, arguments),
            ExprKind::NewArray { element, lengths } => self.array(at, element, lengths, true),
            ExprKind::ArrayOf { element, items } => self.array(at, element, items, false),
            ExprKind::Unary(UnaryOp::Not, _)
            | ExprKind::Compare(..)
            | ExprKind::Matches { .. }
            | ExprKind::All(_)
            | ExprKind::Any(_)
            | ExprKind::InstanceOf(..) => self.test(expression).map(|test| (Expr::Test(test.into()), Type::BOOLEAN)),
            ExprKind::Unary(operator, operand) => self.unary(at, *operator, operand),
            ExprKind::Arithmetic(operator, left, right) => self.arithmetic(at, *operator, left, right),
            ExprKind::Cast(target, value) => self.cast(target, value),
            ExprKind::Conditional { condition, then, otherwise } => self.conditional(condition, then, otherwise),
            ExprKind::Elvis(left, right) => self.operands(at, left, right).map(|sides| (Expr::Elvis(sides), Type::DEF)),
            ExprKind::Assign { target, operator, value, yields_old } => {
                self.assignment(target, *operator, value, *yields_old).map(|assign| self.inner_assignment(assign))
            }
            ExprKind::Lambda { parameters, body } => self.lambda(parameters, body),
            ExprKind::Reference { owner, name } => self.reference(owner, name),
        }
    }

    /// An operand, whose type is known and is not `void`.
    pub(super) fn operand(&mut self, expression: &ast::Expr<'s>) -> Compiled<Typed> {
        let (value, declared) = self.expression(expression)?;
        Ok((convert(expression.at, (value, declared), Type::DEF, false)?, declared))
    }

    pub(super) fn operands(
        &mut self,
        at: Offset,
        left: &ast::Expr<'s>,
        right: &ast::Expr<'s>,
    ) -> Compiled<Box<Operands>> {
        Ok(Box::new(Operands { at, left: self.operand(left)?.0, right: self.operand(right)?.0 }))
    }

    fn list(&mut self, items: &[ast::Expr<'s>]) -> Compiled<Typed> {
        let items = self.values(items)?;
        let constant = items.iter().all(is_constant);
        let list = if constant {
            Expr::Constant(Constant::List(items.into_iter().filter_map(into_constant).collect()))
        } else {
            Expr::List(items)
        };
        Ok((list, Type::class(&Class::LIST)))
    }

    /// A map literal. One made of literals is built once, so that a large table costs a script only its look-ups.
    fn map(&mut self, entries: &[(ast::Expr<'s>, ast::Expr<'s>)]) -> Compiled<Typed> {
        let compiled = entries.iter().map(|(key, value)| Ok((self.value(key)?, self.value(value)?)));
        let compiled: Box<[_]> = compiled.collect::<Compiled<_>>()?;
        let keys: Option<Vec<_>> = entries.iter().map(|(key, _)| literal_text(key)).collect();
        let map = match keys {
            Some(keys) if !keys.is_empty() && compiled.iter().all(|(_, value)| is_constant(value)) => {
                let values = compiled.into_iter().filter_map(|(_, value)| into_constant(value));
                Expr::Constant(keys.into_iter().zip(values).collect())
            }
            _ => Expr::Map(compiled),
        };
        Ok((map, Type::class(&Class::MAP)))
    }

    fn array(&mut self, at: Offset, base: &ast::TypeName, operands: &[ast::Expr<'s>], sized: bool) -> Compiled<Typed> {
        let base = self.resolve_type(base)?;
        let element = if sized { operands[1..].iter().fold(base, |element, _| element.array()) } else { base };
        let operand_type = if sized { Type::INT } else { element };
        let operands = operands.iter().map(|operand| self.converted(operand, operand_type, false));
        let operands = operands.collect::<Compiled<_>>()?;
        Ok((Expr::Array(Box::new(NewArray { at, element, sized, operands })), element.array()))
    }

    fn cast(&mut self, target: &ast::TypeName, value: &ast::Expr<'s>) -> Compiled<Typed> {
        let target = self.resolve_type(target)?;
        Ok((self.converted(value, target, true)?, target))
    }

    fn unary(&mut self, at: Offset, operator: UnaryOp, operand: &ast::Expr<'s>) -> Compiled<Typed> {
        let (operand, declared) = self.operand(operand)?;
        Ok((Expr::Unary(at, operator, operand.into()), promoted(declared, Type::INT)))
    }

    fn arithmetic(
        &mut self,
        at: Offset,
        operator: Arithmetic,
        left: &ast::Expr<'s>,
        right: &ast::Expr<'s>,
    ) -> Compiled<Typed> {
        let ((left, left_type), (right, right_type)) = (self.operand(left)?, self.operand(right)?);
        if operator == Arithmetic::Add && (left_type.is_string() || right_type.is_string()) {
            let mut terms = if let Expr::Concat(terms) = left { terms } else { vec![left] };
            terms.push(right);
            return Ok((Expr::Concat(terms), Type::STRING));
        }
        let result = promoted(left_type, if operator.is_shift() { Type::INT } else { right_type });
        Ok((Expr::Arithmetic(operator, Box::new(Operands { at, left, right })), result))
    }

    fn conditional(
        &mut self,
        condition: &ast::Expr<'s>,
        then: &ast::Expr<'s>,
        otherwise: &ast::Expr<'s>,
    ) -> Compiled<Typed> {
        let (at, condition) = (condition.at, self.test(condition)?);
        let (then, otherwise) = (self.operand(then)?, self.operand(otherwise)?);
        let alike = then.1.kinds() == otherwise.1.kinds() && then.1.as_primitive() == otherwise.1.as_primitive();
        let result = if alike && then.1.is_decided_by_kind() { then.1 } else { promoted(then.1, otherwise.1) };
        let (then, otherwise) = (convert(at, then, result, false)?, convert(at, otherwise, result, false)?);
        Ok((Expr::Conditional(Box::new((condition, then, otherwise))), result))
    }
}

/// The type in which an operator computes; `def` if only the values can tell.
fn promoted(left: Type, right: Type) -> Type {
    let kinds = left.as_primitive().zip(right.as_primitive());
    kinds.and_then(|(left, right)| left.promoted_with(right)).map_or(Type::DEF, Type::primitive)
}

fn kind_of(number: Number) -> Kind {
    match number {
        Number::Int(_) => Kind::Int,
        Number::Long(_) => Kind::Long,
        Number::Float(_) => Kind::Float,
        Number::Double(_) => Kind::Double,
    }
}

fn regex(at: Offset, source: &str, flags: &str) -> Compiled<Typed> {
    match pattern::Literal::compile(source, flags) {
        Ok(literal) => Ok((Expr::Prepared(Box::new(literal)), Type::class(&pattern::PATTERN))),
        Err(error) => {
            let at = at + 1 + source.floor_char_boundary(error.offset) as Offset;
            let cause = Error::new(Exception::PATTERN_SYNTAX, error.to_string());
            Err(Mistake { at, cause: Error::illegal_argument("Error compiling regex").caused_by(cause) })
        }
    }
}

/// The text of a string literal.
pub(super) fn literal_text<'e>(expression: &'e ast::Expr) -> Option<&'e str> {
    if let ExprKind::Text(text) = &expression.kind { Some(text) } else { None }
}

fn is_constant(value: &Expr) -> bool {
    matches!(value, Expr::Constant(_) | Expr::Number(Number::Int(_) | Number::Double(_)))
}

fn into_constant(value: Expr) -> Option<Constant> {
    match value {
        Expr::Constant(constant) => Some(constant),
        Expr::Number(Number::Int(number)) => Some(Constant::Integer(number.into())),
        Expr::Number(Number::Double(number)) => Some(Constant::Double(number)),
        _ => None,
    }
}
