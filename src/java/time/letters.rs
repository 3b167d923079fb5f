//! The meaning of each of Java's pattern letters.

use super::builder::Builder;
use super::error::PatternError;
use super::field::Field;
use super::locale::TextStyle;
use super::pattern::SignStyle;
use super::zone_names::NameStyle;

/// A piece of a pattern's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'p> {
    /// A letter, and how often it is repeated.
    Letters(char, usize),
    /// What stands between two quotes, in which a quote is doubled.
    Quoted(&'p str),
    /// A quote that is never closed.
    Unclosed,
    Other(char),
}

/// Splits a pattern into runs of letters, quoted text and other characters.
pub(super) fn tokens(mut pattern: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let first = pattern.chars().next()?;
        let (token, length) = match first {
            '\'' => closing_quote(pattern)
                .map_or((Token::Unclosed, pattern.len()), |end| (Token::Quoted(&pattern[1..end]), end + 1)),
            'a'..='z' | 'A'..='Z' => {
                let count = pattern.len() - pattern.trim_start_matches(first).len();
                (Token::Letters(first, count), count)
            }
            _ => (Token::Other(first), first.len_utf8()),
        };
        pattern = &pattern[length..];
        Some(token)
    })
}

fn closing_quote(quoted: &str) -> Option<usize> {
    let mut end = 1;
    loop {
        end += quoted[end..].find('\'')?;
        if !quoted[end + 1..].starts_with('\'') {
            return Some(end);
        }
        end += 2;
    }
}

impl Builder {
    /// Appends a pattern such as `yyyy-MM-dd['T'HH:mm]`.
    pub fn letters(&mut self, pattern: &str) -> Result<(), PatternError> {
        let mut tokens = tokens(pattern).peekable();
        while let Some(token) = tokens.next() {
            match token {
                Token::Letters('p', width) if matches!(tokens.peek(), Some(Token::Letters(..))) => {
                    self.pad_next(width, ' ')
                }
                Token::Letters('p', _) => {
                    Err(PatternError(format!("Pad letter 'p' must be followed by valid pad pattern: {pattern}")))
                }
                Token::Letters(letter, count) => self.run_of(letter, count),
                Token::Quoted("") => self.literal("'"),
                Token::Quoted(text) => self.literal(&text.replace("''", "'")),
                Token::Unclosed => {
                    Err(PatternError(format!("Pattern ends with an incomplete string literal: {pattern}")))
                }
                Token::Other('[') => self.start_optional(),
                Token::Other(']') => self.end_optional(),
                Token::Other(reserved @ ('{' | '}' | '#')) => {
                    Err(PatternError(format!("Pattern includes reserved character: '{reserved}'")))
                }
                Token::Other(other) => self.literal(other.encode_utf8(&mut [0; 4])),
            }?;
        }
        Ok(())
    }

    /// Appends what `count` times `letter` stands for.
    pub fn run_of(&mut self, letter: char, count: usize) -> Result<(), PatternError> {
        const OFFSETS: [&str; 5] = ["+HHmm", "+HHMM", "+HH:MM", "+HHMMss", "+HH:MM:ss"];
        const ZEROS: [&str; 5] = ["+00", "+0000", "+00:00", "+0000", "+00:00"];
        let too_many = || Err(PatternError(format!("Too many pattern letters: {letter}")));
        let Some(field) = field_of(letter) else {
            return match (letter, count) {
                ('V', 2) => self.zone(None),
                ('V', _) => Err(PatternError("Pattern letter count must be 2: V".into())),
                ('z', 1..=4) | ('v', 1 | 4) => {
                    self.zone(Some(NameStyle { is_long: count == 4, is_generic: letter == 'v' }))
                }
                ('v', _) => Err(PatternError("Wrong number of pattern letters: v".into())),
                ('O', 1 | 4) | ('Z', 4) => self.localized_offset(count == 4),
                ('O', _) => Err(PatternError("Pattern letter count must be 1 or 4: O".into())),
                ('Z', 1..=3) => self.offset("+HHMM", "+0000"),
                ('X', 1..=5) | ('Z', 5) => self.offset(OFFSETS[count - 1], "Z"),
                ('x', 1..=5) => self.offset(OFFSETS[count - 1], ZEROS[count - 1]),
                ('z' | 'Z' | 'X' | 'x', _) => too_many(),
                _ => Err(PatternError(format!("Unknown pattern letter: {letter}"))),
            };
        };
        let style = match (count, matches!(letter, 'L' | 'q' | 'c')) {
            (..=3, false) => TextStyle::Short,
            (..=3, true) => TextStyle::ShortStandalone,
            (4, false) => TextStyle::Full,
            (4, true) => TextStyle::FullStandalone,
            (_, false) => TextStyle::Narrow,
            (_, true) => TextStyle::NarrowStandalone,
        };
        match (letter, count) {
            ('u' | 'y' | 'Y', 2) => self.reduced(field, 2, 2, 2000),
            ('u' | 'y' | 'Y', ..=3) | ('g', _) => self.number(field, count, 19, SignStyle::Normal),
            ('u' | 'y' | 'Y', _) => self.number(field, count, 19, SignStyle::ExceedsPad),
            ('S', _) => self.fraction(count, count, false),
            ('A' | 'n' | 'N', _) => self.number(field, count, 19, SignStyle::NotNegative),
            ('e' | 'c', 3..=5) => self.name(Field::DayOfWeek, style),
            ('M' | 'L' | 'Q' | 'q', 3..=5) | ('E' | 'G', ..=5) | ('a', 1) | ('B', 1 | 4 | 5) => self.name(field, style),
            ('c', 2) => Err(PatternError("Invalid pattern \"cc\"".into())),
            ('a' | 'B' | 'F' | 'W', 2..) => too_many(),
            ('e' | 'c', ..=2) | ('W', 1) => self.number(field, count, count, SignStyle::NotNegative),
            ('w', ..=2) => self.number(field, count, 2, SignStyle::NotNegative),
            ('D', 2 | 3) => self.number(field, count, 3, SignStyle::NotNegative),
            (_, 1) => self.number(field, 1, 19, SignStyle::Normal),
            (_, 2) => self.number(field, 2, 2, SignStyle::NotNegative),
            _ => too_many(),
        }
    }
}

fn field_of(letter: char) -> Option<Field> {
    Some(match letter {
        'G' => Field::Era,
        'u' => Field::Year,
        'y' => Field::YearOfEra,
        'Y' => Field::WeekBasedYear,
        'Q' | 'q' => Field::QuarterOfYear,
        'M' | 'L' => Field::MonthOfYear,
        'w' => Field::WeekOfWeekBasedYear,
        'W' => Field::WeekOfMonth,
        'F' => Field::AlignedWeekOfMonth,
        'D' => Field::DayOfYear,
        'd' => Field::DayOfMonth,
        'g' => Field::ModifiedJulianDay,
        'E' => Field::DayOfWeek,
        'e' | 'c' => Field::LocalDayOfWeek,
        'a' => Field::AmPmOfDay,
        'B' => Field::DayPeriod,
        'H' => Field::HourOfDay,
        'k' => Field::ClockHourOfDay,
        'K' => Field::HourOfAmPm,
        'h' => Field::ClockHourOfAmPm,
        'm' => Field::MinuteOfHour,
        's' => Field::SecondOfMinute,
        'S' | 'n' => Field::NanoOfSecond,
        'A' => Field::MilliOfDay,
        'N' => Field::NanoOfDay,
        _ => return None,
    })
}
