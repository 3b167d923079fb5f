//! `BigInteger`. A value holds its digits, which each method reads and writes again.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Num, One, Signed, ToPrimitive, Zero};

use super::integer::not_a_number;
use super::prelude::*;
use super::registry::Definition;
use super::signature::{Arg, Returned, mismatch};
use crate::java::decimal::{DecimalError, MAX_BITS, MAX_DIGITS, allow_bits};
use crate::painless::runtime::cast::to_numeric;

const CLASS: Class = Class::new("java.math.BigInteger", &[Kind::BigInteger]);
/// The budget's units for each digit that is read or written.
const DIGIT_COST: usize = 8;

impl From<DecimalError> for Failure<'_> {
    fn from(error: DecimalError) -> Self {
        match error {
            DecimalError::TooLarge => failure!(LIMIT, "{error}"),
            DecimalError::Malformed => failure!(NUMBER_FORMAT, "{error}"),
            _ => failure!(ARITHMETIC, "{error}"),
        }
    }
}

/// Pays for work on the number that `digits` spell.
pub(super) fn paid<'a>(digits: &'a str, vm: &Vm<'a>) -> Outcome<'a, &'a str> {
    vm.arena.spend(digits.len() * DIGIT_COST).map(|()| digits)
}

impl Arg for BigInt {
    type Of<'a> = Self;

    fn of<'a>(value: Value<'a>, vm: &Vm<'a>) -> Outcome<'a, Self> {
        let Value::BigInteger(digits) = value else { return Err(mismatch(value, CLASS.name)) };
        parse(paid(digits, vm)?, 10)
    }
}

/// A result of this class.
pub(super) enum Big {}

impl Returned for Big {
    type Of<'a> = Value<'a>;
    const TYPE: Type = Type::class(&CLASS);

    fn value<'a>(result: Value<'a>, _: &'a Arena) -> Value<'a> {
        result
    }
}

/// `number` as a value, if it is within the limit.
pub(super) fn big<'a>(number: impl Into<BigInt>, vm: &Vm<'a>) -> Outcome<'a> {
    let number: BigInt = number.into();
    allow_bits(number.bits())?;
    paid(vm.arena.format(number)?, vm).map(Value::BigInteger)
}

fn parse(text: &str, radix: i32) -> Outcome<'_, BigInt> {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    match radix {
        ..2 | 37.. => Err(failure!(NUMBER_FORMAT, "Radix out of range")),
        _ if digits.is_empty() => Err(failure!(NUMBER_FORMAT, "Zero length BigInteger")),
        _ if digits.contains(['+', '-']) => Err(failure!(NUMBER_FORMAT, "Illegal embedded sign character")),
        _ if digits.len() > if radix < 10 { MAX_BITS as usize } else { MAX_DIGITS + 1 } => {
            Err(DecimalError::TooLarge.into())
        }
        _ => {
            let number = BigInt::from_str_radix(text, radix as u32).ok().filter(|_| !digits.contains('_'));
            number.ok_or_else(|| not_a_number(digits, radix as u32))
        }
    }
}

fn divisor<'a>(number: BigInt) -> Outcome<'a, BigInt> {
    if number.is_zero() { Err(failure!(ARITHMETIC, "BigInteger divide by zero")) } else { Ok(number) }
}

fn modulus<'a>(number: BigInt) -> Outcome<'a, BigInt> {
    if number.is_positive() { Ok(number) } else { Err(failure!(ARITHMETIC, "BigInteger: modulus not positive")) }
}

fn inverse<'a>(number: &BigInt, modulus: &BigInt) -> Outcome<'a, BigInt> {
    number.mod_floor(modulus).modinv(modulus).ok_or_else(|| failure!(ARITHMETIC, "BigInteger not invertible."))
}

/// `base` to the power of `exponent`, which is refused before the work if it would be too large.
pub(super) fn power<'a>(base: &BigInt, exponent: u32) -> Outcome<'a, BigInt> {
    allow_bits(base.bits().saturating_sub(1) * u64::from(exponent))?;
    Ok(base.pow(exponent))
}

pub(super) fn define(library: &mut Library) {
    let mut class = library.define(CLASS);
    for (name, digits) in [("ZERO", "0"), ("ONE", "1"), ("TEN", "10")] {
        class.constant::<Big>(name, move |_| Value::BigInteger(digits));
    }
    class.constructor::<&str, Big>(|vm, text| big(parse(text, 10)?, vm));
    class.constructor::<(&str, i32), Big>(|vm, (text, radix)| big(parse(text, radix)?, vm));
    class.function::<i64, Big>("valueOf", |vm, number| big(number, vm));
    class.method::<(BigInt, i32), String>("toString", |_, (this, radix)| {
        Ok(this.to_str_radix(if (2..=36).contains(&radix) { radix as u32 } else { 10 }))
    });
    class
        .method::<BigInt, java::Array>("toByteArray", |vm, this| Array::of_bytes(&this.to_signed_bytes_be(), vm.arena));
    define_exact::<BigInt>(&mut class, Ok, |class| failure!(ARITHMETIC, "BigInteger out of {class} range"));
    define_arithmetic(&mut class);
    define_bits(&mut class);
}

