//! `BigDecimal`, `MathContext` and `RoundingMode`. A value holds its `toString`, which says its scale too.

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use super::big_integer::{Big, big, define_exact, paid, power};
use super::enumeration::{Enum, Enumeration, define_enum};
use super::object::natural_order;
use super::prelude::*;
use super::registry::Definition;
use super::signature::{Arg, Returned, mismatch};
use crate::java::decimal::{Context, Decimal, DecimalError, MAX_DIGITS, Rounding, allow_bits};

const CLASS: Class = Class::new("java.math.BigDecimal", &[Kind::BigDecimal]);
const CONTEXT: Class = Class::new("java.math.MathContext", &[Kind::MathContext]);

type Computed = Result<Decimal, DecimalError>;

impl Enumeration for Rounding {
    const CLASS: &'static str = "java.math.RoundingMode";
    const ALL: &'static [(Self, &'static str)] = &[
        (Self::Up, "UP"),
        (Self::Down, "DOWN"),
        (Self::Ceiling, "CEILING"),
        (Self::Floor, "FLOOR"),
        (Self::HalfUp, "HALF_UP"),
        (Self::HalfDown, "HALF_DOWN"),
        (Self::HalfEven, "HALF_EVEN"),
        (Self::Unnecessary, "UNNECESSARY"),
    ];
}

impl Instance<'_> for Context {
    fn class_name(&self) -> &'static str {
        CONTEXT.name
    }

    fn write(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self}")
    }

    fn equals(&self, other: &Self) -> bool {
        self == other
    }

    fn hash(&self) -> i32 {
        self.precision as i32
    }
}

impl Arg for Decimal {
    type Of<'a> = Self;

    fn of<'a>(value: Value<'a>, vm: &Vm<'a>) -> Outcome<'a, Self> {
        let Value::BigDecimal(text) = value else { return Err(mismatch(value, CLASS.name)) };
        parse(paid(text, vm)?)
    }
}

/// A result of this class.
enum Exact {}

impl Returned for Exact {
    type Of<'a> = Value<'a>;
    const TYPE: Type = Type::class(&CLASS);

    fn value<'a>(result: Value<'a>, _: &'a Arena) -> Value<'a> {
        result
    }
}

fn exact<'a>(number: Decimal, vm: &Vm<'a>) -> Outcome<'a> {
    allow_bits(number.unscaled.bits())?;
    if i32::try_from(number.scale).is_err() {
        return Err(failure!(ARITHMETIC, "{}", if number.scale > 0 { "Underflow" } else { "Overflow" }));
    }
    paid(vm.arena.str(&number.scientific(1)?), vm).map(Value::BigDecimal)
}

/// The digits that Java prints for any finite number.
pub(super) fn decimal_of<'a>(number: Value<'a>, vm: &Vm<'a>) -> Outcome<'a, Decimal> {
    parse(paid(number.to_text(vm.arena)?, vm)?)
}

fn parse(text: &str) -> Outcome<'_, Decimal> {
    Decimal::parse(text).map_err(|error| {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let mantissa = unsigned.split(['e', 'E']).next().unwrap_or_default();
        match mantissa.chars().find(|letter| !matches!(letter, '0'..='9' | '.')) {
            Some(letter) => failure!(
                NUMBER_FORMAT,
                "Character {letter} is neither a decimal digit number, decimal point, nor \"e\" notation exponential mark."
            ),
            None if mantissa.matches('.').count() > 1 => {
                failure!(NUMBER_FORMAT, "Character array contains more than one decimal point.")
            }
            None => error.into(),
        }
    })
}

pub(super) fn define(library: &mut Library) {
    define_enum::<Rounding>(library);
    define_context(&mut library.define(CONTEXT));
    let mut class = library.define(CLASS);
    for (name, text) in [("ZERO", "0"), ("ONE", "1"), ("TEN", "10")] {
        class.constant::<Exact>(name, move |_| Value::BigDecimal(text));
    }
    class.constructor::<&str, Exact>(|vm, text| exact(parse(text)?, vm));
    class.constructor::<(&str, java::MathContext), Exact>(|vm, (text, context)| {
        exact(parse(text)?.rounded(*context)?, vm)
    });
    class.function::<f64, Exact>("valueOf", |vm, number| exact(decimal_of(number.into(), vm)?, vm));
    define_arithmetic(&mut class);
    define_scaling(&mut class);
    define_conversions(&mut class);
}

fn define_context(class: &mut Definition) {
    type This = java::MathContext;
    for (name, precision) in [("DECIMAL32", 7), ("DECIMAL64", 16), ("DECIMAL128", 34)] {
        class.constant::<This>(name, move |_| Context { precision, rounding: Rounding::HalfEven });
    }
    class.constant::<This>("UNLIMITED", |_| Context::UNLIMITED);
    let context = |precision: i32, rounding| match precision {
        ..0 => Err(failure!(ILLEGAL_ARGUMENT, "Digits < 0")),
        _ => Ok(Context { precision: precision.into(), rounding }),
    };
    class.constructor::<i32, This>(move |_, precision| context(precision, Rounding::HalfUp));
    class.constructor::<(i32, Enum<Rounding>), This>(move |_, (precision, rounding)| context(precision, rounding));
    class.method::<This, i32>("getPrecision", |_, this| Ok(this.precision as i32));
    class.method::<This, Enum<Rounding>>("getRoundingMode", |_, this| Ok(this.rounding));
}

fn remainder(left: &Decimal, right: &Decimal) -> Computed {
    left.minus(&left.divided_whole(right)?.times(right))
}

