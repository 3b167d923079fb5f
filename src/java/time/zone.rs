//! Offsets from UTC and time zones, spelled as Java's `ZoneId.of` takes them.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use foldhash::HashMap;
use jiff::tz::{AmbiguousOffset, TimeZone, TimeZoneDatabase};

use super::civil::{DAYS_PER_CYCLE, LocalDateTime, SECONDS_PER_DAY};
use super::digits::Digits;
use crate::one_time::{self, Lazy};

/// A fixed distance from UTC, of at most 18 hours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Offset(i32);

impl Offset {
    pub const UTC: Self = Self(0);

    /// The offset that is `seconds` ahead of UTC, if that is in range.
    pub fn from_seconds(seconds: i64) -> Option<Self> {
        (seconds.unsigned_abs() <= 18 * 3600).then_some(Self(seconds as i32))
    }

    /// Seconds ahead of UTC.
    pub fn seconds(self) -> i64 {
        self.0.into()
    }

    /// Reads `Z`, `+h`, `+hh`, `+hhmm`, `+hh:mm`, `+hhmmss` or `+hh:mm:ss`.
    pub fn of(id: &str) -> Result<Self, ZoneError> {
        let pair = |tens: u8, units: u8| match tens.is_ascii_digit() && units.is_ascii_digit() {
            true => Ok((tens - b'0') * 10 + (units - b'0')),
            false => Err(ZoneError::NotNumeric),
        };
        let after_colon = |colon, tens, units| if colon == b':' { pair(tens, units) } else { Err(ZoneError::NoColon) };
        let (hours, minutes, seconds) = match *id.as_bytes() {
            [b'Z'] => return Ok(Self::UTC),
            [_, hour] => (pair(b'0', hour)?, 0, 0),
            [_, h1, h2] => (pair(h1, h2)?, 0, 0),
            [_, h1, h2, m1, m2] => (pair(h1, h2)?, pair(m1, m2)?, 0),
            [_, h1, h2, colon, m1, m2] => (pair(h1, h2)?, after_colon(colon, m1, m2)?, 0),
            [_, h1, h2, m1, m2, s1, s2] => (pair(h1, h2)?, pair(m1, m2)?, pair(s1, s2)?),
            [_, h1, h2, first, m1, m2, second, s1, s2] => {
                (pair(h1, h2)?, after_colon(first, m1, m2)?, after_colon(second, s1, s2)?)
            }
            _ => return Err(ZoneError::OffsetFormat),
        };
        let sign = match id.as_bytes()[0] {
            b'+' => 1,
            b'-' => -1,
            _ => return Err(ZoneError::NoSign),
        };
        Self::from_parts(sign * i32::from(hours), sign * i32::from(minutes), sign * i32::from(seconds))
    }

    /// Adds up parts that share one sign.
    pub fn from_parts(hours: i32, minutes: i32, seconds: i32) -> Result<Self, ZoneError> {
        for (part, value, limit) in [("hours", hours, 18), ("minutes", minutes, 59), ("seconds", seconds, 59)] {
            if value.unsigned_abs() > limit {
                return Err(ZoneError::PartOutOfRange { part, value, limit });
            }
        }
        if hours.min(minutes).min(seconds) < 0 && hours.max(minutes).max(seconds) > 0 {
            return Err(ZoneError::MixedSigns);
        }
        Self::from_seconds((hours * 3600 + minutes * 60 + seconds).into()).ok_or(ZoneError::OutOfRange)
    }

    /// `Z` or `+hh:mm`.
    pub(super) fn lay_out_minutes(self, text: &mut Digits) -> &mut Digits {
        let minutes = self.0.unsigned_abs() / 60;
        match self.0 {
            0 => text.byte(b'Z'),
            _ => {
                text.byte(if self.0 < 0 { b'-' } else { b'+' }).fixed(minutes / 60, 2).byte(b':').fixed(minutes % 60, 2)
            }
        }
    }

    pub(super) fn lay_out(self, text: &mut Digits) -> &mut Digits {
        match self.0.unsigned_abs() % 60 {
            0 => self.lay_out_minutes(text),
            seconds => self.lay_out_minutes(text).byte(b':').fixed(seconds, 2),
        }
    }
}

impl fmt::Display for Offset {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lay_out(&mut Digits::new()).write_to(out)
    }
}

