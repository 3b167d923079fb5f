//! Dates and times of day without a zone, in the proleptic Gregorian calendar.

use std::fmt;

use super::digits::Digits;
use super::error::DateError;
use super::field::{Field, MAX_YEAR};
use super::week::WeekRule;

pub(super) const SECONDS_PER_DAY: i64 = 86_400;
pub(super) const NANOS_PER_SECOND: i64 = 1_000_000_000;
/// The Modified Julian Day of 1970-01-01.
pub(super) const JULIAN_EPOCH: i64 = 40_587;
/// The calendar repeats itself, weekdays included, after this many days: 400 years.
pub(super) const DAYS_PER_CYCLE: i64 = 146_097;
/// Days from 0000-03-01 to 1970-01-01. Counting years from March puts the leap day last.
const DAYS_BEFORE_EPOCH: i64 = 719_468;

/// A day of the calendar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LocalDate {
    pub(super) year: i32,
    pub(super) month: u8,
    pub(super) day: u8,
}

impl LocalDate {
    pub const EPOCH: Self = Self { year: 1970, month: 1, day: 1 };
    pub const MIN: Self = Self { year: -MAX_YEAR as i32, month: 1, day: 1 };
    pub const MAX: Self = Self { year: MAX_YEAR as i32, month: 12, day: 31 };

    /// The date, if the calendar has it.
    #[inline]
    pub fn new(year: i64, month: i64, day: i64) -> Result<Self, DateError> {
        let year = Field::Year.check(year)? as i32;
        let (month, day) = (Field::MonthOfYear.check(month)? as u8, Field::DayOfMonth.check(day)? as u8);
        let date = Self { year, month, day };
        if i64::from(day) <= date.length_of_month() { Ok(date) } else { Err(DateError::NoSuchDay { year, month, day }) }
    }

    /// The date, or the last of its month if that is shorter.
    pub fn clamped(year: i64, month: i64, day: i64) -> Result<Self, DateError> {
        let first = Self::new(year, month, 1)?;
        Ok(Self { day: Field::DayOfMonth.check(day)?.min(first.length_of_month()) as u8, ..first })
    }

    /// The date that is day number `day` of `year`.
    pub fn of_year_day(year: i64, day: i64) -> Result<Self, DateError> {
        let first = Self::new(year, 1, 1)?;
        match Field::DayOfYear.check(day)? > first.length_of_year() {
            true => Err(DateError::NoLeapDay { year: first.year }),
            false => first.plus_days(day - 1),
        }
    }

    /// The date that is `days` after 1970-01-01.
    pub fn of_epoch_day(days: i64) -> Result<Self, DateError> {
        Field::EpochDay.check(days).map(Self::at_epoch_day)
    }

    /// The date `days` later.
    pub fn plus_days(self, days: i64) -> Result<Self, DateError> {
        Self::of_epoch_day(self.epoch_day().checked_add(days).ok_or(DateError::Overflow)?)
    }

    /// The same day `months` later, or the last of that month.
    pub fn plus_months(self, months: i64) -> Result<Self, DateError> {
        let month = self.proleptic_month().checked_add(months).ok_or(DateError::Overflow)?;
        Self::clamped(month.div_euclid(12), month.rem_euclid(12) + 1, self.day.into())
    }

    /// The year, in which 0 is 1 BC.
    pub fn year(self) -> i64 {
        self.year.into()
    }

    /// Whether its year has a 29th of February.
    pub fn is_leap_year(self) -> bool {
        self.year % 4 == 0 && (self.year % 100 != 0 || self.year % 400 == 0)
    }

    /// The number of days in its month.
    pub fn length_of_month(self) -> i64 {
        match self.month {
            2 => 28 + i64::from(self.is_leap_year()),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        }
    }

    /// The number of days in its year.
    pub fn length_of_year(self) -> i64 {
        365 + i64::from(self.is_leap_year())
    }

    /// Monday is 1 and Sunday 7.
    pub fn day_of_week(self) -> i64 {
        (self.epoch_day() + 3).rem_euclid(7) + 1
    }

    pub(super) fn proleptic_month(self) -> i64 {
        self.year() * 12 + i64::from(self.month) - 1
    }

    /// Its number among the days from the first of `month`.
    fn day_since(self, month: u8) -> i64 {
        self.epoch_day() - Self { month, day: 1, ..self }.epoch_day() + 1
    }

