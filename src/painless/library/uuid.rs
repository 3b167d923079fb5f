//! `UUID`.

use std::cmp::Ordering;

use ::uuid::{Builder, Uuid};

use super::prelude::*;
use crate::hashing::digest::Algorithm;

const CLASS: Class = Class::new("java.util.UUID", &[Kind::Uuid]);

fn halves(id: &Uuid) -> [i64; 2] {
    <[u64; 2]>::from(id.as_u64_pair()).map(u64::cast_signed)
}

impl Instance<'_> for Uuid {
    const IS_TEXT_IN_JSON: bool = true;

    fn class_name(&self) -> &'static str {
        CLASS.name
    }

    fn write(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self}")
    }

    fn equals(&self, other: &Self) -> bool {
        self == other
    }

    fn hash(&self) -> i32 {
        let [high, low] = halves(self);
        Value::Long(high ^ low).java_hash()
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        Some(halves(self).cmp(&halves(other)))
    }
}

/// Java takes any five groups of hexadecimal digits, short or long.
fn parse(text: &str) -> Outcome<'_, Uuid> {
    if text.len() > 36 {
        return Err(failure!(ILLEGAL_ARGUMENT, "UUID string too large"));
    }
    if text.split('-').count() != 5 {
        return Err(failure!(ILLEGAL_ARGUMENT, "Invalid UUID string: {text}"));
    }
    let bits = text.split('-').zip([32, 16, 16, 16, 48]).try_fold(0, |bits: u128, (group, width)| {
        let number = super::integer::parse::<i64>(Some(group), 16)?;
        Ok(bits << width | number as u128 & ((1 << width) - 1))
    });
    bits.map(Uuid::from_u128)
}

pub(super) fn define(library: &mut Library) {
    type This = java::Uuid;
    let mut class = library.define(CLASS);
    class.constructor::<(i64, i64), This>(|_, (high, low)| Ok(Uuid::from_u64_pair(high as u64, low as u64)));
    class.function::<&str, This>("fromString", |_, text| parse(text));
    class.function::<(), This>("randomUUID", |_, ()| {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| failure!(ILLEGAL_STATE, "no random bytes: {error}"))?;
        Ok(Builder::from_random_bytes(bytes).into_uuid())
    });
    class.function::<java::Array, This>("nameUUIDFromBytes", |_, name| {
        let hash = Algorithm::Md5.digest(&name.to_bytes());
        Ok(Builder::from_md5_bytes(std::array::from_fn(|index| hash[index])).into_uuid())
    });
    class.method::<This, i64>("getMostSignificantBits", |_, this| Ok(halves(this)[0]));
    class.method::<This, i64>("getLeastSignificantBits", |_, this| Ok(halves(this)[1]));
    class.method::<This, usize>("version", |_, this| Ok(this.get_version_num()));
    class.method::<This, i32>("variant", |_, this| Ok([0, 0, 0, 0, 2, 2, 6, 7][usize::from(this.as_bytes()[8] >> 5)]));
}
