//! `Number`, `Byte`, `Short`, `Integer` and `Long`.

use num_traits::{AsPrimitive, PrimInt, WrappingAdd, WrappingNeg};

use super::prelude::*;
use super::registry::Definition;
use super::signature::{Arg, Returned};
use crate::painless::runtime::cast;
use crate::painless::runtime::operators::division_by_zero;

/// All numbers.
pub(super) const NUMBER: Class = Class::new(
    "java.lang.Number",
    &[Kind::Byte, Kind::Short, Kind::Int, Kind::Long, Kind::Float, Kind::Double, Kind::BigInteger, Kind::BigDecimal],
);

/// One of Java's four signed integer types.
pub(super) trait Whole:
    for<'a> Arg<Of<'a> = Self> + for<'a> Returned<Of<'a> = Self> + PrimInt + WrappingAdd + WrappingNeg + Into<i64>
{
    const BITS: u32 = size_of::<Self>() as u32 * 8;

    fn truncating(bits: u64) -> Self;

    fn unsigned(self) -> u64 {
        self.into() as u64 & (u64::MAX >> (64 - Self::BITS))
    }
}

impl<T> Whole for T
where
    T: for<'a> Arg<Of<'a> = T> + for<'a> Returned<Of<'a> = T> + PrimInt + WrappingAdd + WrappingNeg + Into<i64>,
    u64: AsPrimitive<T>,
{
    fn truncating(bits: u64) -> Self {
        bits.as_()
    }
}

pub(super) fn define(library: &mut Library) {
    let mut class = library.define(NUMBER);
    class.method::<Value, i8>("byteValue", |_, number| Ok(cast::int_of(number) as i8));
    class.method::<Value, i16>("shortValue", |_, number| Ok(cast::int_of(number) as i16));
    class.method::<Value, i32>("intValue", |_, number| Ok(cast::int_of(number)));
    class.method::<Value, i64>("longValue", |_, number| Ok(cast::long_of(number)));
    class.method::<Value, f32>("floatValue", |_, number| Ok(cast::float_of(number)));
    class.method::<Value, f64>("doubleValue", |_, number| Ok(cast::double_of(number)));

    define_whole::<i8>(&mut library.define(Class::new("java.lang.Byte", &[Kind::Byte])), "parseByte");
    define_whole::<i16>(&mut library.define(Class::new("java.lang.Short", &[Kind::Short])), "parseShort");
    let mut class = library.define(Class::new("java.lang.Integer", &[Kind::Int]));
    define_whole::<i32>(&mut class, "parseInt");
    define_bits::<i32>(&mut class, "parseUnsignedInt");
    let mut class = library.define(Class::new("java.lang.Long", &[Kind::Long]));
    define_whole::<i64>(&mut class, "parseLong");
    define_bits::<i64>(&mut class, "parseUnsignedLong");
}

fn define_whole<T: Whole>(class: &mut Definition, parse_name: &'static str) {
    class.constant::<T>("MIN_VALUE", |_| T::min_value());
    class.constant::<T>("MAX_VALUE", |_| T::max_value());
    class.constant::<i32>("SIZE", |_| T::BITS as i32);
    class.constant::<usize>("BYTES", |_| size_of::<T>());
    class.function::<Option<&str>, T>(parse_name, |_, text| parse(text, 10));
    class.function::<(Option<&str>, i32), T>(parse_name, |_, (text, radix)| parse(text, radix));
    class.function::<(Option<&str>, i32), T>("valueOf", |_, (text, radix)| parse(text, radix));
    class.function::<T, T>("valueOf", |_, number| Ok(number));
    class.function::<&str, T>("decode", |vm, text| decode(text, vm));
    class.function::<T, &str>("toString", |vm, number| Value::Long(number.into()).to_text(vm.arena));
    class.function::<T, i32>("hashCode", |vm, number| Ok(T::value(number, vm.arena).java_hash()));
    class.function::<(T, T), i32>("compare", |_, (left, right)| Ok(left.cmp(&right) as i32));
    class.method::<(T, T), i32>("compareTo", |_, (left, right)| Ok(left.cmp(&right) as i32));
    if T::BITS < 64 {
        class.function::<T, i64>("toUnsignedLong", |_, number| Ok(number.unsigned() as i64));
    }
    if T::BITS < 32 {
        class.function::<T, i32>("toUnsignedInt", |_, number| Ok(number.unsigned() as i32));
    }
}

