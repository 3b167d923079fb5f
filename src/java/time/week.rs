//! How weeks are counted, which differs between countries.

use super::civil::LocalDate;
use super::error::DateError;
use super::field::Field;

/// Java's `WeekFields`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WeekRule {
    /// The day that a week starts on; Monday is 1.
    pub first_day: u8,
    /// How many days of a week must be in a year or month for it to be the first.
    pub minimal_days: u8,
}

impl WeekRule {
    pub const ISO: Self = Self { first_day: 1, minimal_days: 4 };
    pub const SUNDAY_START: Self = Self { first_day: 7, minimal_days: 1 };

    /// The place of `date` in its week, from 1.
    pub(super) fn day_of_week(self, date: LocalDate) -> i64 {
        self.local_day(date.day_of_week())
    }

    /// Turns a weekday counted from Monday into one counted from the first day.
    pub(super) fn local_day(self, iso_day: i64) -> i64 {
        (iso_day - i64::from(self.first_day)).rem_euclid(7) + 1
    }

    /// The epoch day on which week 1 starts, in the year or month that starts on `first`.
    fn week_one(self, first: LocalDate) -> i64 {
        let days_before = self.day_of_week(first) - 1;
        first.epoch_day() - days_before + if 7 - days_before < self.minimal_days.into() { 7 } else { 0 }
    }

    /// The week of `date` in the year or month that starts on `first`; days before week 1 are in week 0.
    pub(super) fn week_since(self, first: LocalDate, date: LocalDate) -> i64 {
        (date.epoch_day() - self.week_one(first)).div_euclid(7) + 1
    }

    /// The week-based year of `date`, and its week in it.
    pub(super) fn year_and_week(self, date: LocalDate) -> (i64, i64) {
        let week_in = |year| self.week_since(LocalDate { year, month: 1, day: 1 }, date);
        let year = [date.year + 1, date.year].into_iter().find(|year| week_in(*year) >= 1).unwrap_or(date.year - 1);
        (year.into(), week_in(year))
    }

    /// Day `day` of week `week` in the year or month that starts on `first`.
    pub(super) fn date_since(self, first: LocalDate, week: i64, day: i64) -> Result<LocalDate, DateError> {
        LocalDate::of_epoch_day(self.week_one(first) + (week - 1) * 7 + day - 1)
    }

    /// Day `day` of a week of a week-based year. Week 53 of a year that has none is its last.
    pub(super) fn date(self, year: i64, week: i64, day: i64) -> Result<LocalDate, DateError> {
        let first = LocalDate::new(year, 1, 1)?;
        let weeks = (self.week_one(LocalDate { year: first.year + 1, ..first }) - self.week_one(first)) / 7;
        self.date_since(first, Field::WeekOfWeekBasedYear.check(week)?.min(weeks), day)
    }
}
