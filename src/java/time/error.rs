//! What can go wrong with a date. Errors are small values; Java's wording is built only when it is displayed.

use std::fmt;

use super::arithmetic::Unit;
use super::field::Field;
use super::locale::{Locale, TextStyle};

/// Java's `DateTimeException`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateError {
    OutOfRange(Field, i64),
    NoSuchDay {
        year: i32,
        month: u8,
        day: u8,
    },
    NoLeapDay {
        year: i32,
    },
    /// A field was given twice, or follows from others, with these two values.
    Conflict(Field, i64, i64),
    UnsupportedField(Field),
    UnsupportedUnit(Unit),
    /// A unit does not suit, for this reason.
    Unsupported(&'static str),
    /// There are too few parts to make the named thing.
    Incomplete(&'static str),
    /// A value needs more digits than the pattern has.
    TooWide(Field, i64, u8),
    InstantOutOfRange,
    Overflow,
    /// The text could not be written.
    Output,
}

impl From<fmt::Error> for DateError {
    fn from(_: fmt::Error) -> Self {
        Self::Output
    }
}

impl std::error::Error for DateError {}

impl fmt::Display for DateError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::OutOfRange(field, value) => {
                let (least, greatest) = field.range();
                write!(out, "Invalid value for {field:?} (valid values {least} - ")?;
                if field.smallest_maximum() != greatest {
                    write!(out, "{}/", field.smallest_maximum())?;
                }
                write!(out, "{greatest}): {value}")
            }
            Self::NoSuchDay { year, day: 29, .. } => {
                write!(out, "Invalid date 'February 29' as '{year}' is not a leap year")
            }
            Self::NoSuchDay { month, day, .. } => {
                let name = Locale::ROOT.name(Field::MonthOfYear, month.into(), TextStyle::Full).unwrap_or_default();
                write!(out, "Invalid date '{} {day}'", name.to_uppercase())
            }
            Self::NoLeapDay { year } => write!(out, "Invalid date 'DayOfYear 366' as '{year}' is not a leap year"),
            Self::Conflict(field, one, other) => {
                write!(out, "Conflict found: {field:?} {one} differs from {field:?} {other}")
            }
            Self::UnsupportedField(field) => write!(out, "Unsupported field: {field:?}"),
            Self::UnsupportedUnit(unit) => write!(out, "Unsupported unit: {unit:?}"),
            Self::Unsupported(reason) => out.write_str(reason),
            Self::Incomplete(what) => write!(out, "Unable to obtain {what} from TemporalAccessor"),
            Self::TooWide(field, value, width) => write!(
                out,
                "Field {field:?} cannot be printed as the value {value} exceeds the maximum print width of {width}"
            ),
            Self::InstantOutOfRange => out.write_str("Instant exceeds minimum or maximum instant"),
            Self::Overflow => out.write_str("long overflow"),
            Self::Output => out.write_str("Unable to write the date"),
        }
    }
}

/// Why a text is not a date of some format. Positions count bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    /// The format wanted something else at this position.
    Mismatch(usize, Wanted),
    /// The format ended at this position, before the text did.
    Leftover(usize),
    /// The text has the right shape, but there is no such date.
    Invalid(DateError),
}

/// A piece of a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Literal(char),
    Digits(Field),
    Name(Field),
    Offset,
    Zone,
    Number,
}

impl From<DateError> for Miss {
    fn from(error: DateError) -> Self {
        Self::Invalid(error)
    }
}

impl Miss {
    /// Where the format stopped, unless it read all of the text.
    pub fn position(self) -> Option<usize> {
        match self {
            Self::Mismatch(position, _) | Self::Leftover(position) => Some(position),
            Self::Invalid(_) => None,
        }
    }

    /// What would have fitted, in plain words.
    pub fn wanted(self) -> String {
        match self {
            Self::Mismatch(_, Wanted::Literal(letter)) => format!("{letter:?}"),
            Self::Mismatch(_, Wanted::Digits(field)) => format!("the digits of {field:?}"),
            Self::Mismatch(_, Wanted::Name(field)) => format!("the name of a {field:?}"),
            Self::Mismatch(_, Wanted::Offset) => "an offset from UTC".into(),
            Self::Mismatch(_, Wanted::Zone) => "a time zone".into(),
            Self::Mismatch(_, Wanted::Number) => "a number".into(),
            Self::Leftover(_) => "the end of the text".into(),
            Self::Invalid(error) => format!("a date that exists ({error})"),
        }
    }

    /// The message of Java's `DateTimeParseException`.
    pub fn java_message(self, text: &str) -> String {
        let index = |position| text.get(..position).map_or(position, |read| read.encode_utf16().count());
        let shown = text.char_indices().nth(64).map_or_else(|| text.into(), |(cut, _)| format!("{}...", &text[..cut]));
        match self {
            Self::Mismatch(position, _) => format!("Text '{shown}' could not be parsed at index {}", index(position)),
            Self::Leftover(position) => {
                format!("Text '{shown}' could not be parsed, unparsed text found at index {}", index(position))
            }
            Self::Invalid(error) => format!("Text '{shown}' could not be parsed: {error}"),
        }
    }
}

/// A mistake in a pattern, in Java's words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PatternError(pub String);
