//! `Float` and `Double`.

use std::str::FromStr;

use num_traits::Float;

use super::math::{larger, smaller};
use super::prelude::*;
use super::registry::Definition;
use super::signature::{Arg, Returned};
use crate::transforms::convert;

pub(super) fn define(library: &mut Library) {
    let mut class = library.define(Class::new("java.lang.Float", &[Kind::Float]));
    define_floating::<f32>(&mut class, "parseFloat");
    class.function::<i32, f32>("intBitsToFloat", |_, bits| Ok(f32::from_bits(bits as u32)));
    for name in ["floatToIntBits", "floatToRawIntBits"] {
        class.function::<f32, i32>(name, |_, number| Ok(number.to_bits() as i32));
    }

    let mut class = library.define(Class::new("java.lang.Double", &[Kind::Double]));
    define_floating::<f64>(&mut class, "parseDouble");
    class.function::<i64, f64>("longBitsToDouble", |_, bits| Ok(f64::from_bits(bits as u64)));
    for name in ["doubleToLongBits", "doubleToRawLongBits"] {
        class.function::<f64, i64>(name, |_, number| Ok(number.to_bits() as i64));
    }
}

fn define_floating<T>(class: &mut Definition, parse_name: &'static str)
where
    T: for<'a> Arg<Of<'a> = T> + for<'a> Returned<Of<'a> = T> + Float + FromStr + Into<f64> + Send + Sync,
{
    for (name, constant) in [
        ("MAX_VALUE", T::max_value()),
        ("MIN_VALUE", T::min_positive_value() * T::epsilon()),
        ("MIN_NORMAL", T::min_positive_value()),
        ("POSITIVE_INFINITY", T::infinity()),
        ("NEGATIVE_INFINITY", T::neg_infinity()),
        ("NaN", T::nan()),
    ] {
        class.constant::<T>(name, move |_| constant);
    }
    class.constant::<usize>("SIZE", |_| size_of::<T>() * 8);
    class.constant::<usize>("BYTES", |_| size_of::<T>());
    class.function::<&str, T>(parse_name, |_, text| convert::float(text));
    class.function::<T, T>("valueOf", |_, number| Ok(number));
    class.function::<T, &str>("toString", |vm, number| T::value(number, vm.arena).to_text(vm.arena));
    class.function::<T, i32>("hashCode", |vm, number| Ok(T::value(number, vm.arena).java_hash()));
    class.function::<(T, T), i32>("compare", |_, (left, right)| Ok(compare(left.into(), right.into())));
    class.method::<(T, T), i32>("compareTo", |_, (left, right)| Ok(compare(left.into(), right.into())));
    class.function::<(T, T), T>("max", |_, (left, right)| Ok(larger(left, right)));
    class.function::<(T, T), T>("min", |_, (left, right)| Ok(smaller(left, right)));
    class.function::<(T, T), T>("sum", |_, (left, right)| Ok(left + right));
    class.function::<T, bool>("isFinite", |_, number| Ok(number.is_finite()));
    for (name, test) in [("isNaN", T::is_nan as fn(T) -> bool), ("isInfinite", T::is_infinite)] {
        class.function::<T, bool>(name, move |_, number| Ok(test(number)));
        class.method::<T, bool>(name, move |_, number| Ok(test(number)));
    }
}

/// Java's total order, in which every NaN is above infinity.
fn compare(left: f64, right: f64) -> i32 {
    let canonical = |number: f64| if number.is_nan() { f64::NAN.abs() } else { number };
    canonical(left).total_cmp(&canonical(right)) as i32
}
