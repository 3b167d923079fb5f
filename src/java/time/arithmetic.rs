//! Adding to dates, measuring between them and setting their fields, by Java's rules.

use super::civil::{JULIAN_EPOCH, LocalDate, LocalDateTime, LocalTime, NANOS_PER_SECOND, SECONDS_PER_DAY};
use super::error::DateError;
use super::field::Field;
use super::week::WeekRule;
use super::zone::{Offset, Zone};
use super::zoned::{Instant, ZonedDateTime};

/// Java's `ChronoUnit`. `Debug` gives Java's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Unit {
    Nanos,
    Micros,
    Millis,
    Seconds,
    Minutes,
    Hours,
    HalfDays,
    Days,
    Weeks,
    Months,
    Years,
    Decades,
    Centuries,
    Millennia,
    Eras,
    Forever,
}

use Unit::*;

impl Unit {
    /// Every unit, from the shortest.
    #[rustfmt::skip]
    pub const ALL: [Self; 16] = [
        Nanos, Micros, Millis, Seconds, Minutes, Hours, HalfDays, Days, Weeks, Months, Years, Decades, Centuries,
        Millennia, Eras, Forever,
    ];

    /// Its length in nanoseconds; for months and longer, on average.
    pub fn nanos(self) -> i128 {
        const SECONDS_PER_MONTH: i128 = 31_556_952 / 12;
        let seconds = match self {
            Nanos => return 1,
            Micros => return 1000,
            Millis => return 1_000_000,
            Forever => return i128::from(i64::MAX) * 1_000_000_000 + 999_999_999,
            Seconds => 1,
            Minutes => 60,
            Hours => 3600,
            HalfDays => 43_200,
            Days => SECONDS_PER_DAY.into(),
            Weeks => (7 * SECONDS_PER_DAY).into(),
            Months | Years | Decades | Centuries | Millennia | Eras => i128::from(self.months()) * SECONDS_PER_MONTH,
        };
        seconds * i128::from(NANOS_PER_SECOND)
    }

    fn months(self) -> i64 {
        match self {
            Months => 1,
            Years => 12,
            Decades => 120,
            Centuries => 1200,
            Millennia => 12_000,
            _ => 12_000_000_000,
        }
    }
}

impl ZonedDateTime {
    /// Another time on the same clocks, keeping the offset where that has a choice.
    pub fn with_local(self, local: LocalDateTime) -> Self {
        Self::from_local(local, self.zone, Some(self.offset))
    }

    /// The same time on another day.
    pub fn with_date(self, date: LocalDate) -> Self {
        self.with_local(LocalDateTime { date, ..self.local })
    }

    /// The point in time that is `nanos` later.
    pub fn plus_nanos(self, nanos: i128) -> Result<Self, DateError> {
        Instant::from_nanos(self.instant().epoch_nano().saturating_add(nanos))
            .map(|instant| Self::from_instant(instant, self.zone))
    }

    /// Units shorter than a day move along the time line; the others move the calendar and keep the time of day.
    pub fn plus(self, amount: i64, unit: Unit) -> Result<Self, DateError> {
        let times = |factor| amount.checked_mul(factor).ok_or(DateError::Overflow);
        let date = match unit {
            Days => self.local.date.plus_days(amount)?,
            Weeks => self.local.date.plus_days(times(7)?)?,
            Forever => return Err(DateError::UnsupportedUnit(unit)),
            _ if unit < Days => return self.plus_nanos(i128::from(amount) * unit.nanos()),
            _ => self.local.date.plus_months(times(unit.months())?)?,
        };
        Ok(self.with_date(date))
    }

    /// How many whole units later `end` is.
    pub fn until(self, end: Self, unit: Unit) -> Result<i64, DateError> {
        if unit < Days {
            let nanos = end.instant().epoch_nano() - self.instant().epoch_nano();
            return (nanos / unit.nanos()).try_into().map_err(|_| DateError::Overflow);
        }
        let (start, end) = (self.local, end.in_zone(self.zone).local);
        let last_whole_day = match (end.date.cmp(&start.date), end.time.cmp(&start.time)) {
            (days, times) if days == times.reverse() => end.date.plus_days(times as i64)?,
            _ => end.date,
        };
        let days = last_whole_day.epoch_day() - start.date.epoch_day();
        let packed = |date: LocalDate| date.proleptic_month() * 32 + i64::from(date.day);
        match unit {
            Days => Ok(days),
            Weeks => Ok(days / 7),
            Forever => Err(DateError::UnsupportedUnit(unit)),
            _ => Ok((packed(last_whole_day) - packed(start.date)) / 32 / unit.months()),
        }
    }

