//! The numbered parts of a date and time.

use super::error::DateError;

/// Java's `ChronoField`, followed by the fields of quarters and of a locale's weeks. `Debug` gives Java's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Field {
    NanoOfSecond,
    NanoOfDay,
    MicroOfSecond,
    MicroOfDay,
    MilliOfSecond,
    MilliOfDay,
    SecondOfMinute,
    SecondOfDay,
    MinuteOfHour,
    MinuteOfDay,
    HourOfAmPm,
    ClockHourOfAmPm,
    HourOfDay,
    ClockHourOfDay,
    AmPmOfDay,
    DayOfWeek,
    AlignedDayOfWeekInMonth,
    AlignedDayOfWeekInYear,
    DayOfMonth,
    DayOfYear,
    EpochDay,
    AlignedWeekOfMonth,
    AlignedWeekOfYear,
    MonthOfYear,
    ProlepticMonth,
    YearOfEra,
    Year,
    Era,
    InstantSeconds,
    OffsetSeconds,
    QuarterOfYear,
    DayOfQuarter,
    /// Counted from the locale's first day of the week.
    LocalDayOfWeek,
    WeekOfMonth,
    WeekOfYear,
    WeekOfWeekBasedYear,
    WeekBasedYear,
    ModifiedJulianDay,
    /// Midnight, morning, noon, afternoon, evening or night, from 0.
    DayPeriod,
}

use Field::*;

pub(super) const MAX_YEAR: i64 = 999_999_999;

impl Field {
    /// Every field, in the order of declaration.
    #[rustfmt::skip]
    pub const ALL: [Self; 39] = [
        NanoOfSecond, NanoOfDay, MicroOfSecond, MicroOfDay, MilliOfSecond, MilliOfDay, SecondOfMinute, SecondOfDay,
        MinuteOfHour, MinuteOfDay, HourOfAmPm, ClockHourOfAmPm, HourOfDay, ClockHourOfDay, AmPmOfDay, DayOfWeek,
        AlignedDayOfWeekInMonth, AlignedDayOfWeekInYear, DayOfMonth, DayOfYear, EpochDay, AlignedWeekOfMonth,
        AlignedWeekOfYear, MonthOfYear, ProlepticMonth, YearOfEra, Year, Era, InstantSeconds, OffsetSeconds,
        QuarterOfYear, DayOfQuarter, LocalDayOfWeek, WeekOfMonth, WeekOfYear, WeekOfWeekBasedYear, WeekBasedYear,
        ModifiedJulianDay, DayPeriod,
    ];

    /// Whether it is a part of the time of day.
    pub fn is_time_based(self) -> bool {
        self <= AmPmOfDay || self == DayPeriod
    }

    /// Whether it is a part of the date.
    pub fn is_date_based(self) -> bool {
        !self.is_time_based() && !matches!(self, InstantSeconds | OffsetSeconds)
    }

    /// The least value and the greatest.
    #[inline]
    pub fn range(self) -> (i64, i64) {
        match self {
            NanoOfSecond => (0, 999_999_999),
            NanoOfDay => (0, 86_399_999_999_999),
            MicroOfSecond => (0, 999_999),
            MicroOfDay => (0, 86_399_999_999),
            MilliOfSecond => (0, 999),
            MilliOfDay => (0, 86_399_999),
            SecondOfMinute | MinuteOfHour => (0, 59),
            SecondOfDay => (0, 86_399),
            MinuteOfDay => (0, 1439),
            HourOfAmPm => (0, 11),
            ClockHourOfAmPm | MonthOfYear => (1, 12),
            HourOfDay => (0, 23),
            ClockHourOfDay => (1, 24),
            AmPmOfDay | Era => (0, 1),
            DayOfWeek | LocalDayOfWeek | AlignedDayOfWeekInMonth | AlignedDayOfWeekInYear => (1, 7),
            DayOfMonth => (1, 31),
            DayOfYear => (1, 366),
            EpochDay | ModifiedJulianDay => (-365_243_219_162, 365_241_780_471),
            AlignedWeekOfMonth => (1, 5),
            AlignedWeekOfYear | WeekOfWeekBasedYear => (1, 53),
            ProlepticMonth => (-MAX_YEAR * 12, MAX_YEAR * 12 + 11),
            YearOfEra => (1, MAX_YEAR + 1),
            Year | WeekBasedYear => (-MAX_YEAR, MAX_YEAR),
            InstantSeconds => (i64::MIN, i64::MAX),
            OffsetSeconds => (-64_800, 64_800),
            QuarterOfYear => (1, 4),
            DayOfQuarter => (1, 92),
            WeekOfMonth => (0, 6),
            WeekOfYear => (0, 54),
            DayPeriod => (0, 5),
        }
    }

    /// The greatest value that every month or year has.
    pub fn smallest_maximum(self) -> i64 {
        match self {
            DayOfMonth => 28,
            DayOfYear => 365,
            AlignedWeekOfMonth | WeekOfMonth => 4,
            WeekOfWeekBasedYear | WeekOfYear => 52,
            DayOfQuarter => 90,
            YearOfEra => MAX_YEAR,
            _ => self.range().1,
        }
    }

    /// `value`, if it is in range.
    #[inline]
    pub fn check(self, value: i64) -> Result<i64, DateError> {
        let (least, greatest) = self.range();
        if (least..=greatest).contains(&value) { Ok(value) } else { Err(DateError::OutOfRange(self, value)) }
    }
}
