//! Errors with their place: a mistake in a file under a caret, and the failure of a document on one line.

use std::io::{self, Write};

use anstyle::Style;
use serde_json::Value as Json;

use super::{BOLD, DIM, RED, YELLOW, around, blank, excerpt, paint};
use crate::error::Error;
use crate::text::config_text::without_bom;
use crate::text::printable::printable;

/// Writes a mistake in a file, with its line and a caret.
pub fn mistake(out: &mut impl Write, error: &Error) -> io::Result<()> {
    write(out, "error", RED, error)
}

/// Writes a trap in a file, like a [`mistake`].
pub fn warning(out: &mut impl Write, error: &Error) -> io::Result<()> {
    write(out, "warning", YELLOW, error)
}

fn write(out: &mut impl Write, level: &str, style: Style, error: &Error) -> io::Result<()> {
    let file = error.text("file").unwrap_or_default();
    let [line, column] = ["line", "column"].map(|name| error.detail(name).and_then(Json::as_u64).map(|n| n as usize));
    let place: String = [line, column].iter().flatten().map(|number| format!(":{number}")).collect();
    let place = paint(BOLD, format!("{}{place}:", printable(file)));
    writeln!(out, "{place} {} {}", paint(style.bold(), format!("{level}:")), printable(&error.to_string()))?;

    let text = line.zip(column).and_then(|_| std::fs::read_to_string(file).ok()).unwrap_or_default();
    if let (Some(line), Some(column)) = (line, column)
        && let Some(text) = without_bom(&text).lines().nth(line.saturating_sub(1))
    {
        let offset = text.char_indices().nth(column.saturating_sub(1)).map_or(text.len(), |(offset, _)| offset);
        let ((before, after), number) = (around(text, offset), format!("{line:>5}"));
        writeln!(out, "{} {before}{after}", paint(DIM, format!("{number} |")))?;
        writeln!(
            out,
            "{} {}{}",
            paint(DIM, format!("{} |", blank(&number))),
            blank(&before),
            paint(style.bold(), "^")
        )?;
    }
    Ok(())
}

/// Why a document failed, and at which step.
pub fn failure_line(error: &Error) -> String {
    let step = step_at_fault(error).map(|step| format!(" [{step}]"));
    format!("{}{}", excerpt(&error.to_string()), paint(DIM, step.unwrap_or_default()))
}

/// `grok at web.yaml:2`.
pub(super) fn step_at_fault(error: &Error) -> Option<String> {
    Some(format!("{} at {}:{}", error.text("processor_type")?, printable(error.text("file")?), error.detail("line")?))
}