/// What only `Integer` and `Long` have.
fn define_bits<T: Whole>(class: &mut Definition, parse_name: &'static str) {
    class.function::<Option<&str>, T>(parse_name, |_, text| parse_unsigned(text, 10));
    class.function::<(Option<&str>, i32), T>(parse_name, |_, (text, radix)| parse_unsigned(text, radix));
    for (name, radix) in [("toBinaryString", 2), ("toOctalString", 8), ("toHexString", 16), ("toUnsignedString", 10)] {
        class.function::<T, String>(name, move |_, number| Ok(digits("", number.unsigned(), radix)));
    }
    class.function::<(T, i32), String>("toUnsignedString", |_, (number, radix)| {
        Ok(digits("", number.unsigned(), radix))
    });
    class.function::<(T, i32), String>("toString", |_, (number, radix)| {
        let number: i64 = number.into();
        Ok(digits(if number < 0 { "-" } else { "" }, number.unsigned_abs(), radix))
    });
    class.function::<(T, T), T>("min", |_, (left, right)| Ok(left.min(right)));
    class.function::<(T, T), T>("max", |_, (left, right)| Ok(left.max(right)));
    class.function::<(T, T), T>("sum", |_, (left, right)| Ok(left.wrapping_add(&right)));
    class.function::<T, i32>("signum", |_, number| Ok(number.cmp(&T::zero()) as i32));
    class.function::<T, i32>("bitCount", |_, number| Ok(number.count_ones() as i32));
    class.function::<T, i32>("numberOfLeadingZeros", |_, number| Ok(number.leading_zeros() as i32));
    class.function::<T, i32>("numberOfTrailingZeros", |_, number| Ok(number.trailing_zeros() as i32));
    class.function::<T, T>("highestOneBit", |_, number| {
        Ok(T::truncating(number.unsigned().checked_ilog2().map_or(0, |bit| 1 << bit)))
    });
    class.function::<T, T>("lowestOneBit", |_, number| Ok(number & number.wrapping_neg()));
    class.function::<T, T>("reverse", |_, number| Ok(number.reverse_bits()));
    class.function::<T, T>("reverseBytes", |_, number| Ok(number.swap_bytes()));
    class.function::<(T, i32), T>("rotateLeft", |_, (number, distance)| Ok(number.rotate_left(distance as u32)));
    class.function::<(T, i32), T>("rotateRight", |_, (number, distance)| Ok(number.rotate_right(distance as u32)));
    class.function::<(T, T), i32>("compareUnsigned", |_, (left, right)| {
        Ok(left.unsigned().cmp(&right.unsigned()) as i32)
    });
    for (name, divide) in
        [("divideUnsigned", u64::checked_div as fn(_, _) -> _), ("remainderUnsigned", u64::checked_rem)]
    {
        class.function::<(T, T), T>(name, move |_, (left, right)| {
            divide(left.unsigned(), right.unsigned()).map(T::truncating).ok_or_else(division_by_zero)
        });
    }
}

fn digits(sign: &str, mut magnitude: u64, radix: i32) -> String {
    let radix = if (2..=36).contains(&radix) { radix as u64 } else { 10 };
    let mut reversed = Vec::new();
    while reversed.is_empty() || magnitude > 0 {
        reversed.extend(char::from_digit((magnitude % radix) as u32, radix as u32));
        magnitude /= radix;
    }
    sign.chars().chain(reversed.into_iter().rev()).collect()
}

/// The failure for text that is not a number.
#[cold]
pub(super) fn not_a_number(text: &str, radix: u32) -> Failure<'_> {
    match radix {
        10 => crate::transforms::convert::not_a_number(text),
        _ => failure!(NUMBER_FORMAT, "For input string: \"{text}\" under radix {radix}"),
    }
}

fn checked(text: Option<&str>, radix: i32) -> Outcome<'_, (&str, u32)> {
    match (text, radix) {
        (None, _) => Err(failure!(NUMBER_FORMAT, "Cannot parse null string")),
        (_, ..2) => Err(failure!(NUMBER_FORMAT, "radix {radix} less than Character.MIN_RADIX")),
        (_, 37..) => Err(failure!(NUMBER_FORMAT, "radix {radix} greater than Character.MAX_RADIX")),
        (Some(text), _) => Ok((text, radix as u32)),
    }
}

/// `parseInt` and its like.
pub(super) fn parse<T: Whole>(text: Option<&str>, radix: i32) -> Outcome<'_, T> {
    let (text, radix) = checked(text, radix)?;
    T::from_str_radix(text, radix).map_err(|_| match i32::from_str_radix(text, radix) {
        Ok(_) => failure!(NUMBER_FORMAT, "Value out of range. Value:\"{text}\" Radix:{radix}"),
        Err(_) => not_a_number(text, radix),
    })
}

fn parse_unsigned<T: Whole>(text: Option<&str>, radix: i32) -> Outcome<'_, T> {
    let (text, radix) = checked(text, radix)?;
    if text.starts_with('-') {
        return Err(failure!(NUMBER_FORMAT, "Illegal leading minus sign on unsigned string {text}."));
    }
    let number = u128::from_str_radix(text, radix).map_err(|_| not_a_number(text, radix))?;
    if number >> T::BITS != 0 {
        return Err(failure!(NUMBER_FORMAT, "String value {text} exceeds range of unsigned {}.", T::TYPE));
    }
    Ok(T::truncating(number as u64))
}

/// Reads a number that is decimal, hexadecimal after `0x` or `#`, or octal after `0`.
fn decode<'a, T: Whole>(text: &'a str, vm: &Vm<'a>) -> Outcome<'a, T> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        _ if text.is_empty() => return Err(failure!(NUMBER_FORMAT, "Zero length string")),
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'#', ..] => (16, &unsigned[1..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    if digits.starts_with(['+', '-']) {
        return Err(failure!(NUMBER_FORMAT, "Sign character in wrong position"));
    }
    parse(Some(if text.starts_with('-') { vm.arena.format(format_args!("-{digits}"))? } else { digits }), radix)
}
