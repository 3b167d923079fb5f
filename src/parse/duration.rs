//! Lengths of time as people and programs write them: `1h30m`, `250ms`, `1:45:30`.

const SECOND: i128 = 1_000_000_000;

/// The nanoseconds in `text`: numbers with units as in Go, or `[hours:]minutes:seconds`. Either may have a sign.
pub fn nanoseconds(text: &str) -> Option<i128> {
    let text = text.trim();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let nanos = if unsigned.contains(':') { on_a_clock(unsigned) } else { with_units(unsigned) }?;
    Some(if text.starts_with('-') { -nanos } else { nanos })
}

fn on_a_clock(text: &str) -> Option<i128> {
    let mut parts = text.rsplit(':').peekable();
    let mut total = 0;
    for unit in [SECOND, 60 * SECOND, 3600 * SECOND] {
        let Some(part) = parts.next() else { break };
        total += times(part, unit).filter(|nanos| parts.peek().is_none() || *nanos < 60 * unit)?;
    }
    parts.next().is_none().then_some(total)
}

fn with_units(mut text: &str) -> Option<i128> {
    let is_in_number = |letter: char| letter.is_ascii_digit() || letter == '.';
    let mut total = 0_i128;
    if text == "0" {
        return Some(0);
    }
    loop {
        let (number, rest) = text.split_at(text.find(|letter| !is_in_number(letter))?);
        let (unit, rest) = rest.split_at(rest.find(is_in_number).unwrap_or(rest.len()));
        let unit = match unit.trim() {
            "ns" => 1,
            "us" | "µs" | "μs" => 1000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => 60 * SECOND,
            "h" => 3600 * SECOND,
            "d" => 86_400 * SECOND,
            _ => return None,
        };
        (total, text) = (total.checked_add(times(number, unit)?)?, rest);
        if text.is_empty() {
            return Some(total);
        }
    }
}

/// A decimal number of `unit`s, exactly.
fn times(number: &str, unit: i128) -> Option<i128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let mut digits = whole.chars().chain(fraction.chars()).peekable();
    digits.peek()?;
    let scaled =
        digits.try_fold(0_u64, |value, digit| value.checked_mul(10)?.checked_add(digit.to_digit(10)?.into()))?;
    Some(i128::from(scaled) * unit / 10_i128.checked_pow(fraction.len().try_into().ok()?)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_units_and_clocks() {
        for (text, millis) in
            [("1h30m", 5_400_000), ("1.5s", 1500), ("-2d 1ms", -172_800_001), ("0", 0), ("90:05.5", 5_405_500)]
        {
            assert_eq!(nanoseconds(text), Some(millis * 1_000_000), "{text}");
        }
        for text in ["", "5", "s", "1x", "1h5", "1:60", "1:2:3:4", ":1", "1..2s", "99999999999999999999999h", "--1s"] {
            assert_eq!(nanoseconds(text), None, "{text}");
        }
    }
}
