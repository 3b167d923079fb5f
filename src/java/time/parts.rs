//! Whatever is known of a date: Java's `TemporalAccessor`.

use std::fmt;

use super::civil::{LocalDate, LocalDateTime, LocalTime};
use super::error::DateError;
use super::field::Field;
use super::week::WeekRule;
use super::zone::{Offset, Zone};
use super::zoned::{Instant, ZonedDateTime};

/// A date, a time and a zone, any of which may be missing, and the loose fields that make up none of them.
#[derive(Clone, Copy, Debug)]
pub struct Parts {
    pub date: Option<LocalDate>,
    pub time: Option<LocalTime>,
    pub zone: Option<Zone>,
    /// One bit for each field that has a value.
    pub(super) present: u64,
    values: [i64; Field::ALL.len()],
}

impl Default for Parts {
    fn default() -> Self {
        Self { date: None, time: None, zone: None, present: 0, values: [0; Field::ALL.len()] }
    }
}

impl From<ZonedDateTime> for Parts {
    fn from(moment: ZonedDateTime) -> Self {
        let LocalDateTime { date, time } = moment.local;
        let mut parts = Self { date: Some(date), time: Some(time), zone: Some(moment.zone), ..Self::default() };
        parts.put(Field::OffsetSeconds, moment.offset.seconds());
        parts
    }
}

impl From<Instant> for Parts {
    fn from(instant: Instant) -> Self {
        let mut parts = Self::default();
        parts.put(Field::InstantSeconds, instant.second);
        parts.put_decimals(instant.nano.into());
        parts
    }
}

impl Parts {
    /// Gives a loose field a value.
    #[inline]
    pub fn put(&mut self, field: Field, value: i64) {
        self.present |= 1 << field as u8;
        self.values[field as usize] = value;
    }

    pub(super) fn put_decimals(&mut self, nano: i64) {
        self.put(Field::NanoOfSecond, nano);
        self.put(Field::MicroOfSecond, nano / 1000);
        self.put(Field::MilliOfSecond, nano / 1_000_000);
    }

    /// Gives a loose field a value, unless it has another.
    #[inline]
    pub(super) fn agree(&mut self, field: Field, value: i64) -> Result<(), DateError> {
        match self.loose(field) {
            Some(known) if known != value => Err(DateError::Conflict(field, known, value)),
            _ => {
                self.put(field, value);
                Ok(())
            }
        }
    }

    #[inline]
    pub(super) fn has(&self, field: Field) -> bool {
        self.present & (1 << field as u8) != 0
    }

    #[inline]
    pub(super) fn loose(&self, field: Field) -> Option<i64> {
        self.has(field).then(|| self.values[field as usize])
    }

    #[inline]
    pub(super) fn take(&mut self, field: Field) -> Option<i64> {
        let value = self.loose(field);
        self.present &= !(1 << field as u8);
        value
    }

    /// Removes the fields if all of them have values.
    #[inline]
    pub(super) fn take_all<const N: usize>(&mut self, fields: [Field; N]) -> Option<[i64; N]> {
        fields.iter().all(|field| self.has(*field)).then(|| fields.map(|field| self.take(field).unwrap_or_default()))
    }

    pub(super) fn loose_fields(&self) -> impl Iterator<Item = (Field, i64)> {
        let mut rest = self.present;
        std::iter::from_fn(move || {
            let field = *Field::ALL.get(rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some((field, self.values[field as usize]))
        })
    }

    /// The value of a field, if it is known or follows from what is.
    pub fn get(&self, field: Field, weeks: WeekRule) -> Option<i64> {
        self.loose(field).or_else(|| match field {
            Field::InstantSeconds => self.instant().map(|instant| instant.second),
            _ if field.is_time_based() => self.time?.get(field),
            _ => self.date?.get(field, weeks),
        })
    }

    /// The offset from UTC, if one is given.
    pub fn offset(&self) -> Option<Offset> {
        Offset::from_seconds(self.loose(Field::OffsetSeconds)?)
    }

    /// The zone, or else the offset.
    pub fn zone_or_offset(&self) -> Option<Zone> {
        self.zone.or_else(|| self.offset().map(Zone::Fixed))
    }

    /// The date with the time.
    pub fn local(&self) -> Option<LocalDateTime> {
        Some(LocalDateTime { date: self.date?, time: self.time? })
    }

    /// The point in time. An offset decides it ahead of a zone.
    pub fn instant(&self) -> Option<Instant> {
        match self.loose(Field::InstantSeconds) {
            Some(second) => Instant::new(second, self.get(Field::NanoOfSecond, WeekRule::ISO).unwrap_or(0)).ok(),
            None => Some(
                ZonedDateTime::from_local(self.local()?, self.offset().map(Zone::Fixed).or(self.zone)?, None).instant(),
            ),
        }
    }
}

/// As Java shows what a formatter has read.
impl fmt::Display for Parts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut all = *self;
        self.instant().inspect(|instant| all.put(Field::InstantSeconds, instant.second));
        let fields: Vec<_> = all.loose_fields().map(|(field, value)| format!("{field:?}={value}")).collect();
        write!(out, "{{{}}},ISO", fields.join(", "))?;
        self.zone.map_or(Ok(()), |zone| write!(out, ",{zone}"))?;
        match (self.date, self.time) {
            (Some(date), Some(time)) => write!(out, " resolved to {date}T{time}"),
            (Some(date), None) => write!(out, " resolved to {date}"),
            (None, Some(time)) => write!(out, " resolved to {time}"),
            (None, None) => Ok(()),
        }
    }
}