fn raised<'a>(base: Decimal, exponent: i32, context: Context) -> Outcome<'a, Decimal> {
    if exponent < 0 && context.precision == 0 {
        return Err(failure!(ARITHMETIC, "Invalid operation"));
    }
    let times = exponent.unsigned_abs();
    let raised = Decimal { unscaled: power(&base.unscaled, times)?, scale: base.scale * i64::from(times) };
    Ok(if exponent < 0 { Decimal::from(1).divided(&raised, context) } else { raised.rounded(context) }?)
}

fn define_arithmetic(class: &mut Definition) {
    type Binary = fn(&Decimal, &Decimal, Context) -> Computed;
    let operations: [(&str, Binary); 6] = [
        ("add", |left, right, context| left.plus(right)?.rounded(context)),
        ("subtract", |left, right, context| left.minus(right)?.rounded(context)),
        ("multiply", |left, right, context| left.times(right).rounded(context)),
        ("divide", Decimal::divided),
        ("divideToIntegralValue", |left, right, _| left.divided_whole(right)),
        ("remainder", |left, right, _| remainder(left, right)),
    ];
    for (name, operation) in operations {
        class.method::<(Decimal, Decimal), Exact>(name, move |vm, (left, right)| {
            exact(operation(&left, &right, Context::UNLIMITED)?, vm)
        });
        class.method::<(Decimal, Decimal, java::MathContext), Exact>(name, move |vm, (left, right, context)| {
            vm.arena.spend(context.precision.min(MAX_DIGITS as i64) as usize)?;
            exact(operation(&left, &right, *context)?, vm)
        });
    }
    type Sign = fn(BigInt) -> BigInt;
    let signs: [(&str, Sign); 3] =
        [("abs", |digits| digits.abs()), ("negate", |digits| -digits), ("plus", |digits| digits)];
    for (name, sign) in signs {
        let signed = move |Decimal { unscaled, scale }| Decimal { unscaled: sign(unscaled), scale };
        class.method::<Decimal, Exact>(name, move |vm, this| exact(signed(this), vm));
        class.method::<(Decimal, java::MathContext), Exact>(name, move |vm, (this, context)| {
            exact(signed(this).rounded(*context)?, vm)
        });
    }
    for (name, loses) in [("min", std::cmp::Ordering::Greater), ("max", std::cmp::Ordering::Less)] {
        class.method::<(Value, Value), Exact>(name, move |_, (left, right)| {
            Ok(if natural_order(left, right)? == loses { right } else { left })
        });
    }
    class.method::<(Decimal, Decimal), java::Array>("divideAndRemainder", |vm, (left, right)| {
        let both = [exact(left.divided_whole(&right)?, vm)?, exact(remainder(&left, &right)?, vm)?];
        Ok(Array::of(Exact::TYPE, both, vm.arena))
    });
    class.method::<(Decimal, i32), Exact>("pow", |vm, (this, exponent)| {
        exact(raised(this, exponent, Context::UNLIMITED)?, vm)
    });
    class.method::<(Decimal, i32, java::MathContext), Exact>("pow", |vm, (this, exponent, context)| {
        exact(raised(this, exponent, *context)?, vm)
    });
    class.method::<Decimal, i32>("signum", |_, this| Ok(this.unscaled.cmp(&BigInt::ZERO) as i32));
}

fn define_scaling(class: &mut Definition) {
    class.method::<Decimal, i32>("scale", |_, this| Ok(this.scale as i32));
    class.method::<Decimal, i32>("precision", |_, this| Ok(this.precision() as i32));
    class.method::<Decimal, Exact>("ulp", |vm, this| exact(Decimal::from(1).shifted(-this.scale), vm));
    class.method::<(Decimal, java::MathContext), Exact>("round", |vm, (this, context)| {
        exact(this.rounded(*context)?, vm)
    });
    class.method::<(Decimal, i32), Exact>("setScale", |vm, (this, scale)| {
        exact(this.with_scale(scale.into(), Rounding::Unnecessary)?, vm)
    });
    class.method::<(Decimal, i32, Enum<Rounding>), Exact>("setScale", |vm, (this, scale, rounding)| {
        exact(this.with_scale(scale.into(), rounding)?, vm)
    });
    class.method::<Decimal, Exact>("stripTrailingZeros", |vm, this| {
        let least = if this.unscaled.is_zero() { 0 } else { i64::MIN };
        exact(this.stripped_to(least)?, vm)
    });
    class.method::<(Decimal, i32), Exact>("scaleByPowerOfTen", |vm, (this, places)| {
        exact(this.shifted(places.into()), vm)
    });
    for (name, direction) in [("movePointRight", 1), ("movePointLeft", -1)] {
        class.method::<(Decimal, i32), Exact>(name, move |vm, (this, places)| {
            let moved = this.shifted(i64::from(places) * direction);
            exact(moved.with_scale(moved.scale.max(0), Rounding::Down)?, vm)
        });
    }
}

fn whole(number: Decimal, is_exact: bool) -> Result<BigInt, DecimalError> {
    Ok(number.with_scale(0, if is_exact { Rounding::Unnecessary } else { Rounding::Down })?.unscaled)
}

fn define_conversions(class: &mut Definition) {
    define_exact::<Decimal>(class, |this| whole(this, true), |_| failure!(ARITHMETIC, "Overflow"));
    class.method::<Decimal, Big>("toBigInteger", |vm, this| big(whole(this, false)?, vm));
    class.method::<Decimal, Big>("toBigIntegerExact", |vm, this| big(whole(this, true)?, vm));
    class.method::<Decimal, String>("toPlainString", |_, this| Ok(this.plain()?));
    class.method::<Decimal, String>("toEngineeringString", |_, this| Ok(this.scientific(3)?));
}