    /// The value of a field, if it is one of a date.
    pub fn get(self, field: Field, weeks: WeekRule) -> Option<i64> {
        let day = i64::from(self.day);
        Some(match field {
            Field::Year => self.year(),
            Field::YearOfEra if self.year < 1 => 1 - self.year(),
            Field::YearOfEra => self.year(),
            Field::Era => (self.year >= 1).into(),
            Field::MonthOfYear => self.month.into(),
            Field::ProlepticMonth => self.proleptic_month(),
            Field::DayOfMonth => day,
            Field::DayOfYear => self.day_since(1),
            Field::DayOfWeek => self.day_of_week(),
            Field::EpochDay => self.epoch_day(),
            Field::ModifiedJulianDay => self.epoch_day() + JULIAN_EPOCH,
            Field::AlignedDayOfWeekInMonth => (day - 1) % 7 + 1,
            Field::AlignedDayOfWeekInYear => (self.day_since(1) - 1) % 7 + 1,
            Field::AlignedWeekOfMonth => (day - 1) / 7 + 1,
            Field::AlignedWeekOfYear => (self.day_since(1) - 1) / 7 + 1,
            Field::QuarterOfYear => self.month.div_ceil(3).into(),
            Field::DayOfQuarter => self.day_since(self.month - (self.month - 1) % 3),
            Field::LocalDayOfWeek => weeks.day_of_week(self),
            Field::WeekOfMonth => weeks.week_since(Self { day: 1, ..self }, self),
            Field::WeekOfYear => weeks.week_since(Self { month: 1, day: 1, ..self }, self),
            Field::WeekOfWeekBasedYear => weeks.year_and_week(self).1,
            Field::WeekBasedYear => weeks.year_and_week(self).0,
            _ => return None,
        })
    }

    /// Days since 1970-01-01.
    pub fn epoch_day(self) -> i64 {
        let year = i64::from(self.year) - i64::from(self.month <= 2);
        let year_of_cycle = year.rem_euclid(400);
        let day_of_year = (153 * ((i64::from(self.month) + 9) % 12) + 2) / 5 + i64::from(self.day) - 1;
        let day_of_cycle = year_of_cycle * 365 + year_of_cycle / 4 - year_of_cycle / 100 + day_of_year;
        year.div_euclid(400) * DAYS_PER_CYCLE + day_of_cycle - DAYS_BEFORE_EPOCH
    }

    /// The caller has checked that the year fits.
    pub(super) fn at_epoch_day(epoch_day: i64) -> Self {
        let days = epoch_day + DAYS_BEFORE_EPOCH;
        let day_of_cycle = days.rem_euclid(DAYS_PER_CYCLE) as u32;
        let year_of_cycle = (day_of_cycle - day_of_cycle / 1460 + day_of_cycle / 36_524 - day_of_cycle / 146_096) / 365;
        let day_of_year = day_of_cycle - (365 * year_of_cycle + year_of_cycle / 4 - year_of_cycle / 100);
        let months_since_march = (5 * day_of_year + 2) / 153;
        let month = ((months_since_march + 2) % 12 + 1) as u8;
        let year = days.div_euclid(DAYS_PER_CYCLE) * 400 + i64::from(year_of_cycle) + i64::from(month <= 2);
        Self { year: year as i32, month, day: (day_of_year - (153 * months_since_march + 2) / 5 + 1) as u8 }
    }

    pub(super) fn lay_out(self, text: &mut Digits) -> &mut Digits {
        let year = self.year.unsigned_abs();
        match self.year {
            0..=9999 => text.fixed(year / 100, 2),
            _ => {
                text.byte(if self.year < 0 { b'-' } else { b'+' }).fixed(year / 100, year.ilog10().max(3) as usize - 1)
            }
        };
        text.triple([year % 100, self.month.into(), self.day.into()], b'-')
    }
}

impl fmt::Display for LocalDate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lay_out(&mut Digits::new()).write_to(out)
    }
}

/// A time of day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LocalTime {
    pub(super) second_of_day: u32,
    pub(super) nano: u32,
}

impl LocalTime {
    pub const MIDNIGHT: Self = Self { second_of_day: 0, nano: 0 };
    pub const NOON: Self = Self { second_of_day: 43_200, nano: 0 };
    pub const MAX: Self = Self { second_of_day: 86_399, nano: 999_999_999 };

