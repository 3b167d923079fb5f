//! Puts the fields that a pattern has read together into a date and a time, by Java's rules.

use super::civil::{JULIAN_EPOCH, LocalDate, LocalTime, NANOS_PER_SECOND, SECONDS_PER_DAY};
use super::error::DateError;
use super::field::Field::{self, *};
use super::parts::Parts;
use super::pattern::{Reading, ResolverStyle};
use super::week::WeekRule;
use super::zoned::{Instant, ZonedDateTime};

type Resolved<T = ()> = Result<T, DateError>;

impl Parts {
    /// Replaces loose fields by the date and time that they make, and checks that the others agree.
    pub fn resolve(&mut self, reading: Reading) -> Resolved {
        let style = reading.style;
        self.zone = self.zone.or(reading.zone);
        if let Some(seconds) = self.loose(OffsetSeconds) {
            OffsetSeconds.check(seconds)?;
        }
        if let Some(second) = self.loose(InstantSeconds)
            && let Some(zone) = self.zone_or_offset()
        {
            let moment = ZonedDateTime::from_instant(Instant::new(second, 0)?, zone);
            self.agree(EpochDay, moment.local.date.epoch_day())?;
            self.agree(SecondOfDay, moment.local.time.second_of_day.into())?;
            self.agree(OffsetSeconds, moment.offset.seconds())?;
        }
        self.resolve_year(style)?;
        self.date = match self.calendar_date(style)? {
            None if self.has(WeekBasedYear) || self.has(WeekOfMonth) || self.has(WeekOfYear) => {
                self.week_date(reading)?
            }
            date => date,
        };
        let extra_days = self.resolve_time(style)?;
        self.cross_check(reading)?;
        if let Some(date) = self.date.filter(|_| extra_days != 0) {
            self.date = Some(date.plus_days(extra_days)?);
        }
        if self.time.is_none() && (self.has(InstantSeconds) || self.has(SecondOfMinute)) {
            self.put_decimals(self.loose(NanoOfSecond).unwrap_or(0));
        }
        Ok(())
    }

    fn resolve_year(&mut self, style: ResolverStyle) -> Resolved {
        if let Some(month) = self.take(ProlepticMonth) {
            self.agree(MonthOfYear, month.rem_euclid(12) + 1)?;
            self.agree(Year, month.div_euclid(12))?;
        }
        let Some(year_of_era) = self.loose(YearOfEra) else { return Ok(()) };
        checked(YearOfEra, year_of_era, style)?;
        let is_common_era = match (self.take(Era), self.loose(Year)) {
            (Some(era), _) => Era.check(era)? == 1,
            (None, Some(year)) => year > 0,
            (None, None) if style == ResolverStyle::Strict => return Ok(()),
            (None, None) => true,
        };
        self.take(YearOfEra);
        self.agree(Year, if is_common_era { year_of_era } else { 1_i64.saturating_sub(year_of_era) })
    }

    fn calendar_date(&mut self, style: ResolverStyle) -> Resolved<Option<LocalDate>> {
        let carried = |year, months: i64, days: i64| {
            LocalDate::new(year, 1, 1)?.plus_months(months)?.plus_days(days.saturating_sub(1))
        };
        let date = if let Some(day) = self.take(EpochDay) {
            LocalDate::of_epoch_day(day)
        } else if let Some([year, month, day]) = self.take_all([Year, MonthOfYear, DayOfMonth]) {
            match style {
                ResolverStyle::Strict => LocalDate::new(year, month, day),
                ResolverStyle::Smart => LocalDate::clamped(year, month, day),
                ResolverStyle::Lenient => carried(year, month.saturating_sub(1), day),
            }
        } else if let Some([year, day]) = self.take_all([Year, DayOfYear]) {
            if style == ResolverStyle::Lenient { carried(year, 0, day) } else { LocalDate::of_year_day(year, day) }
        } else if let Some([year, month, week, day]) = self.take_all([Year, MonthOfYear, AlignedWeekOfMonth, DayOfWeek])
        {
            let start = carried(year, MonthOfYear.check(month)? - 1, AlignedWeekOfMonth.check(week)? * 7 - 6)?;
            start.plus_days((DayOfWeek.check(day)? - start.day_of_week()).rem_euclid(7))
        } else if let Some([year, quarter, day]) = self.take_all([Year, QuarterOfYear, DayOfQuarter]) {
            carried(year, QuarterOfYear.check(quarter)? * 3 - 3, checked(DayOfQuarter, day, style)?)
        } else if let Some(day) = self.take(ModifiedJulianDay) {
            LocalDate::of_epoch_day(day.saturating_sub(JULIAN_EPOCH))
        } else {
            return Ok(None);
        };
        date.map(Some)
    }

    /// A date from a weekday and the number of a week. When strict, the fields stay to be checked against it.
    fn week_date(&mut self, reading: Reading) -> Resolved<Option<LocalDate>> {
        let weeks = reading.locale.weeks();
        let day = match (self.loose(LocalDayOfWeek), self.loose(DayOfWeek)) {
            (Some(day), _) => LocalDayOfWeek.check(day)?,
            (None, Some(day)) => weeks.local_day(DayOfWeek.check(day)?),
            (None, None) => return Ok(None),
        };
        let before = self.present;
        let date = if let Some([year, week]) = self.take_all([WeekBasedYear, WeekOfWeekBasedYear]) {
            weeks.date(year, week, day)?
        } else if let Some([year, month, week]) = self.take_all([Year, MonthOfYear, WeekOfMonth]) {
            weeks.date_since(LocalDate::new(year, month, 1)?, WeekOfMonth.check(week)?, day)?
        } else if let Some([year, week]) = self.take_all([Year, WeekOfYear]) {
            weeks.date_since(LocalDate::new(year, 1, 1)?, WeekOfYear.check(week)?, day)?
        } else {
            return Ok(None);
        };
        if reading.style == ResolverStyle::Strict {
            self.present = before;
        }
        Ok(Some(date))
    }

