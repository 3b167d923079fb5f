//! Floating-point numbers as Java reads and writes them.

use std::fmt::{self, Display};
use std::str::FromStr;

/// Prints as `Double.toString` or `Float.toString`: the shortest digits, with an exponent outside 0.001 to 10⁷.
pub struct JavaFloat<F>(pub F);

impl<F: zmij::Float + Into<f64>> Display for JavaFloat<F> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value: f64 = self.0.into();
        if !value.is_finite() {
            return out.write_str(if value.is_nan() {
                "NaN"
            } else if value > 0.0 {
                "Infinity"
            } else {
                "-Infinity"
            });
        }
        let mut buffer = zmij::Buffer::new();
        let shortest = buffer.format_finite(self.0);
        if value == 0.0 || (1e-3..1e7).contains(&value.abs()) {
            return out.write_str(shortest);
        }
        let (mantissa, exponent) = shortest.split_once('e').unwrap_or((shortest, "0"));
        let (sign, mantissa) = mantissa.split_at(usize::from(value < 0.0));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        let significant = digits.trim_start_matches('0');
        let exponent = exponent.parse::<i32>().unwrap_or(0) + significant.len() as i32 - fraction.len() as i32 - 1;
        let (first, rest) = significant.trim_end_matches('0').split_at(1);
        write!(out, "{sign}{first}.{}E{exponent}", if rest.is_empty() { "0" } else { rest })
    }
}

/// `Double.parseDouble` or `Float.parseFloat`, which allow blanks around the number and a `d` or `f` after it.
pub fn parse_float<F: FromStr>(text: &str) -> Option<F> {
    let text = java_trim(text);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    match unsigned.as_bytes() {
        b"NaN" | b"Infinity" => text.parse().ok(),
        [b'0', b'x' | b'X', ..] => {
            let magnitude = parse_hex_float(&unsigned[2..])?;
            (if text.starts_with('-') { -magnitude } else { magnitude }).to_string().parse().ok()
        }
        [b'0'..=b'9' | b'.', ..] => without_suffix(text).parse().ok(),
        _ => None,
    }
}

fn without_suffix(text: &str) -> &str {
    text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text)
}

/// The part of `0x1.8p3` after the `0x`.
fn parse_hex_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits = whole.chars().chain(fraction.chars()).peekable();
    digits.peek()?;
    let mantissa = digits.try_fold(0.0, |sum, digit| Some(sum * 16.0 + f64::from(digit.to_digit(16)?)))?;
    let exponent = f64::from(without_suffix(exponent).parse::<i32>().ok()?) - 4.0 * fraction.len() as f64;
    Some(mantissa * exponent.exp2())
}

/// `String.trim`, which strips spaces and control characters but no other Unicode space.
pub fn java_trim(text: &str) -> &str {
    text.trim_matches(|letter| letter <= ' ')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_print_as_in_java() {
        let cases = [
            (2.0, "2.0"),
            (-0.001, "-0.001"),
            (0.00012, "1.2E-4"),
            (-1e-7, "-1.0E-7"),
            (9_999_999.5, "9999999.5"),
            (1e7, "1.0E7"),
            (12_345_678.9, "1.23456789E7"),
            (1.5e300, "1.5E300"),
            (f64::NEG_INFINITY, "-Infinity"),
        ];
        for (value, text) in cases {
            assert_eq!(JavaFloat(value).to_string(), text);
            assert_eq!(parse_float::<f64>(text), Some(value));
        }
        assert_eq!(JavaFloat(0.1f32).to_string(), "0.1");
    }

    #[test]
    fn only_javas_spellings_parse() {
        assert_eq!(parse_float::<f64>(" .5d\n"), Some(0.5));
        assert_eq!(parse_float::<f64>("-0x1.8p3"), Some(-12.0));
        for text in ["", "inf", "nan", "1,5", "0x1F", "1e", "."] {
            assert_eq!(parse_float::<f64>(text), None, "{text}");
        }
    }
}