    /// The time, if each part is in range.
    #[inline]
    pub fn new(hour: i64, minute: i64, second: i64, nano: i64) -> Result<Self, DateError> {
        let minutes = Field::HourOfDay.check(hour)? * 60 + Field::MinuteOfHour.check(minute)?;
        let second_of_day = (minutes * 60 + Field::SecondOfMinute.check(second)?) as u32;
        Ok(Self { second_of_day, nano: Field::NanoOfSecond.check(nano)? as u32 })
    }

    /// The time `nanos` after midnight.
    pub fn of_nano_of_day(nanos: i64) -> Result<Self, DateError> {
        let nanos = Field::NanoOfDay.check(nanos)?;
        Ok(Self { second_of_day: (nanos / NANOS_PER_SECOND) as u32, nano: (nanos % NANOS_PER_SECOND) as u32 })
    }

    /// Nanoseconds since midnight.
    pub fn nano_of_day(self) -> i64 {
        i64::from(self.second_of_day) * NANOS_PER_SECOND + i64::from(self.nano)
    }

    /// The value of a field, if it is one of a time of day.
    pub fn get(self, field: Field) -> Option<i64> {
        let (second, nano) = (i64::from(self.second_of_day), i64::from(self.nano));
        let hour = second / 3600;
        Some(match field {
            Field::NanoOfSecond => nano,
            Field::MicroOfSecond => nano / 1000,
            Field::MilliOfSecond => nano / 1_000_000,
            Field::NanoOfDay => self.nano_of_day(),
            Field::MicroOfDay => self.nano_of_day() / 1000,
            Field::MilliOfDay => self.nano_of_day() / 1_000_000,
            Field::SecondOfMinute => second % 60,
            Field::SecondOfDay => second,
            Field::MinuteOfHour => second / 60 % 60,
            Field::MinuteOfDay => second / 60,
            Field::HourOfAmPm => hour % 12,
            Field::ClockHourOfAmPm => (hour + 11) % 12 + 1,
            Field::HourOfDay => hour,
            Field::ClockHourOfDay => (hour + 23) % 24 + 1,
            Field::AmPmOfDay => hour / 12,
            Field::DayPeriod => match second / 60 {
                0 => 0,
                1..720 => 1,
                720 => 2,
                721..1080 => 3,
                1080..1260 => 4,
                _ => 5,
            },
            _ => return None,
        })
    }

    /// Hours and minutes.
    fn lay_out_minutes(self, text: &mut Digits) -> &mut Digits {
        text.fixed(self.second_of_day / 3600, 2).byte(b':').fixed(self.second_of_day / 60 % 60, 2)
    }

    /// Hours, minutes and seconds.
    pub(super) fn lay_out_seconds(self, text: &mut Digits) -> &mut Digits {
        text.triple([self.second_of_day / 3600, self.second_of_day / 60 % 60, self.second_of_day % 60], b':')
    }

    /// Java's shortest form, which leaves out seconds that are zero.
    pub(super) fn lay_out(self, text: &mut Digits) -> &mut Digits {
        if self.second_of_day.is_multiple_of(60) && self.nano == 0 {
            self.lay_out_minutes(text)
        } else {
            self.lay_out_seconds(text).fraction(self.nano, 0, 3)
        }
    }
}

impl fmt::Display for LocalTime {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lay_out(&mut Digits::new()).write_to(out)
    }
}

/// A date with a time of day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LocalDateTime {
    pub date: LocalDate,
    pub time: LocalTime,
}

impl LocalDateTime {
    /// Seconds since 1970-01-01T00:00 on the same wall clock.
    pub fn local_second(self) -> i64 {
        self.date.epoch_day() * SECONDS_PER_DAY + i64::from(self.time.second_of_day)
    }

    /// The caller has checked that the year fits.
    pub(super) fn at_local_second(second: i64, nano: u32) -> Self {
        let time = LocalTime { second_of_day: second.rem_euclid(SECONDS_PER_DAY) as u32, nano };
        Self { date: LocalDate::at_epoch_day(second.div_euclid(SECONDS_PER_DAY)), time }
    }

    pub(super) fn lay_out(self, text: &mut Digits) -> &mut Digits {
        self.time.lay_out(self.date.lay_out(text).byte(b'T'))
    }

    /// The date and the time up to its whole seconds.
    pub(super) fn lay_out_seconds(self, text: &mut Digits) -> &mut Digits {
        self.time.lay_out_seconds(self.date.lay_out(text).byte(b'T'))
    }
}

impl fmt::Display for LocalDateTime {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lay_out(&mut Digits::new()).write_to(out)
    }
}
