//! Amounts of time: Java's `Duration`, which is exact, and `Period`, which is of the calendar.

use std::fmt;

use super::arithmetic::Unit;
use super::civil::{LocalDate, NANOS_PER_SECOND};
use super::error::DateError;

const SECOND: i128 = NANOS_PER_SECOND as i128;

/// A number of nanoseconds whose whole seconds fit a `long`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Duration {
    seconds: i64,
    nano: u32,
}

impl Duration {
    /// A length of `nanos`.
    pub fn of_nanos(nanos: i128) -> Result<Self, DateError> {
        let seconds = nanos.div_euclid(SECOND).try_into().map_err(|_| DateError::Overflow)?;
        Ok(Self { seconds, nano: nanos.rem_euclid(SECOND) as u32 })
    }

    /// Its length.
    pub fn nanos(self) -> i128 {
        i128::from(self.seconds) * SECOND + i128::from(self.nano)
    }

    /// Its whole seconds, rounded down.
    pub fn seconds(self) -> i64 {
        self.seconds
    }

    /// The nanoseconds after [`Duration::seconds`].
    pub fn nano(self) -> u32 {
        self.nano
    }

    /// A duration that is `amount` units longer.
    pub fn plus(self, amount: i128, unit: Unit) -> Result<Self, DateError> {
        if unit > Unit::Days {
            return Err(DateError::Unsupported("Unit must not have an estimated duration"));
        }
        Self::of_nanos(self.nanos() + amount * unit.nanos())
    }

    /// Reads ISO 8601's `PnDTnHnMn.nS`.
    pub fn parse(text: &str) -> Option<Self> {
        let (sign, body) = after_designator(text)?;
        let (days, time) = body.split_once(['T', 't']).map_or((body, None), |(days, time)| (days, Some(time)));
        let ([days], [hours, minutes, seconds]) = (numbers(days, *b"D")?, numbers(time.unwrap_or(""), *b"HMS")?);
        let (seconds, decimals) = seconds.split_once(['.', ',']).unwrap_or((seconds, ""));
        if time == Some("") || decimals.len() > 9 || !decimals.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let fraction = format!("{decimals:0<9}").parse::<i128>().ok()?;
        let mut nanos = if seconds.starts_with('-') { -fraction } else { fraction };
        for (count, unit) in
            [(days, Unit::Days), (hours, Unit::Hours), (minutes, Unit::Minutes), (seconds, Unit::Seconds)]
        {
            nanos += i128::from(count.parse::<i64>().ok()?) * unit.nanos();
        }
        Self::of_nanos(nanos * i128::from(sign)).ok()
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, length) = (if self.seconds < 0 { "-" } else { "" }, self.nanos().abs());
        let (seconds, nano) = (length / SECOND, length % SECOND);
        out.write_str("PT")?;
        for (count, letter) in [(seconds / 3600, 'H'), (seconds / 60 % 60, 'M')] {
            if count != 0 {
                write!(out, "{sign}{count}{letter}")?;
            }
        }
        match (seconds % 60, nano) {
            (0, 0) if seconds != 0 => Ok(()),
            (seconds, 0) => write!(out, "{sign}{seconds}S"),
            (seconds, _) => write!(out, "{sign}{seconds}.{}S", format!("{nano:09}").trim_end_matches('0')),
        }
    }
}

/// Years, months and days, each with a sign of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Period(pub [i32; 3]);

impl Period {
    /// What its three numbers count.
    pub const UNITS: [Unit; 3] = [Unit::Years, Unit::Months, Unit::Days];

    /// A period of years, months and days, if each fits an `int`.
    pub fn new(counts: [i64; 3]) -> Result<Self, DateError> {
        let [years, months, days] = counts.map(|count| i32::try_from(count).map_err(|_| DateError::Overflow));
        Ok(Self([years?, months?, days?]))
    }

    /// Whole months, as years and months, and `days`.
    pub fn normalized(months: i64, days: i64) -> Result<Self, DateError> {
        Self::new([months / 12, months % 12, days])
    }

    /// The whole months from `start` to `end`, and the days that are left.
    pub fn between(start: LocalDate, end: LocalDate) -> Result<Self, DateError> {
        let (months, days) =
            (end.proleptic_month() - start.proleptic_month(), i64::from(end.day) - i64::from(start.day));
        match (months.signum(), days.signum()) {
            (1, -1) => Self::normalized(months - 1, end.epoch_day() - start.plus_months(months - 1)?.epoch_day()),
            (-1, 1) => Self::normalized(months + 1, days - end.length_of_month()),
            _ => Self::normalized(months, days),
        }
    }

    /// Its years and months, in months.
    pub fn total_months(self) -> i64 {
        i64::from(self.0[0]) * 12 + i64::from(self.0[1])
    }

    /// Reads ISO 8601's `PnYnMnWnD`.
    pub fn parse(text: &str) -> Option<Self> {
        let (sign, body) = after_designator(text)?;
        let [years, months, weeks, days] =
            numbers(body, *b"YMWD")?.map(|count| count.parse::<i32>().ok().map(|count| i64::from(count) * sign));
        Self::new([years?, months?, weeks? * 7 + days?]).ok()
    }
}

impl fmt::Display for Period {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if *self == Self::default() { "P0D" } else { "P" })?;
        let mut counts = self.0.iter().zip(['Y', 'M', 'D']).filter(|(count, _)| **count != 0);
        counts.try_for_each(|(count, letter)| write!(out, "{count}{letter}"))
    }
}

/// The sign before the `P`, and what follows it.
fn after_designator(text: &str) -> Option<(i64, &str)> {
    let body = text.strip_prefix(['+', '-']).unwrap_or(text).strip_prefix(['P', 'p'])?;
    (!body.is_empty()).then_some((if text.starts_with('-') { -1 } else { 1 }, body))
}

/// What stands before each of `letters`, which come in this order or are left out.
fn numbers<const N: usize>(mut text: &str, letters: [u8; N]) -> Option<[&str; N]> {
    let numbers = letters.map(|letter| {
        let end = text.bytes().position(|byte| byte.eq_ignore_ascii_case(&letter));
        end.map_or("0", |end| {
            let number = &text[..end];
            text = &text[end + 1..];
            number
        })
    });
    text.is_empty().then_some(numbers)
}
