//! Conversions between static types: which are refused, which are free and which are left to run time.

use super::tree::Expr;
use super::{Compiled, Compiler, Mistake, Typed};
use crate::document::Constant;
use crate::painless::bytecode::Cast;
use crate::painless::syntax::Offset;
use crate::painless::syntax::ast::{self, ExprKind, Number};
use crate::painless::types::{Kind, Kinds, Type};

impl<'s> Compiler<'s> {
    /// An expression whose value may be of any type.
    pub(super) fn value(&mut self, expression: &ast::Expr<'s>) -> Compiled<Expr> {
        self.converted(expression, Type::DEF, false)
    }

    pub(super) fn values(&mut self, expressions: &[ast::Expr<'s>]) -> Compiled<Box<[Expr]>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    /// An expression as a `target`, with or without an `explicit` cast.
    pub(super) fn converted(&mut self, expression: &ast::Expr<'s>, target: Type, explicit: bool) -> Compiled<Expr> {
        let typed = if explicit { self.expression(expression) } else { self.expression_for(expression, target) }?;
        convert(expression.at, typed, target, explicit)
    }

    /// An expression that is about to become a `target`. Each side of `?:` then does so by itself, and is not promoted.
    pub(super) fn expression_for(&mut self, expression: &ast::Expr<'s>, target: Type) -> Compiled<Typed> {
        let ExprKind::Conditional { condition, then, otherwise } = &expression.kind else {
            return self.expression(expression);
        };
        let condition = self.test(condition)?;
        let (then, otherwise) = (self.converted(then, target, false)?, self.converted(otherwise, target, false)?);
        Ok((Expr::Conditional(Box::new((condition, then, otherwise))), target))
    }
}

pub(super) fn convert(at: Offset, (value, from): Typed, target: Type, explicit: bool) -> Compiled<Expr> {
    let refusal = || Err(Mistake::cannot_cast(at, from, target));
    if from.is_void() != target.is_void() {
        return refusal();
    }
    let fitting = if target.is_decided_by_kind() { target.kinds() } else { Kinds::default() };
    let cast = |value: Expr, explicit| Ok(Expr::Cast(at, Cast { target, fitting, explicit }.into(), value.into()));
    let is_text_and_char = |text: Type, char: Type| explicit && text.is_string() && char.kinds().has(Kind::Char);
    match (from.as_primitive(), target.as_primitive()) {
        (Some(from), Some(to)) if from == to => Ok(value),
        (Some(from), Some(to)) => {
            let allowed = from.widens_to(to) || explicit && from.promoted_with(to).is_some() || fits(&value, to);
            if allowed { cast(value, true) } else { refusal() }
        }
        (None, Some(Kind::Char)) if is_text_and_char(from, target) => match single_unit(&value) {
            Some(unit) => Ok(Expr::Char(unit)),
            None => cast(value, true),
        },
        (_, None) if target.is_decided_by_kind() && from.kinds().0 & !target.kinds().0 == 0 => Ok(value),
        _ if from.kinds().overlaps(target.kinds()) || is_text_and_char(target, from) => cast(value, explicit),
        // Between a number and the box of another, such as `long n = anInteger`.
        _ if is_number(from) && is_number(target) => cast(value, explicit),
        _ => refusal(),
    }
}

fn is_number(declared: Type) -> bool {
    [Kind::Byte, Kind::Short, Kind::Char, Kind::Int, Kind::Long, Kind::Float, Kind::Double]
        .into_iter()
        .any(|kind| declared.kinds().has(kind))
}

/// Whether `value` is an `int` literal that a narrower type can hold.
fn fits(value: &Expr, target: Kind) -> bool {
    let Expr::Number(Number::Int(literal)) = *value else { return false };
    match target {
        Kind::Byte => i8::try_from(literal).is_ok(),
        Kind::Short => i16::try_from(literal).is_ok(),
        Kind::Char => u16::try_from(literal).is_ok(),
        _ => false,
    }
}

fn single_unit(value: &Expr) -> Option<u16> {
    let Expr::Constant(Constant::Str(text)) = value else { return None };
    crate::painless::runtime::cast::single_unit(text)
}
