//! Points on the time line, bare and as seen in a zone.

use std::cmp::Ordering;
use std::fmt;

use super::civil::{LocalDate, LocalDateTime, LocalTime, NANOS_PER_SECOND};
use super::digits::Digits;
use super::error::DateError;
use super::zone::{Offset, Offsets, Zone};

/// A point in time, to the nanosecond.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instant {
    pub(super) second: i64,
    pub(super) nano: u32,
}

impl Instant {
    pub const EPOCH: Self = Self { second: 0, nano: 0 };
    pub const MIN: Self = Self { second: -31_557_014_167_219_200, nano: 0 };
    pub const MAX: Self = Self { second: 31_556_889_864_403_199, nano: 999_999_999 };

    /// The instant that is `seconds` and then `nanos` after the epoch.
    pub fn new(seconds: i64, nanos: i64) -> Result<Self, DateError> {
        let second = seconds.checked_add(nanos.div_euclid(NANOS_PER_SECOND)).ok_or(DateError::Overflow)?;
        let instant = Self { second, nano: nanos.rem_euclid(NANOS_PER_SECOND) as u32 };
        if (Self::MIN..=Self::MAX).contains(&instant) { Ok(instant) } else { Err(DateError::InstantOutOfRange) }
    }

    /// The instant that is `millis` after the epoch.
    pub fn from_millis(millis: i64) -> Self {
        Self { second: millis.div_euclid(1000), nano: millis.rem_euclid(1000) as u32 * 1_000_000 }
    }

    /// The instant that is `nanos` after the epoch.
    pub fn from_nanos(nanos: i128) -> Result<Self, DateError> {
        let seconds = i64::try_from(nanos / i128::from(NANOS_PER_SECOND)).map_err(|_| DateError::Overflow)?;
        Self::new(seconds, (nanos % i128::from(NANOS_PER_SECOND)) as i64)
    }

    /// Whole seconds since the epoch, rounded down.
    pub fn epoch_second(self) -> i64 {
        self.second
    }

    /// Whole milliseconds since the epoch, rounded down.
    pub fn epoch_milli(self) -> Result<i64, DateError> {
        self.epoch_nano().div_euclid(1_000_000).try_into().map_err(|_| DateError::Overflow)
    }

    /// Nanoseconds since the epoch.
    pub fn epoch_nano(self) -> i128 {
        i128::from(self.second) * i128::from(NANOS_PER_SECOND) + i128::from(self.nano)
    }
}

impl From<jiff::Timestamp> for Instant {
    fn from(timestamp: jiff::Timestamp) -> Self {
        let nano = timestamp.subsec_nanosecond();
        Self { second: timestamp.as_second() - i64::from(nano < 0), nano: nano.rem_euclid(1_000_000_000) as u32 }
    }
}

impl fmt::Display for Instant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let utc = LocalDateTime::at_local_second(self.second, self.nano);
        utc.lay_out_seconds(&mut Digits::new()).fraction(self.nano, 0, 3).byte(b'Z').write_to(out)
    }
}

/// A point in time with the zone that it is seen in. It is displayed as by Java's `toString`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ZonedDateTime {
    pub(super) local: LocalDateTime,
    pub(super) offset: Offset,
    pub(super) zone: Zone,
}

impl ZonedDateTime {
    /// The system clock's time.
    pub fn now_utc() -> Self {
        Self::from_timestamp(jiff::Timestamp::now(), Zone::UTC)
    }

    /// `timestamp` as seen in `zone`.
    pub fn from_timestamp(timestamp: jiff::Timestamp, zone: Zone) -> Self {
        Self::from_instant(timestamp.into(), zone)
    }

    /// `instant` as seen in `zone`.
    pub fn from_instant(instant: Instant, zone: Zone) -> Self {
        let offset = zone.offset_at(instant.second);
        Self { local: LocalDateTime::at_local_second(instant.second + offset.seconds(), instant.nano), offset, zone }
    }

    /// The time when the clocks of `zone` show `local`. If they show it twice, the first unless the second is `preferred`.
    pub fn from_local(local: LocalDateTime, zone: Zone, preferred: Option<Offset>) -> Self {
        match zone.offsets_of(local) {
            Offsets::Overlap(_, offset) if preferred == Some(offset) => Self { local, offset, zone },
            Offsets::One(offset) | Offsets::Overlap(offset, _) => Self { local, offset, zone },
            Offsets::Gap(offset) => Self::from_instant(Self { local, offset, zone }.instant(), zone),
        }
    }

    /// The first moment of `date` in `zone`.
    pub fn start_of_day(date: LocalDate, zone: Zone) -> Self {
        Self::from_local(LocalDateTime { date, time: LocalTime::MIDNIGHT }, zone, None)
    }

    /// The same point in time, seen in `zone`.
    pub fn in_zone(self, zone: Zone) -> Self {
        if zone == self.zone { self } else { Self::from_instant(self.instant(), zone) }
    }

    /// Where the clocks show this time twice, the later or the earlier of the two.
    pub fn at_overlap(self, is_later: bool) -> Self {
        match self.zone.offsets_of(self.local) {
            Offsets::Overlap(earlier, later) => Self { offset: if is_later { later } else { earlier }, ..self },
            _ => self,
        }
    }

    /// What the clocks show.
    pub fn local(self) -> LocalDateTime {
        self.local
    }

    /// How far the clocks are ahead of UTC.
    pub fn offset(self) -> Offset {
        self.offset
    }

    /// The zone that it is seen in.
    pub fn zone(self) -> Zone {
        self.zone
    }

    /// The point in time alone.
    pub fn instant(self) -> Instant {
        Instant { second: self.local.local_second() - self.offset.seconds(), nano: self.local.time.nano }
    }

    /// Java's `compareTo`: by the time line, then by the clock, then by the zone's id.
    pub fn compare(self, other: Self) -> Ordering {
        (self.instant(), self.local).cmp(&(other.instant(), other.local)).then_with(|| match self.zone == other.zone {
            true => Ordering::Equal,
            false => self.zone.to_string().cmp(&other.zone.to_string()),
        })
    }

    /// The point in time, held to the years -9999 to 9999.
    pub fn timestamp(self) -> jiff::Timestamp {
        let Instant { second, nano } = self.instant();
        let bound = if second < 0 { jiff::Timestamp::MIN } else { jiff::Timestamp::MAX };
        jiff::Timestamp::new(second, nano as i32).unwrap_or(bound)
    }

    /// As Elasticsearch writes it into JSON: three to nine decimals, and the offset without the zone's name.
    pub fn iso(self) -> impl fmt::Display {
        fmt::from_fn(move |out| self.lay_out_iso(&mut Digits::new()).write_to(out))
    }

    /// Gives `take` the ASCII bytes of [`Self::iso`].
    #[inline]
    pub fn with_iso(&self, take: impl FnOnce(&[u8])) {
        take(self.lay_out_iso(&mut Digits::new()).as_bytes());
    }

    fn lay_out_iso<'d>(&self, text: &'d mut Digits) -> &'d mut Digits {
        self.offset.lay_out_minutes(self.local.lay_out_seconds(text).fraction(self.local.time.nano, 3, 1))
    }
}

impl fmt::Display for ZonedDateTime {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.offset.lay_out(self.local.lay_out(&mut Digits::new())).write_to(out)?;
        match self.zone {
            Zone::Fixed(_) => Ok(()),
            named => write!(out, "[{named}]"),
        }
    }
}