    /// Sets the time if the fields make one, and gives the days that it carries over.
    fn resolve_time(&mut self, style: ResolverStyle) -> Resolved<i64> {
        const USUAL: u64 =
            1 << HourOfDay as u8 | 1 << MinuteOfHour as u8 | 1 << SecondOfMinute as u8 | 1 << NanoOfSecond as u8;
        const OF_TIME: u64 = (1 << (AmPmOfDay as u8 + 1)) - 1;
        if self.present & OF_TIME & !USUAL != 0 {
            self.resolve_hour(style)?;
            self.split_counts(style)?;
        }
        let has_hole =
            !self.has(MinuteOfHour) && self.has(SecondOfMinute) || !self.has(SecondOfMinute) && self.has(NanoOfSecond);
        if !self.has(HourOfDay) || has_hole {
            let mut of_time = self.loose_fields().filter(|(field, _)| field.is_time_based());
            return of_time.try_for_each(|(field, value)| checked(field, value, style).map(drop)).map(|()| 0);
        }
        let [hour, minute, second, nano] =
            [HourOfDay, MinuteOfHour, SecondOfMinute, NanoOfSecond].map(|field| self.take(field).unwrap_or(0));
        let (time, days) = match style {
            ResolverStyle::Smart if (hour, minute, second, nano) == (24, 0, 0, 0) => (LocalTime::MIDNIGHT, 1),
            ResolverStyle::Lenient => {
                let seconds = (i128::from(hour) * 60 + i128::from(minute)) * 60 + i128::from(second);
                let Instant { second, nano } =
                    Instant::from_nanos(seconds * i128::from(NANOS_PER_SECOND) + i128::from(nano))?;
                (
                    LocalTime { second_of_day: second.rem_euclid(SECONDS_PER_DAY) as u32, nano },
                    second.div_euclid(SECONDS_PER_DAY),
                )
            }
            _ => (LocalTime::new(hour, minute, second, nano)?, 0),
        };
        self.time = Some(time);
        Ok(days)
    }

    /// Turns the hours of other clocks into the hour of the day.
    fn resolve_hour(&mut self, style: ResolverStyle) -> Resolved {
        for (clock, hours, top) in [(ClockHourOfDay, HourOfDay, 24), (ClockHourOfAmPm, HourOfAmPm, 12)] {
            match self.take(clock) {
                Some(0) if style == ResolverStyle::Smart => self.agree(hours, 0)?,
                Some(hour) => self.agree(hours, if checked(clock, hour, style)? == top { 0 } else { hour })?,
                None => {}
            }
        }
        if let Some([half, hour]) = self.take_all([AmPmOfDay, HourOfAmPm]) {
            self.agree(HourOfDay, checked(HourOfAmPm, hour, style)?.saturating_add(AmPmOfDay.check(half)? * 12))?;
        } else if let Some([period, hour]) = self.take_all([DayPeriod, HourOfAmPm]) {
            let is_afternoon = matches!(period, 2..=4) || period == 5 && hour >= 9;
            self.agree(HourOfDay, HourOfAmPm.check(hour)? + if is_afternoon { 12 } else { 0 })?;
        }
        Ok(())
    }

    /// Splits counts since midnight into hours, minutes, seconds and nanoseconds.
    fn split_counts(&mut self, style: ResolverStyle) -> Resolved {
        let splits = [
            (NanoOfDay, NANOS_PER_SECOND, SecondOfDay, NanoOfSecond),
            (MicroOfDay, 1_000_000, SecondOfDay, MicroOfSecond),
            (MilliOfDay, 1000, SecondOfDay, MilliOfSecond),
            (SecondOfDay, 60, MinuteOfDay, SecondOfMinute),
            (MinuteOfDay, 60, HourOfDay, MinuteOfHour),
        ];
        for (count, divisor, quotient, remainder) in splits {
            if let Some(value) = self.take(count) {
                self.agree(quotient, checked(count, value, style)? / divisor)?;
                self.agree(remainder, value % divisor)?;
            }
        }
        for (decimals, nanos) in [(MicroOfSecond, 1000), (MilliOfSecond, 1_000_000)] {
            if let Some(value) = self.loose(decimals).filter(|_| !self.has(NanoOfSecond)) {
                self.put(NanoOfSecond, checked(decimals, value, style)?.saturating_mul(nanos));
            }
        }
        Ok(())
    }

    fn cross_check(&self, reading: Reading) -> Resolved {
        self.loose_fields().try_for_each(|(field, given)| {
            let weeks = || if field > DayOfQuarter { reading.locale.weeks() } else { WeekRule::ISO };
            let derived = match field {
                DayPeriod => None,
                _ if field.is_time_based() => self.time.and_then(|time| time.get(field)),
                _ => self.date.and_then(|date| date.get(field, weeks())),
            };
            derived
                .filter(|derived| *derived != given)
                .map_or(Ok(()), |derived| Err(DateError::Conflict(field, derived, given)))
        })
    }
}

fn checked(field: Field, value: i64, style: ResolverStyle) -> Resolved<i64> {
    if style == ResolverStyle::Lenient { Ok(value) } else { field.check(value) }
}
