//! Users' text, made safe for one line of a terminal or a report.

use std::fmt::{self, Display, Write};

/// `text` with its control characters spelt as escapes.
pub fn printable(text: &str) -> impl Display {
    let is_special = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    fmt::from_fn(move |out| {
        text.chars().try_for_each(|letter| {
            if is_special(letter) { write!(out, "{}", letter.escape_default()) } else { out.write_char(letter) }
        })
    })
}
