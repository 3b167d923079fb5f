//! Decodes `application/x-www-form-urlencoded` text, as Java's `URLDecoder` does.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

/// A `%` that two hexadecimal digits do not follow.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum BadEscape {
    #[error("URLDecoder: Incomplete trailing escape (%) pattern")]
    Incomplete,
    #[error("URLDecoder: Illegal hex characters in escape (%) pattern - not a hexadecimal digit: \"{0}\" = {code}", code = u32::from(*.0))]
    NotHex(char),
}

/// Turns `+` into a space and escapes into text. Bytes that are not UTF-8 become U+FFFD.
pub fn decode(text: &str) -> Result<Cow<'_, str>, BadEscape> {
    if memchr::memchr2(b'%', b'+', text.as_bytes()).is_none() {
        return Ok(Cow::Borrowed(text));
    }
    for percent in memchr::memchr_iter(b'%', text.as_bytes()) {
        let mut after = text[percent + 1..].chars();
        let digits: [char; 2] = after.next().zip(after.next()).ok_or(BadEscape::Incomplete)?.into();
        if let Some(other) = digits.into_iter().find(|digit| !digit.is_ascii_hexdigit()) {
            return Err(BadEscape::NotHex(other));
        }
    }
    Ok(Cow::Owned(percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned()))
}
