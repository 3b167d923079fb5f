//! Java's date and time classes as one type: a moment, and how much of it counts.

use std::fmt;

use super::arithmetic::Unit;
use super::civil::{LocalDate, LocalDateTime, LocalTime};
use super::digits::Digits;
use super::error::DateError;
use super::field::Field;
use super::parts::Parts;
use super::week::WeekRule;
use super::zone::{Offset, Zone};
use super::zoned::{Instant, ZonedDateTime};

/// One of the classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Instant,
    LocalDate,
    LocalDateTime,
    LocalTime,
    MonthDay,
    OffsetDateTime,
    OffsetTime,
    Year,
    YearMonth,
    ZonedDateTime,
}

impl Shape {
    /// The qualified name of the class.
    pub const fn class_name(self) -> &'static str {
        match self {
            Self::Instant => "java.time.Instant",
            Self::LocalDate => "java.time.LocalDate",
            Self::LocalDateTime => "java.time.LocalDateTime",
            Self::LocalTime => "java.time.LocalTime",
            Self::MonthDay => "java.time.MonthDay",
            Self::OffsetDateTime => "java.time.OffsetDateTime",
            Self::OffsetTime => "java.time.OffsetTime",
            Self::Year => "java.time.Year",
            Self::YearMonth => "java.time.YearMonth",
            Self::ZonedDateTime => "java.time.ZonedDateTime",
        }
    }

    /// Whether its values have `field`.
    pub fn has_field(self, field: Field) -> bool {
        use Field::*;
        match self {
            Self::Instant => matches!(field, InstantSeconds | NanoOfSecond | MicroOfSecond | MilliOfSecond),
            Self::LocalDate => field.is_date_based(),
            Self::LocalDateTime => field.is_date_based() || field.is_time_based(),
            Self::LocalTime => field.is_time_based(),
            Self::MonthDay => matches!(field, MonthOfYear | DayOfMonth),
            Self::OffsetTime => field.is_time_based() || field == OffsetSeconds,
            Self::Year => matches!(field, YearOfEra | Year | Era),
            Self::YearMonth => matches!(field, MonthOfYear | ProlepticMonth | YearOfEra | Year | Era | QuarterOfYear),
            Self::OffsetDateTime | Self::ZonedDateTime => true,
        }
    }

    /// Whether `unit` can be added to its values.
    pub fn has_unit(self, unit: Unit) -> bool {
        let units = match self {
            Self::Instant => Unit::Nanos..=Unit::Days,
            Self::LocalDate => Unit::Days..=Unit::Eras,
            Self::LocalTime | Self::OffsetTime => Unit::Nanos..=Unit::HalfDays,
            Self::MonthDay => return false,
            Self::Year => Unit::Years..=Unit::Eras,
            Self::YearMonth => Unit::Months..=Unit::Eras,
            Self::LocalDateTime | Self::OffsetDateTime | Self::ZonedDateTime => Unit::Nanos..=Unit::Eras,
        };
        units.contains(&unit)
    }

    /// What this class keeps of `moment`.
    #[inline]
    pub fn of(self, moment: ZonedDateTime) -> Temporal {
        let LocalDateTime { date, time } = moment.local;
        let at = |date, time, offset| ZonedDateTime {
            local: LocalDateTime { date, time },
            offset,
            zone: Zone::Fixed(offset),
        };
        let day = |date| at(date, LocalTime::MIDNIGHT, Offset::UTC);
        let moment = match self {
            Self::Instant => moment.in_zone(Zone::UTC),
            Self::LocalDate => day(date),
            Self::LocalDateTime => at(date, time, Offset::UTC),
            Self::LocalTime => at(LocalDate::EPOCH, time, Offset::UTC),
            Self::MonthDay => day(LocalDate { year: LEAP_YEAR, ..date }),
            Self::OffsetDateTime => moment.with_fixed_offset(),
            Self::OffsetTime => at(LocalDate::EPOCH, time, moment.offset),
            Self::Year => day(LocalDate { month: 1, day: 1, ..date }),
            Self::YearMonth => day(LocalDate { day: 1, ..date }),
            Self::ZonedDateTime => moment,
        };
        Temporal { shape: self, moment }
    }

    /// What this class keeps of the time when the clocks of `zone` show `date` and `time`.
    pub fn at(self, date: LocalDate, time: LocalTime, zone: Zone) -> Temporal {
        self.of(ZonedDateTime::from_local(LocalDateTime { date, time }, zone, None))
    }

    /// Java's `from`: a value of this class, if `parts` are enough for one.
    pub fn gather(self, parts: &Parts) -> Option<Temporal> {
        let get = |field| parts.get(field, WeekRule::ISO);
        let day =
            |year, month, day| Some(self.at(LocalDate::new(year, month, day).ok()?, LocalTime::MIDNIGHT, Zone::UTC));
        let seen_in = |zone| Some(self.of(ZonedDateTime::from_instant(parts.instant()?, zone)));
        match self {
            Self::Instant => seen_in(Zone::UTC),
            Self::LocalDate => Some(self.at(parts.date?, LocalTime::MIDNIGHT, Zone::UTC)),
            Self::LocalDateTime => Some(self.at(parts.date?, parts.time?, Zone::UTC)),
            Self::LocalTime => Some(self.at(LocalDate::EPOCH, parts.time?, Zone::UTC)),
            Self::MonthDay => day(LEAP_YEAR.into(), get(Field::MonthOfYear)?, get(Field::DayOfMonth)?),
            Self::OffsetDateTime => seen_in(Zone::Fixed(parts.offset()?)),
            Self::OffsetTime => Some(self.at(LocalDate::EPOCH, parts.time?, Zone::Fixed(parts.offset()?))),
            Self::Year => day(get(Field::Year)?, 1, 1),
            Self::YearMonth => day(get(Field::Year)?, get(Field::MonthOfYear)?, 1),
            Self::ZonedDateTime => seen_in(parts.zone_or_offset()?),
        }
    }
}