    /// Clears what is smaller than `unit`, which is at most a day.
    pub fn truncated(self, unit: Unit) -> Result<Self, DateError> {
        if unit > Days {
            return Err(DateError::Unsupported("Unit is too large to be used for truncation"));
        }
        let nanos = self.local.time.nano_of_day();
        let time = LocalTime::of_nano_of_day(nanos - nanos % unit.nanos() as i64)?;
        Ok(self.with_local(LocalDateTime { time, ..self.local }))
    }

    /// Sets one field, and keeps the others where it can.
    pub fn with(self, field: Field, value: i64, weeks: WeekRule) -> Result<Self, DateError> {
        let LocalDateTime { date, time } = self.local;
        field.check(value)?;
        let local = match field {
            Field::InstantSeconds => return Ok(Self::from_instant(Instant::new(value, time.nano.into())?, self.zone)),
            Field::OffsetSeconds => return Ok(Self::from_local(self.local, self.zone, Offset::from_seconds(value))),
            _ if field.is_time_based() => LocalDateTime { date, time: time_with(time, field, value)? },
            _ => LocalDateTime { date: date_with(date, field, value, weeks)?, time },
        };
        Ok(self.with_local(local))
    }

    /// The same clock time and offset, without the zone's rules.
    pub fn with_fixed_offset(self) -> Self {
        Self { zone: Zone::Fixed(self.offset), ..self }
    }
}

fn time_with(time: LocalTime, field: Field, value: i64) -> Result<LocalTime, DateError> {
    let current = time.get(field).unwrap_or(0);
    let moved = |change: i64, unit: Unit| time.nano_of_day() + change * unit.nanos() as i64;
    let whole_seconds = time.nano_of_day() - i64::from(time.nano);
    LocalTime::of_nano_of_day(match field {
        Field::NanoOfSecond => whole_seconds + value,
        Field::MicroOfSecond => whole_seconds + value * 1000,
        Field::MilliOfSecond => whole_seconds + value * 1_000_000,
        Field::NanoOfDay => value,
        Field::MicroOfDay => value * 1000,
        Field::MilliOfDay => value * 1_000_000,
        Field::SecondOfMinute | Field::SecondOfDay => moved(value - current, Seconds),
        Field::MinuteOfHour | Field::MinuteOfDay => moved(value - current, Minutes),
        Field::HourOfAmPm | Field::ClockHourOfAmPm => moved(value % 12 - current % 12, Hours),
        Field::HourOfDay | Field::ClockHourOfDay => moved(value % 24 - current % 24, Hours),
        Field::AmPmOfDay => moved(value - current, HalfDays),
        _ => return Err(DateError::UnsupportedField(field)),
    })
}

fn date_with(date: LocalDate, field: Field, value: i64, weeks: WeekRule) -> Result<LocalDate, DateError> {
    let change = value - date.get(field, weeks).unwrap_or(0);
    let in_year = |year| LocalDate::clamped(year, date.month.into(), date.day.into());
    match field {
        Field::DayOfMonth => LocalDate::new(date.year(), date.month.into(), value),
        Field::DayOfYear => LocalDate::of_year_day(date.year(), value),
        Field::ModifiedJulianDay => LocalDate::of_epoch_day(value - JULIAN_EPOCH),
        Field::MonthOfYear | Field::ProlepticMonth => date.plus_months(change),
        Field::QuarterOfYear => date.plus_months(change * 3),
        Field::YearOfEra if date.year < 1 => in_year(1 - value),
        Field::Year | Field::YearOfEra => in_year(value),
        Field::Era => in_year(if change == 0 { date.year() } else { 1 - date.year() }),
        Field::WeekBasedYear => weeks.date(value, weeks.year_and_week(date).1, weeks.day_of_week(date)),
        Field::AlignedWeekOfMonth
        | Field::AlignedWeekOfYear
        | Field::WeekOfMonth
        | Field::WeekOfYear
        | Field::WeekOfWeekBasedYear => date.plus_days(change * 7),
        _ => date.plus_days(change),
    }
}
