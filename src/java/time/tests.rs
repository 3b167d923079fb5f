//! `answers.tsv` holds what Java's `DateTimeFormatter` and Elasticsearch's rules give, one case a line:
//! `read` or `print`, the format, the input, the locale, the zone, and the answer or `-` for a refusal.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn read(format: &str, text: &str, locale: Locale, zone: Zone) -> Option<ZonedDateTime> {
    InputFormat::compile(format).ok()?.parse(text, zone, locale, || 2023).ok()
}

fn print(format: &str, moment: ZonedDateTime, locale: Locale) -> Option<String> {
    let mut text = String::new();
    OutputFormat::compile(format).ok()?.print(moment, locale, &mut text).ok().map(|()| text)
}

#[test]
fn gives_the_recorded_answers() {
    for line in include_str!("answers.tsv").lines() {
        let [verb, format, input, locale, zone, expected] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let (locale, zone) = (Locale::of(locale).unwrap(), Zone::of(zone).unwrap());
        let answer = match verb {
            "read" => read(format, input, locale, zone).map(|moment| moment.to_string()),
            _ => print(format, ZonedDateTime::from_timestamp(input.parse().unwrap(), zone), locale),
        };
        assert_eq!(answer.as_deref().unwrap_or("-"), expected, "{line}");
    }
}

#[test]
fn counts_since_the_epoch_reach_far_years() {
    for (format, text, expected) in [
        ("UNIX", "1700000000000", Some("+55840-11-08T22:13:20Z")),
        ("UNIX", "1.7E9", Some("2023-11-14T22:13:20Z")),
        ("UNIX", " 1.5 ", Some("1970-01-01T00:00:01.500Z")),
        ("UNIX", "inf", None),
        ("UNIX_MS", "-1", Some("1969-12-31T23:59:59.999Z")),
        ("UNIX_MS", "1.5", None),
        ("TAI64N", "400000000000000a0bebc200", Some("1970-01-01T00:00:00.200Z")),
        ("TAI64N", "@4000", None),
    ] {
        let answer = read(format, text, Locale::ROOT, Zone::UTC).map(|moment| moment.to_string());
        assert_eq!(answer.as_deref(), expected, "{format} {text}");
    }
}

#[test]
fn a_miss_says_where_and_why() {
    let miss =
        |text| InputFormat::compile("yyyy-MM-dd").unwrap().parse(text, Zone::UTC, Locale::ROOT, || 0).unwrap_err();
    assert_eq!(miss("2024/01/02").java_message("2024/01/02"), "Text '2024/01/02' could not be parsed at index 4");
    assert_eq!(miss("2024-01-02 ").position(), Some(10));
    assert_eq!(
        miss("2023-02-29").wanted(),
        "a date that exists (Invalid date 'February 29' as '2023' is not a leap year)"
    );
}

#[test]
fn zones_are_spelled_as_in_java() {
    for (id, expected) in [
        ("+1", "+01:00"),
        ("-0530", "-05:30"),
        ("GMT+2", "GMT+02:00"),
        ("UTC+00", "UTC"),
        ("Etc/GMT-3", "Etc/GMT-3"),
        ("PST", "Unknown time-zone ID: PST"),
        ("europe/paris", "Unknown time-zone ID: europe/paris"),
        ("", "Invalid ID for ZoneOffset, invalid format: "),
        ("+19:00", "Zone offset hours not in valid range: value 19 is not in the range -18 to 18"),
    ] {
        assert_eq!(Zone::of(id).map_or_else(|error| error.message(id), |zone| zone.to_string()), expected);
    }
}

#[test]
fn warns_only_of_traps() {
    for format in
        ["YYYY-MM-dd", "yyyy-MM-DD", "yyyy-MM-dd hh:mm", "yyyy-mm-dd", "HH:MM:ss", "HH:mm:SS", "MMM d HH:mm z"]
    {
        assert_eq!(traps(format).len(), 1, "{format}");
    }
    for format in ["YYYY-'W'ww", "yyyy-DDD", "h:mm a", "yyyyMMddHHmmssSSS", "ISO8601", "date_hour", "'Day' d MMM"] {
        assert_eq!(traps(format), [""; 0], "{format}");
    }
}

const LETTERS: &str = "(([GuyYQMLwWFDdgEecaBHkKhmsSnANVzvOXxZp]|yy|MM|MMM|dd|HH|VV|zzzz){1,2}|[-:. \\[\\]'é]){0,8}";

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_calendar_agrees_with_jiff(second in -300_000_000_000_i64..250_000_000_000) {
        let timestamp = jiff::Timestamp::from_second(second).unwrap();
        let theirs = jiff::tz::Offset::UTC.to_datetime(timestamp);
        let ours = ZonedDateTime::from_timestamp(timestamp, Zone::UTC);
        let get = |field| ours.local().date.get(field, WeekRule::ISO).unwrap();
        prop_assert_eq!(ours.local().date, LocalDate::new(theirs.year().into(), theirs.month().into(), theirs.day().into()).unwrap());
        prop_assert_eq!(get(Field::WeekOfWeekBasedYear), i64::from(theirs.iso_week_date().week()));
        prop_assert_eq!(ours.timestamp(), timestamp);
    }

    #[test]
    fn what_is_printed_reads_back(millis in 0..250_000_000_000_000_i64, format in "date_time|week_date_time|basic_ordinal_date_time|epoch_second") {
        let zone = Zone::of("Australia/Lord_Howe").unwrap();
        let moment = ZonedDateTime::from_instant(Instant::from_millis(millis), zone);
        prop_assert_eq!(read(&format, &print(&format, moment, Locale::ROOT).unwrap(), Locale::ROOT, zone), Some(moment));
    }

    #[test]
    fn no_pattern_or_text_panics(letters in LETTERS, millis: i64, noise in "[-+0-9éZ:. ]{0,20}", cut: prop::sample::Index, locale in "|ru") {
        let (zone, locale) = (Zone::of("Europe/Paris").unwrap(), Locale::of(&locale).unwrap());
        let mut text = print(&letters, ZonedDateTime::from_instant(Instant::from_millis(millis), zone), locale).unwrap_or_default();
        text.insert_str(text.floor_char_boundary(cut.index(text.len() + 1)), &noise);
        for format in [&letters, "ISO8601", "UNIX", "TAI64N", "epoch_millis"] {
            read(format, &text, locale, zone);
        }
        let mut builder = Builder::default();
        if builder.lenient(true).and_then(|()| builder.any_case(true)).and_then(|()| builder.letters(&letters)).is_ok() {
            builder.finish().parse(&text, Reading { locale, style: ResolverStyle::Lenient, zone: Some(zone) }).ok();
        }
    }
}