/// A time zone: Java's `ZoneId`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Zone {
    /// A bare offset, such as `Z` or `+02:00`.
    Fixed(Offset),
    /// An offset under a name, such as `UTC` or `GMT+02:00`.
    Prefixed(Prefix, Offset),
    /// A place with its history of offsets, such as `Europe/Paris`.
    Region(&'static Region),
}

/// The names of the prime meridian's time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prefix {
    Utc,
    Gmt,
    Ut,
}

impl Prefix {
    /// `UTC` comes before `UT`, which it starts with.
    pub(super) const ALL: [Self; 3] = [Self::Utc, Self::Gmt, Self::Ut];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Utc => "UTC",
            Self::Gmt => "GMT",
            Self::Ut => "UT",
        }
    }
}

/// The offsets that a wall-clock time can have.
pub(super) enum Offsets {
    One(Offset),
    /// The clocks skipped this time; it counts as if they had not yet.
    Gap(Offset),
    /// The clocks showed this time twice: the earlier offset and the later.
    Overlap(Offset, Offset),
}

impl Zone {
    /// Java's `ZoneOffset.UTC`, written `Z`.
    pub const UTC: Self = Self::Fixed(Offset::UTC);

    /// The zone with this id, in exactly this case.
    pub fn of(id: &str) -> Result<Self, ZoneError> {
        if id.len() <= 1 || id.starts_with(['+', '-']) {
            return Offset::of(id).map(Self::Fixed);
        }
        match Prefix::ALL.into_iter().find_map(|prefix| Some((prefix, id.strip_prefix(prefix.name())?))) {
            Some((prefix, "")) => Ok(Self::Prefixed(prefix, Offset::UTC)),
            Some((prefix, offset)) if offset.starts_with(['+', '-']) => {
                Offset::of(offset).map(|offset| Self::Prefixed(prefix, offset)).map_err(|_| ZoneError::PrefixedFormat)
            }
            _ => Region::named(id).map(Self::Region).ok_or_else(|| {
                let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "/~._+-".contains(letter);
                let is_well_formed = id.as_bytes()[0].is_ascii_alphabetic() && id.chars().all(is_allowed);
                if is_well_formed { ZoneError::Unknown } else { ZoneError::RegionFormat }
            }),
        }
    }

    /// The offset in force at a second since the epoch.
    pub fn offset_at(self, epoch_second: i64) -> Offset {
        match self {
            Self::Fixed(offset) | Self::Prefixed(_, offset) => offset,
            Self::Region(region) => Offset(region.rules().to_offset(within_rules(epoch_second)).seconds()),
        }
    }

    /// Whether daylight saving time is in force at a second since the epoch.
    pub fn is_daylight_saving(self, epoch_second: i64) -> bool {
        matches!(self, Self::Region(region) if region.rules().to_offset_info(within_rules(epoch_second)).dst().is_dst())
    }

    /// The offset without daylight saving at a second since the epoch: that of the last time without it.
    pub fn standard_offset_at(self, epoch_second: i64) -> Offset {
        match self {
            Self::Region(region) if self.is_daylight_saving(epoch_second) => {
                let standard =
                    region.rules().preceding(within_rules(epoch_second)).find(|change| !change.dst().is_dst());
                standard.map_or_else(|| self.offset_at(epoch_second), |change| Offset(change.offset().seconds()))
            }
            _ => self.offset_at(epoch_second),
        }
    }

    /// The seconds of daylight saving in force at a second since the epoch.
    pub fn saving_at(self, epoch_second: i64) -> i64 {
        self.offset_at(epoch_second).seconds() - self.standard_offset_at(epoch_second).seconds()
    }

    /// Its offset, if that has never changed.
    pub fn fixed_offset(self) -> Option<Offset> {
        let changes =
            matches!(self, Self::Region(region) if region.rules().following(jiff::Timestamp::MIN).next().is_some());
        (!changes).then(|| self.offset_at(0))
    }