/// Adds `longValueExact` and its like.
pub(super) fn define_exact<T: for<'a> Arg<Of<'a> = T>>(
    class: &mut Definition,
    whole: fn(T) -> Result<BigInt, DecimalError>,
    overflow: for<'a> fn(&'a str) -> Failure<'a>,
) {
    for (name, kind) in [
        ("byteValueExact", Kind::Byte),
        ("shortValueExact", Kind::Short),
        ("intValueExact", Kind::Int),
        ("longValueExact", Kind::Long),
    ] {
        class.method::<T, Value>(name, move |_, this| {
            let long = whole(this)?.to_i64();
            let narrowed = long.map(|long| to_numeric(long.into(), kind)).filter(|narrowed| narrowed.as_i64() == long);
            narrowed.ok_or_else(|| overflow(kind.keyword().unwrap_or_default()))
        });
    }
}

fn define_arithmetic(class: &mut Definition) {
    type Binary = fn(BigInt, BigInt) -> Outcome<'static, BigInt>;
    let operations: [(&str, Binary); 14] = [
        ("add", |left, right| Ok(left + right)),
        ("subtract", |left, right| Ok(left - right)),
        ("multiply", |left, right| Ok(left * right)),
        ("divide", |left, right| Ok(left / divisor(right)?)),
        ("remainder", |left, right| Ok(left % divisor(right)?)),
        ("mod", |left, right| Ok(left.mod_floor(&modulus(right)?))),
        ("modInverse", |left, right| inverse(&left, &modulus(right)?)),
        ("gcd", |left, right| Ok(left.gcd(&right))),
        ("min", |left, right| Ok(left.min(right))),
        ("max", |left, right| Ok(left.max(right))),
        ("and", |left, right| Ok(left & right)),
        ("andNot", |left, right| Ok(left & !right)),
        ("or", |left, right| Ok(left | right)),
        ("xor", |left, right| Ok(left ^ right)),
    ];
    for (name, operation) in operations {
        class.method::<(BigInt, BigInt), Big>(name, move |vm, (left, right)| big(operation(left, right)?, vm));
    }
    class.method::<BigInt, Big>("abs", |vm, this| big(this.abs(), vm));
    class.method::<BigInt, Big>("negate", |vm, this| big(-this, vm));
    class.method::<BigInt, i32>("signum", |_, this| Ok(this.cmp(&BigInt::ZERO) as i32));
    class.method::<(BigInt, BigInt), java::Array>("divideAndRemainder", |vm, (this, other)| {
        let (quotient, rest) = this.div_rem(&divisor(other)?);
        Ok(Array::of(Big::TYPE, [big(quotient, vm)?, big(rest, vm)?], vm.arena))
    });
    class.method::<(BigInt, i32), Big>("pow", |vm, (this, exponent)| {
        big(power(&this, exponent.try_into().map_err(|_| failure!(ARITHMETIC, "Negative exponent"))?)?, vm)
    });
    class.method::<(BigInt, BigInt, BigInt), Big>("modPow", |vm, (this, exponent, divisor)| {
        let divisor = modulus(divisor)?;
        let base = if exponent.is_negative() { inverse(&this, &divisor)? } else { this };
        // Square and multiply here, not in the library, so that the clock is read between the steps.
        let (exponent, mut result) = (exponent.abs(), BigInt::one() % &divisor);
        for bit in (0..exponent.bits()).rev() {
            vm.arena.spend((divisor.bits() + base.bits()) as usize)?;
            result = (&result * &result).mod_floor(&divisor);
            if exponent.bit(bit) {
                result = (result * &base).mod_floor(&divisor);
            }
        }
        big(result, vm)
    });
}

fn define_bits(class: &mut Definition) {
    let without_sign = |this: BigInt| if this.is_negative() { !this } else { this };
    class.method::<BigInt, Big>("not", |vm, this| big(!this, vm));
    class.method::<BigInt, usize>("bitLength", move |_, this| Ok(without_sign(this).bits() as usize));
    class.method::<BigInt, usize>("bitCount", move |_, this| Ok(without_sign(this).magnitude().count_ones() as usize));
    class.method::<BigInt, i32>("getLowestSetBit", |_, this| Ok(this.trailing_zeros().map_or(-1, |bit| bit as i32)));
    for (name, direction) in [("shiftLeft", 1), ("shiftRight", -1)] {
        class.method::<(BigInt, i32), Big>(name, move |vm, (this, distance)| match i64::from(distance) * direction {
            left @ 0.. if !this.is_zero() => {
                allow_bits(left as u64).map_err(Failure::from).and_then(|()| big(this << left, vm))
            }
            right => big(this >> right.unsigned_abs(), vm),
        });
    }
    let address = |bit: i32| u64::try_from(bit).map_err(|_| failure!(ARITHMETIC, "Negative bit address"));
    class.method::<(BigInt, i32), bool>("testBit", move |_, (this, bit)| Ok(this.bit(address(bit)?)));
    for (name, state) in [("setBit", Some(true)), ("clearBit", Some(false)), ("flipBit", None)] {
        class.method::<(BigInt, i32), Big>(name, move |vm, (mut this, bit)| {
            let bit = address(bit)?;
            allow_bits(bit)?;
            this.set_bit(bit, state.unwrap_or(!this.bit(bit)));
            big(this, vm)
        });
    }
}
