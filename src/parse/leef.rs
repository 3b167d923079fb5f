//! IBM's Log Event Extended Format: `LEEF:2.0|vendor|product|version|event|^|key=value^key=value`.

use std::borrow::Cow;

use super::escaped;

/// What is wrong with an event.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum LeefError {
    #[error("it does not start with [LEEF:]")]
    NotLeef,
    #[error("its header has fewer than five fields that end with [|]")]
    ShortHeader,
    #[error("its attributes do not start with [key=]")]
    NoKey,
}

/// One event.
pub struct Event<'t> {
    /// The format's version, the vendor, the product, its version and the event's id.
    pub header: [Cow<'t, str>; 5],
    attributes: &'t str,
    delimiter: char,
}

impl<'t> Event<'t> {
    /// Reads the header.
    pub fn parse(text: &'t str) -> Result<Self, LeefError> {
        let text = text.strip_prefix("LEEF:").ok_or(LeefError::NotLeef)?;
        let (header, rest) = escaped::pipe_header::<5>(text).ok_or(LeefError::ShortHeader)?;
        let declared = rest.split_once('|').filter(|_| !header[0].starts_with('1'));
        let declared = declared.and_then(|(written, rest)| Some((delimiter(written)?, rest)));
        let (delimiter, attributes) = declared.unwrap_or(('\t', rest));
        let attributes = attributes.trim_end_matches(['\r', '\n']).trim_matches(delimiter);
        if !attributes.is_empty() && !starts_with_key(attributes, delimiter) {
            return Err(LeefError::NoKey);
        }
        Ok(Self { header, attributes, delimiter })
    }

    /// The keys and values. A delimiter that no `key=` follows is part of its value.
    pub fn attributes(&self) -> impl Iterator<Item = (&'t str, Cow<'t, str>)> {
        let (mut rest, delimiter) = (self.attributes, self.delimiter);
        std::iter::from_fn(move || {
            let (key, after) = rest.split_once('=')?;
            let mut ends =
                after.match_indices(delimiter).map(|(end, found)| (&after[..end], &after[end + found.len()..]));
            let value;
            (value, rest) = ends.find(|(_, next)| starts_with_key(next, delimiter)).unwrap_or((after, ""));
            Some((
                key.trim(),
                escaped::unescape(value.trim_end_matches(delimiter), |next| (next == '=').then_some(next)),
            ))
        })
    }
}

fn starts_with_key(text: &str, delimiter: char) -> bool {
    text.find(['=', delimiter]).is_some_and(|end| end > 0 && text[end..].starts_with('='))
}

/// The delimiter as a header gives it: itself, `x5E` or `0x5E`, or nothing for a tab.
fn delimiter(written: &str) -> Option<char> {
    match written.strip_prefix("0x").or(written.strip_prefix('x')).filter(|hex| !hex.is_empty()) {
        Some(hex) => char::from_u32(u32::from_str_radix(hex, 16).ok()?),
        None if matches!(written, "" | r"\t") => Some('\t'),
        None => written.parse().ok(),
    }
}