/// The year of a month and day that have none, since it has them all.
const LEAP_YEAR: i32 = 2000;

/// A value of any [`Shape`]. What it lacks is filled in from the start of 1970 in UTC, so one arithmetic serves all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Temporal {
    shape: Shape,
    moment: ZonedDateTime,
}

impl From<Instant> for Temporal {
    fn from(instant: Instant) -> Self {
        Shape::Instant.of(ZonedDateTime::from_instant(instant, Zone::UTC))
    }
}

impl From<LocalDate> for Temporal {
    fn from(date: LocalDate) -> Self {
        Shape::LocalDate.at(date, LocalTime::MIDNIGHT, Zone::UTC)
    }
}

impl From<LocalTime> for Temporal {
    fn from(time: LocalTime) -> Self {
        Shape::LocalTime.at(LocalDate::EPOCH, time, Zone::UTC)
    }
}

impl From<LocalDateTime> for Temporal {
    fn from(local: LocalDateTime) -> Self {
        Shape::LocalDateTime.at(local.date, local.time, Zone::UTC)
    }
}

impl From<Temporal> for Parts {
    fn from(Temporal { shape, moment }: Temporal) -> Self {
        let mut parts = Self::default();
        parts.date = shape.has_field(Field::EpochDay).then_some(moment.local.date);
        parts.time = shape.has_field(Field::NanoOfDay).then_some(moment.local.time);
        match shape {
            Shape::Instant => return moment.instant().into(),
            Shape::ZonedDateTime => return moment.into(),
            Shape::OffsetDateTime | Shape::OffsetTime => parts.put(Field::OffsetSeconds, moment.offset.seconds()),
            Shape::MonthDay | Shape::Year | Shape::YearMonth => {
                for field in Field::ALL.into_iter().filter(|field| shape.has_field(*field)) {
                    parts.put(field, moment.local.date.get(field, WeekRule::ISO).unwrap_or_default());
                }
            }
            Shape::LocalDate | Shape::LocalDateTime | Shape::LocalTime => {}
        }
        parts
    }
}

impl Temporal {
    /// Its class.
    pub fn shape(self) -> Shape {
        self.shape
    }

    /// The moment that stands for it.
    pub fn moment(self) -> ZonedDateTime {
        self.moment
    }

