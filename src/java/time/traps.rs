//! Patterns that compile, and seldom mean what their author thinks.

use super::format::alternatives;
use super::letters::{Token, tokens};
use super::pattern::Pattern;

/// A sentence for each likely mistake in a format.
pub fn traps(format: &str) -> Vec<&'static str> {
    alternatives(format).filter(|letters| Pattern::compile(letters).is_ok()).flat_map(traps_of).collect()
}

fn traps_of(pattern: &str) -> impl Iterator<Item = &'static str> + use<> {
    let letters: String = tokens(pattern)
        .filter_map(|token| if let Token::Letters(letter, _) = token { Some(letter) } else { None })
        .collect();
    let has = |any_of: &str| letters.contains(|letter| any_of.contains(letter));
    let follows = |pairs: &[&str]| pairs.iter().any(|pair| letters.contains(pair));
    [
        (
            has("Y") && !has("w"),
            "Y is the year that a week belongs to, which gives the wrong date; write y for the year",
        ),
        (has("D") && has("ML"), "D is the day of the year; write d for the day of the month"),
        (
            has("hK") && !has("aB"),
            "h and K count to 12 and need a (AM or PM), or the time is lost; write H for 24 hours",
        ),
        (follows(&["ymd", "dmy", "mdy", "Ymd", "umd"]), "m is the minute; write M for the month"),
        (follows(&["HMs", "hMs"]), "M is the month; write m for the minute"),
        (follows(&["mS"]), "S is a fraction of a second; write s for the second"),
        (
            has("zZXxVO") && has("d") && !has("yuY"),
            "a zone in a date without a year is disregarded; set timezone instead",
        ),
    ]
    .into_iter()
    .filter_map(|(applies, advice)| applies.then_some(advice))
}
