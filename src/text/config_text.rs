//! The JSON and YAML that people write: definitions, settings and tests.

use std::borrow::Cow;
use std::cell::Cell;

use saphyr_parser::{Event, Marker, Parser};
use serde_json::Value as Json;
use serde_yaml::Value as Yaml;

use super::size::{self, MAX_REQUEST_VALUES};

/// Both readers stop here.
const MAX_NESTING: usize = 128;
/// The YAML readers hold a hundred bytes or more for each of these characters before they can count a value.
const MARKS: &[u8] = b"[]{},:?&*!#'\"";
const MAX_HELD_MARKS: usize = 500_000;
/// serde_yaml takes quadratic time over open brackets, so it gets only this many whose nesting is not known.
const MAX_UNCHECKED_BRACKETS: usize = 20_000;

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
    /// Whether the text is only too large.
    pub is_limit: bool,
}

impl TextError {
    fn limit(message: String) -> Self {
        Self { message, line: 1, column: 1, is_limit: true }
    }

    fn of_yaml(error: &serde_yaml::Error, is_limit: bool) -> Self {
        let (line, column) = error.location().map_or((1, 1), |place| (place.line(), place.column()));
        Self { message: error.to_string(), line, column, is_limit }
    }

    fn at(marker: Marker, complaint: &str) -> Self {
        let message = format!("{complaint} at line {}", marker.line());
        Self { message, line: marker.line(), column: marker.col() + 1, is_limit: false }
    }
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
        self.read(text, false)
    }

    /// [`Syntax::parse`] for the text of a request, which is refused if it has more than 250,000 values.
    pub fn parse_request(self, text: &str) -> Result<Json, TextError> {
        self.read(text, true)
    }

    fn read(self, text: &str, is_request: bool) -> Result<Json, TextError> {
        let (text, max_values) = (without_bom(text), if is_request { MAX_REQUEST_VALUES } else { usize::MAX });
        match self {
            Self::Json => {
                let text = without_comments(text);
                if text.len() > max_values && size::json_values(&text) > max_values {
                    return Err(TextError::limit(size::too_many_values()));
                }
                serde_json::from_str(&text).map_err(|error| TextError {
                    message: error.to_string(),
                    line: error.line(),
                    column: error.column(),
                    is_limit: false,
                })
            }
            Self::Yaml => {
                if look_ahead(text, is_request)? > max_values || size::may_have_aliases(text) {
                    size::check_yaml(text, max_values).map_err(|error| TextError::of_yaml(&error, true))?;
                }
                parse_yaml(text).map_err(|error| {
                    let error = TextError::of_yaml(&error, false);
                    TextError { message: with_advice(error.message, text, error.line), ..error }
                })
            }
        }
    }
}

/// Reads a setting with a structure. In the settings file it is YAML; in a flag or variable, the same on one line.
pub fn from_flag<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, serde_yaml::Error> {
    from_yaml(text)
}

/// Reads YAML into a type, unless aliases make it far larger than its text.
pub fn from_yaml<'t, T: serde::Deserialize<'t>>(text: &'t str) -> Result<T, serde_yaml::Error> {
    if size::may_have_aliases(text) {
        size::check_yaml(text, usize::MAX)?;
    }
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
///
/// serde_yaml holds all of a text's keys and values before it can count them, so for a request they are bounded here.
/// The result is a number that they do not exceed.
fn look_ahead(text: &str, is_request: bool) -> Result<usize, TextError> {
    let too_deep = format!("nested more than {MAX_NESTING} levels deep");
    let (held, max_held) = (Cell::new(0), if is_request { MAX_HELD_MARKS } else { usize::MAX });
    let letters = text.chars().take_while(|letter| {
        held.update(|held| held + usize::from(u8::try_from(*letter).is_ok_and(|byte| MARKS.contains(&byte))));
        held.get() <= max_held
    });
    let (mut nodes, mut depth, mut map_just_begun) = (0, 0, None);
    for event in Parser::new_from_iter(letters) {
        if held.replace(0) > max_held {
            let limit = format!("more than [{MAX_HELD_MARKS}] punctuation marks, or [{MAX_REQUEST_VALUES}] values");
            return Err(TextError::limit(format!("one pair of brackets or quotes holds {limit}")));
        }
        let (event, span) = match event {
            Ok(event) => event,
            Err(error) if error.info().contains("recursion limit") => {
                return Err(TextError::at(*error.marker(), &too_deep));
            }
            // serde_yaml is more lenient, and words its complaints better.
            Err(_) if is_safe_unchecked(text, max_held) => return Ok(text.len()),
            Err(error) => return Err(TextError::at(*error.marker(), error.info())),
        };
        let opens = matches!(event, Event::MappingStart(..) | Event::SequenceStart(..));
        nodes += usize::from(opens || matches!(event, Event::Scalar(..) | Event::Alias(_)));
        match (event, map_just_begun.take()) {
            _ if is_request && nodes > 2 * MAX_REQUEST_VALUES => return Err(TextError::limit(size::too_many_values())),
            _ if opens && depth == MAX_NESTING => return Err(TextError::at(span.start, &too_deep)),
            (Event::MappingStart(..), Some(outer)) => {
                return Err(TextError::at(outer, "a value that starts with {{ needs quotes"));
            }
            (Event::MappingStart(..), None) => map_just_begun = Some(span.start),
            (Event::Scalar(.., Some(tag)), _) if !tag.is_yaml_core_schema() => {
                return Err(TextError::at(span.start, "a value that starts with ! needs quotes"));
            }
            (Event::MappingEnd | Event::SequenceEnd, _) => depth -= 1,
            _ => {}
        }
        depth += usize::from(opens);
    }
    Ok(nodes)
}

/// Whether serde_yaml is quick and small on `text`, whatever its structure.
fn is_safe_unchecked(text: &str, max_marks: usize) -> bool {
    let count = |marks: &[u8]| text.bytes().filter(|byte| marks.contains(byte)).count();
    count(b"[{") <= MAX_UNCHECKED_BRACKETS && count(MARKS) + count(b"-") <= max_marks
}