    fn having_field(self, field: Field) -> Result<ZonedDateTime, DateError> {
        if self.shape.has_field(field) { Ok(self.moment) } else { Err(DateError::UnsupportedField(field)) }
    }

    fn having_unit(self, unit: Unit) -> Result<ZonedDateTime, DateError> {
        if self.shape.has_unit(unit) { Ok(self.moment) } else { Err(DateError::UnsupportedUnit(unit)) }
    }

    /// The value of a field.
    pub fn get(self, field: Field, weeks: WeekRule) -> Result<i64, DateError> {
        let moment = self.having_field(field)?;
        match field {
            Field::InstantSeconds => Some(moment.instant().second),
            Field::OffsetSeconds => Some(moment.offset.seconds()),
            _ => moment.local.time.get(field).or_else(|| moment.local.date.get(field, weeks)),
        }
        .ok_or(DateError::UnsupportedField(field))
    }

    /// Sets one field, and keeps the others where it can.
    pub fn with(self, field: Field, value: i64, weeks: WeekRule) -> Result<Self, DateError> {
        let moment = self.having_field(field)?;
        Ok(match Offset::from_seconds(value) {
            Some(offset) if field == Field::OffsetSeconds && self.shape != Shape::ZonedDateTime => {
                self.shape.at(moment.local.date, moment.local.time, Zone::Fixed(offset))
            }
            _ => self.shape.of(moment.with(field, value, weeks)?),
        })
    }

    /// The value `amount` units later. A time of day wraps around midnight.
    pub fn plus(self, amount: i64, unit: Unit) -> Result<Self, DateError> {
        let moment = self.having_unit(unit)?;
        let wraps = !self.shape.has_unit(Unit::Days) && unit < Unit::Days;
        let amount = if wraps { amount % (Unit::Days.nanos() / unit.nanos()) as i64 } else { amount };
        Ok(self.shape.of(moment.plus(amount, unit)?))
    }

    /// How many whole units later `end`, of the same class, is.
    pub fn until(self, end: Self, unit: Unit) -> Result<i64, DateError> {
        self.having_unit(unit)?.until(end.moment, unit)
    }

    /// Clears what is smaller than `unit`.
    pub fn truncated(self, unit: Unit) -> Result<Self, DateError> {
        Ok(self.shape.of(self.moment.truncated(unit)?))
    }

    /// As Elasticsearch writes it into JSON.
    pub fn iso(self) -> impl fmt::Display {
        let ZonedDateTime { local, offset, .. } = self.moment;
        fmt::from_fn(move |out| {
            let (mut text, millis) = (Digits::new(), local.time.nano / 1_000_000);
            match self.shape {
                Shape::Instant | Shape::OffsetDateTime | Shape::ZonedDateTime => write!(out, "{}", self.moment.iso()),
                Shape::LocalDateTime => local.lay_out_seconds(&mut text).fraction(local.time.nano, 3, 1).write_to(out),
                Shape::LocalTime => local.time.lay_out_seconds(&mut text).byte(b'.').fixed(millis, 3).write_to(out),
                Shape::OffsetTime => {
                    offset.lay_out(local.time.lay_out_seconds(&mut text).byte(b'.').fixed(millis, 3)).write_to(out)
                }
                _ => write!(out, "{self}"),
            }
        })
    }
}

impl fmt::Display for Temporal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ZonedDateTime { local: LocalDateTime { date, time }, offset, .. } = self.moment;
        match self.shape {
            Shape::Instant => self.moment.instant().fmt(out),
            Shape::LocalDate => date.fmt(out),
            Shape::LocalDateTime => self.moment.local.fmt(out),
            Shape::LocalTime => time.fmt(out),
            Shape::MonthDay => write!(out, "--{:02}-{:02}", date.month, date.day),
            Shape::OffsetTime => write!(out, "{time}{offset}"),
            Shape::Year => date.year.fmt(out),
            Shape::YearMonth => write!(out, "{:01$}-{2:02}", date.year, 4 + usize::from(date.year < 0), date.month),
            Shape::OffsetDateTime | Shape::ZonedDateTime => self.moment.fmt(out),
        }
    }
}
