//! Date math in index names, such as `<logs-{now/d}>` or `<logs-{2024-05-06||/M{yyyy-MM-dd|UTC}}>`.

use std::borrow::Cow;

use crate::java::time::{DateError, Field, InputFormat, Locale, OutputFormat, Unit, Zone, ZonedDateTime};

const DEFAULT_FORMAT: &str = "uuuu.MM.dd";
/// No name is longer than 255 bytes, so no useful expression comes near this.
const MAX_EXPRESSION_BYTES: usize = 1024;

/// The name that `expression` stands for at `now`. A name that is not in `<>` stands for itself.
pub fn resolve(expression: &str, now: ZonedDateTime) -> Result<Cow<'_, str>, String> {
    let Some(template) = expression.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')) else {
        return Ok(expression.into());
    };
    let invalid = |why: &str| format!("invalid dynamic name expression [{template}]. {why}");
    if template.len() > MAX_EXPRESSION_BYTES {
        return Err(invalid("it is too long"));
    }
    let (mut name, mut letters) = (String::new(), template.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => name.extend(letters.next()),
            '}' => return Err(invalid("`{` and `}` are reserved characters and should be escaped")),
            '{' => {
                let (math, style, rest) =
                    placeholder(letters.as_str()).ok_or_else(|| invalid("date math placeholder is open ended"))?;
                print(math, style, now, &mut name).map_err(|why| invalid(&why))?;
                letters = rest.chars();
            }
            _ => name.push(letter),
        }
    }
    Ok(name.into())
}

/// Splits `math}rest` or `math{style}}rest`.
fn placeholder(text: &str) -> Option<(&str, &str, &str)> {
    let (inside, rest) = text.split_once('}')?;
    match inside.split_once('{') {
        Some((math, style)) => Some((math, style, rest.strip_prefix('}')?)),
        None => Some((inside, DEFAULT_FORMAT, rest)),
    }
}

fn print(math: &str, style: &str, now: ZonedDateTime, out: &mut String) -> Result<(), String> {
    let (format, zone) = style.split_once('|').unwrap_or((style, "Z"));
    let zone = Zone::of(zone).map_err(|error| error.message(zone))?;
    let (anchor, operations) = match math.strip_prefix("now") {
        Some(operations) => (now, operations),
        None => {
            let (date, operations) = math.split_once("||").unwrap_or((math, ""));
            let anchor = InputFormat::compile(format).map_err(|error| error.to_string())?;
            let anchor = anchor.parse(date, zone, Locale::ROOT, || now.local().date.year());
            (anchor.map_err(|_| format!("failed to parse date field [{date}] with format [{format}]"))?, operations)
        }
    };
    let moment = calculate(anchor.in_zone(zone), operations)?;
    let format = OutputFormat::compile(format).map_err(|error| error.to_string())?;
    format.print(moment, Locale::ROOT, out).map_err(|error| error.to_string())
}

/// Applies operations such as `-1d/d`.
fn calculate(mut moment: ZonedDateTime, math: &str) -> Result<ZonedDateTime, String> {
    let mut rest = math;
    while let Some((operator, operand)) = rest.split_at_checked(1) {
        let (digits, after) = operand.split_at(operand.bytes().take_while(u8::is_ascii_digit).count());
        let (unit, after) = after.split_at_checked(1).ok_or_else(|| format!("truncated date math [{math}]"))?;
        let unit = match unit {
            "y" => Unit::Years,
            "M" => Unit::Months,
            "w" => Unit::Weeks,
            "d" => Unit::Days,
            "h" | "H" => Unit::Hours,
            "m" => Unit::Minutes,
            "s" => Unit::Seconds,
            _ => return Err(format!("unit [{unit}] not supported for date math [{math}]")),
        };
        let amount = if digits.is_empty() { Ok(1) } else { digits.parse::<i32>() };
        let result = match (operator, amount) {
            ("+", Ok(amount)) => moment.plus(amount.into(), unit),
            ("-", Ok(amount)) => moment.plus((-amount).into(), unit),
            ("/", Ok(1)) => round_down(moment, unit),
            _ => return Err(format!("operator not supported for date math [{math}]")),
        };
        (moment, rest) = (result.map_err(|error| error.to_string())?, after);
    }
    if rest.is_empty() { Ok(moment) } else { Err(format!("operator not supported for date math [{math}]")) }
}

fn round_down(moment: ZonedDateTime, unit: Unit) -> Result<ZonedDateTime, DateError> {
    let first = |field| moment.with(field, 1, Locale::ROOT.weeks())?.truncated(Unit::Days);
    match unit {
        Unit::Years => first(Field::DayOfYear),
        Unit::Months => first(Field::DayOfMonth),
        Unit::Weeks => first(Field::DayOfWeek),
        _ => moment.truncated(unit),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn at_noon(expression: &str) -> Result<Cow<'_, str>, String> {
        resolve(expression, ZonedDateTime::from_timestamp("2024-03-22T12:30:00Z".parse().unwrap(), Zone::UTC))
    }

    #[test]
    fn names() {
        for (expression, name) in [
            ("logs-{now}", "logs-{now}"),
            ("<logs-{now/d}-000001>", "logs-2024.03.22-000001"),
            ("<logs-{now/M-1M{yyyy.MM.dd}}>", "logs-2024.02.01"),
            ("<logs-{now/w}>", "logs-2024.03.18"),
            ("<logs-{now+1y/y}>", "logs-2025.01.01"),
            ("<logs-{now/d{yyyy.MM.dd|+12:00}}>", "logs-2024.03.23"),
            ("<a-{2016-04-25||/M{yyyy-MM-dd|UTC}}>", "a-2016-04-01"),
            ("<a-{2016-04||/M{yyyy-MM|Asia/Tokyo}}>", "a-2016-04"),
            (r"<a\{b\}-{now/h{HH.mm}}>", "a{b}-12.00"),
        ] {
            assert_eq!(at_noon(expression).as_deref(), Ok(name));
        }
        for (expression, why) in [("<a{now>", "open ended"), ("<a{now/x}>", "unit [x]"), ("<a{now/2d}>", "operator")] {
            assert!(at_noon(expression).unwrap_err().contains(why), "{expression}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn never_panics(expression in r"<(a|\{now|\{2020\|\||\{yyyy|[{}|/+\\é-]|[yMwd]|2000000000|\}\}){0,10}>") {
            let _ = at_noon(&expression);
        }
    }
}
