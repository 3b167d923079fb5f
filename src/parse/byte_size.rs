//! Sizes such as `1.5gb`, read as Elasticsearch reads them.

use crate::java::number::{java_trim, parse_float};

const UNITS: [&str; 6] = ["b", "kb", "mb", "gb", "tb", "pb"];

/// What is wrong with a size.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SizeError<'t> {
    NoUnit,
    /// What stands before the unit.
    NotANumber(&'t str),
    OutOfRange {
        count: i64,
        unit: &'static str,
    },
}

impl SizeError<'_> {
    /// Elasticsearch's message for refusing `text`.
    pub fn message(self, text: &str) -> String {
        let detail = match self {
            Self::NoUnit => " as a size in bytes: unit is missing or unrecognized",
            Self::NotANumber(_) => "",
            Self::OutOfRange { .. } => " as a size in bytes",
        };
        format!("failed to parse setting [Ingest Field] with value [{text}]{detail}")
    }
}

/// The number of bytes. Units go up by 1,024, and their `b` may be left out.
pub fn parse(text: &str) -> Result<i64, SizeError<'_>> {
    let text = java_trim(text);
    if let "0" | "-1" = text {
        return Ok(if text == "0" { 0 } else { -1 });
    }
    let without_b = text.strip_suffix(['b', 'B']);
    let rest = without_b.unwrap_or(text);
    let prefix = rest.bytes().last().map(|letter| letter.to_ascii_lowercase());
    let (number, power) = match b"kmgtp".iter().position(|known| Some(*known) == prefix) {
        Some(index) => (&rest[..rest.len() - 1], index + 1),
        None => (without_b.ok_or(SizeError::NoUnit)?, 0),
    };
    let number = java_trim(number);
    match (number.parse(), parse_float::<f64>(number)) {
        (Ok(count), _) => scaled(count, power),
        (_, Some(fraction)) if power > 0 => scaled((fraction * (1024i64.pow(power as u32) as f64)) as i64, 0),
        _ => Err(SizeError::NotANumber(number)),
    }
}

fn scaled(count: i64, power: usize) -> Result<i64, SizeError<'static>> {
    let bytes = count.checked_mul(1024i64.pow(power as u32)).filter(|bytes| *bytes >= -1);
    bytes.ok_or(SizeError::OutOfRange { count, unit: UNITS[power] })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_sizes() {
        let cases = [
            (" 3 KB ", Ok(3072)),
            ("0.5m", Ok(1 << 19)),
            ("-1b", Ok(-1)),
            ("7", Err(SizeError::NoUnit)),
            ("1.5b", Err(SizeError::NotANumber("1.5"))),
            ("ékb", Err(SizeError::NotANumber("é"))),
            ("-1kb", Err(SizeError::OutOfRange { count: -1, unit: "kb" })),
            ("8192pb", Err(SizeError::OutOfRange { count: 8192, unit: "pb" })),
        ];
        for (text, expected) in cases {
            assert_eq!(parse(text), expected, "{text}");
        }
    }
}