    /// The ids of all regions, in no order.
    pub fn region_ids() -> impl Iterator<Item = &'static str> {
        REGIONS.keys().map(String::as_str)
    }

    pub(super) fn offsets_of(self, local: LocalDateTime) -> Offsets {
        let region = match self {
            Self::Fixed(offset) | Self::Prefixed(_, offset) => return Offsets::One(offset),
            Self::Region(region) => region,
        };
        let wall_clock = jiff::tz::Offset::UTC.to_datetime(within_rules(local.local_second()));
        match region.rules().to_ambiguous_timestamp(wall_clock).offset() {
            AmbiguousOffset::Unambiguous { offset } => Offsets::One(Offset(offset.seconds())),
            AmbiguousOffset::Gap { before, .. } => Offsets::Gap(Offset(before.seconds())),
            AmbiguousOffset::Fold { before, after } => {
                Offsets::Overlap(Offset(before.seconds()), Offset(after.seconds()))
            }
        }
    }
}

/// Moves a far-off time by whole calendar cycles into the years that `jiff` knows, where the same rules hold.
pub(super) fn within_rules(epoch_second: i64) -> jiff::Timestamp {
    const CYCLE: i64 = DAYS_PER_CYCLE * SECONDS_PER_DAY;
    let near = match epoch_second.abs() < 10 * CYCLE {
        true => epoch_second,
        false => epoch_second % CYCLE + epoch_second.signum() * 9 * CYCLE,
    };
    jiff::Timestamp::from_second(near).unwrap_or_default()
}

impl fmt::Display for Zone {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Fixed(offset) => offset.fmt(out),
            Self::Prefixed(prefix, Offset::UTC) => out.write_str(prefix.name()),
            Self::Prefixed(prefix, offset) => write!(out, "{}{offset}", prefix.name()),
            Self::Region(region) => out.write_str(&region.id),
        }
    }
}

/// A zone of the IANA database. There is one of each, and its rules are loaded on first use.
#[derive(Debug)]
pub struct Region {
    id: String,
    rules: OnceLock<TimeZone>,
}

/// The bundled database, so that answers do not depend on the host.
static DATABASE: Lazy<TimeZoneDatabase> = Lazy::new(TimeZoneDatabase::bundled);

static REGIONS: Lazy<HashMap<String, Region>> = Lazy::new(|| {
    const UNKNOWN_TO_JAVA: [&str; 7] = ["EST", "HST", "MST", "ROC", "GMT+0", "GMT-0", "Factory"];
    let ids = DATABASE.available().map(|id| id.as_str().to_owned()).filter(|id| !UNKNOWN_TO_JAVA.contains(&&**id));
    ids.map(|id| (id.clone(), Region { id, rules: OnceLock::new() })).collect()
});

impl Region {
    pub(super) fn named(id: &str) -> Option<&'static Self> {
        REGIONS.get(id)
    }

    pub(super) fn id(&self) -> &str {
        &self.id
    }

    pub(super) fn rules(&self) -> &TimeZone {
        one_time::get_or_init(&self.rules, || DATABASE.get(&self.id).unwrap_or(TimeZone::UTC))
    }
}

impl PartialEq for Region {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Region {}

impl Hash for Region {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

/// Why a text names no zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ZoneError {
    OffsetFormat,
    NotNumeric,
    NoColon,
    NoSign,
    MixedSigns,
    PartOutOfRange { part: &'static str, value: i32, limit: u32 },
    OutOfRange,
    PrefixedFormat,
    RegionFormat,
    Unknown,
}

impl ZoneError {
    /// Java's message for refusing `id`.
    pub fn message(self, id: &str) -> String {
        match self {
            Self::OffsetFormat => format!("Invalid ID for ZoneOffset, invalid format: {id}"),
            Self::NotNumeric => format!("Invalid ID for ZoneOffset, non numeric characters found: {id}"),
            Self::NoColon => format!("Invalid ID for ZoneOffset, colon not found when expected: {id}"),
            Self::NoSign => format!("Invalid ID for ZoneOffset, plus/minus not found when expected: {id}"),
            Self::MixedSigns => "Zone offset hours, minutes and seconds must have the same sign".into(),
            Self::PartOutOfRange { part, value, limit } => {
                format!("Zone offset {part} not in valid range: value {value} is not in the range -{limit} to {limit}")
            }
            Self::OutOfRange => "Zone offset not in valid range: -18:00 to +18:00".into(),
            Self::PrefixedFormat => format!("Invalid ID for offset-based ZoneId: {id}"),
            Self::RegionFormat => format!("Invalid ID for region-based ZoneId, invalid format: {id}"),
            Self::Unknown => format!("Unknown time-zone ID: {id}"),
        }
    }
}
