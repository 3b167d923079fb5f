//! Dates that are one number: a count since 1970.

use std::fmt::{self, Write};

use super::error::{Miss, Wanted};
use super::zoned::Instant;

const NOT_A_NUMBER: Miss = Miss::Mismatch(0, Wanted::Number);

/// `UNIX`: seconds as a double, so only milliseconds are kept, and as inexactly as in Java.
pub(super) fn unix(text: &str) -> Result<Instant, Miss> {
    let number = text.trim_matches(|letter| letter <= ' ');
    let number = number.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(number);
    // Rust also takes `inf` and `nan` in any case.
    let is_spelled_as_in_java = number.ends_with(|last: char| last.is_ascii_digit() || last == '.')
        || matches!(number.trim_start_matches(['+', '-']), "NaN" | "Infinity");
    let seconds: f64 = number.parse().ok().filter(|_| is_spelled_as_in_java).ok_or(NOT_A_NUMBER)?;
    Ok(Instant::from_millis((seconds * 1000.0) as i64))
}

/// `UNIX_MS`: whole milliseconds.
pub(super) fn unix_millis(text: &str) -> Result<Instant, Miss> {
    text.parse().map(Instant::from_millis).map_err(|_| NOT_A_NUMBER)
}

/// `TAI64N`: seconds and nanoseconds in hexadecimal, ten seconds ahead of UTC.
pub(super) fn tai64n(text: &str) -> Result<Instant, Miss> {
    let label = text.strip_prefix('@').unwrap_or(text);
    let part = |range| label.get(range).and_then(|digits| i64::from_str_radix(digits, 16).ok()).ok_or(NOT_A_NUMBER);
    Ok(Instant::from_millis(part(1..16)?.wrapping_mul(1000).wrapping_add(part(16..24)? / 1_000_000 - 10_000)))
}

/// `epoch_second` or `epoch_millis`: an exact decimal number of units.
#[derive(Clone, Copy, Debug)]
pub(super) struct Epoch {
    /// How many decimals of the unit reach down to a nanosecond.
    decimals: usize,
}

impl Epoch {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "epoch_second" => Some(Self { decimals: 9 }),
            "epoch_millis" => Some(Self { decimals: 6 }),
            "epoch_micros" => Some(Self { decimals: 3 }),
            _ => None,
        }
    }

    pub fn parse(self, text: &str) -> Result<Instant, Miss> {
        let digits = |text: &str, most| text.bytes().take(most).take_while(u8::is_ascii_digit).count();
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let (whole, rest) = unsigned.split_at(digits(unsigned, 19));
        let whole: i64 = whole.parse().map_err(|_| NOT_A_NUMBER)?;
        let (fraction, rest) =
            rest.strip_prefix('.').map_or(("", rest), |rest| rest.split_at(digits(rest, self.decimals)));
        if !rest.is_empty() {
            return Err(Miss::Leftover(text.len() - rest.len()));
        }
        let nanos = i128::from(whole) * 10_i128.pow(self.decimals as u32)
            + fraction.parse().unwrap_or(0) * 10_i128.pow((self.decimals - fraction.len()) as u32);
        Ok(Instant::from_nanos(if text.starts_with('-') { -nanos } else { nanos })?)
    }

    pub fn print(self, instant: Instant, out: &mut impl Write) -> fmt::Result {
        let (nanos, unit) = (instant.epoch_nano(), 10_i128.pow(self.decimals as u32));
        write!(out, "{}{}", if nanos < 0 { "-" } else { "" }, nanos.abs() / unit)?;
        let (mut fraction, mut width) = (nanos.abs() % unit, self.decimals);
        while width > 0 && fraction % 10 == 0 {
            (fraction, width) = (fraction / 10, width - 1);
        }
        if width > 0 { write!(out, ".{fraction:0width$}") } else { Ok(()) }
    }
}
