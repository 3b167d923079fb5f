//! The JSON and YAML that people write: definitions, settings and tests.

use std::borrow::Cow;

use saphyr_parser::{Event, Parser};
use serde_json::Value as Json;
use serde_yaml::Value as Yaml;

/// Both readers stop here.
const MAX_NESTING: usize = 128;

const QUOTE_IT: &str = "put quotes around a value that starts with punctuation, or has a colon and a space in it";
/// What usually lies behind a complaint of the YAML reader's.
const ADVICE: &[(&str, &str)] = &[
    ("escape character", "in double quotes a backslash starts an escape; use single quotes"),
    ("cannot start any token", QUOTE_IT),
    ("while scanning an a", QUOTE_IT),
    ("did not find expected", "check the indentation, and that quotes and brackets enclose the whole value"),
    ("not allowed in this context", "check the indentation, and put quotes around a value that has a colon in it"),
];

/// Which of the two a text is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Json,
    Yaml,
}

/// A mistake in the text. Lines and columns count from one.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct TextError {
    pub message: String,
    pub line: usize,
    pub column: usize,
}

impl Syntax {
    /// The syntax that a file's extension stands for.
    pub fn of_file(path: &std::path::Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "json" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            _ => None,
        }
    }

    /// Reads one value.
    pub fn parse(self, text: &str) -> Result<Json, TextError> {
        let text = without_bom(text);
        match self {
            Self::Json => serde_json::from_str(&without_comments(text)).map_err(|error| TextError {
                message: error.to_string(),
                line: error.line(),
                column: error.column(),
            }),
            Self::Yaml => {
                look_ahead(text)?;
                parse_yaml(text).map_err(|error| {
                    let (line, column) = error.location().map_or((1, 1), |place| (place.line(), place.column()));
                    TextError { message: with_advice(error.to_string(), text, line), line, column }
                })
            }
        }
    }
}

/// Reads a setting with a structure. In the settings file it is YAML; in a flag or variable, the same on one line.
pub fn from_flag<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, serde_yaml::Error> {
    serde_yaml::from_str(text)
}

/// `text` without the byte-order mark that some editors put first.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// JSON `text` with blanks in the place of its `//` and `/* */` comments, which Elasticsearch allows.
pub fn without_comments(text: &str) -> Cow<'_, str> {
    let (mut cleaned, mut at, mut in_string) = (Cow::Borrowed(text), 0, false);
    while let Some(found) = text.as_bytes().get(at..).and_then(|rest| memchr::memchr3(b'"', b'\\', b'/', rest)) {
        at += found;
        let comment_len = match &text.as_bytes()[at..] {
            [b'/', b'/', ..] if !in_string => text[at..].find('\n').or(Some(text.len() - at)),
            [b'/', b'*', ..] if !in_string => text[at + 2..].find("*/").map(|len| len + 4),
            _ => None,
        };
        if let Some(len) = comment_len {
            let blanks: String =
                text[at..at + len].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
            cleaned.to_mut().replace_range(at..at + len, &blanks);
        }
        in_string ^= text[at..].starts_with('"');
        at += comment_len.unwrap_or(if text[at..].starts_with('\\') { 2 } else { 1 });
    }
    cleaned
}

fn parse_yaml(text: &str) -> Result<Json, serde_yaml::Error> {
    let mut yaml: Yaml = serde_yaml::from_str(text)?;
    yaml.apply_merge()?;
    // By way of JSON's serializer, keys such as `404` become text.
    serde_json::to_value(yaml).map_err(serde::de::Error::custom)
}

fn with_advice(message: String, text: &str, line: usize) -> String {
    // The reader may notice a mistake only on the line after it.
    let nearby = || text.lines().take(line).skip(line.saturating_sub(2));
    let advice = if nearby().any(|line| line.trim_start_matches(' ').starts_with('\t')) {
        Some("indent with spaces, not tabs")
    } else if nearby().any(|line| line.contains('\u{a0}')) {
        Some("there is a no-break space here or on the line above")
    } else {
        ADVICE.iter().find(|(complaint, _)| message.contains(complaint)).map(|(_, advice)| *advice)
    };
    advice.map(|advice| format!("{message} ({advice})")).unwrap_or(message)
}

/// Refuses what serde_yaml would take quadratic time over, and what it reads as something that nobody means: `!ctx.a`
/// is a tag to YAML, and `{{a}}` a map with a map for its key.
fn look_ahead(text: &str) -> Result<(), TextError> {
    let too_deep = || format!("nested more than {MAX_NESTING} levels deep");
    let (mut depth, mut map_just_begun) = (0, None);
    for event in Parser::new_from_str(text) {
        let outer_map = map_just_begun.take();
        let (marker, complaint) = match event {
            Ok((Event::MappingStart(..) | Event::SequenceStart(..), span)) if depth == MAX_NESTING => {
                (span.start, too_deep())
            }
            Ok((Event::MappingStart(..), span)) => match outer_map {
                Some(start) => (start, "a value that starts with {{ needs quotes".into()),
                None => {
                    (depth, map_just_begun) = (depth + 1, Some(span.start));
                    continue;
                }
            },
            Ok((Event::Scalar(.., Some(tag)), span)) if !tag.is_yaml_core_schema() => {
                (span.start, "a value that starts with ! needs quotes".into())
            }
            Ok((event, _)) => {
                depth += usize::from(matches!(event, Event::SequenceStart(..)));
                depth -= usize::from(matches!(event, Event::MappingEnd | Event::SequenceEnd));
                continue;
            }
            Err(error) if error.info().contains("recursion limit") => (*error.marker(), too_deep()),
            Err(_) => break,
        };
        let message = format!("{complaint} at line {}", marker.line());
        return Err(TextError { message, line: marker.line(), column: marker.col() + 1 });
    }
    Ok(())
}
