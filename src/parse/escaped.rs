//! Text in which a backslash takes the meaning from the next character, as in CEF, LEEF and syslog.

use std::borrow::Cow;

/// Splits at the first `delimiter`, an ASCII character, that no backslash precedes.
pub fn split_once(text: &str, delimiter: u8) -> Option<(&str, &str)> {
    let mut offset = 0;
    loop {
        offset += memchr::memchr2(delimiter, b'\\', text.as_bytes().get(offset..)?)?;
        if text.as_bytes()[offset] == delimiter {
            return Some((&text[..offset], &text[offset + 1..]));
        }
        offset += 2;
    }
}

/// Resolves the escapes that `meaning` knows. Any other backslash stays.
pub fn unescape(text: &str, meaning: impl Fn(char) -> Option<char>) -> Cow<'_, str> {
    if !text.contains('\\') {
        return Cow::Borrowed(text);
    }
    let mut characters = text.chars().peekable();
    let resolve = || {
        let character = characters.next()?;
        let escaped = characters.peek().filter(|_| character == '\\').and_then(|next| meaning(*next));
        Some(escaped.inspect(|_| _ = characters.next()).unwrap_or(character))
    };
    Cow::Owned(std::iter::from_fn(resolve).collect())
}

/// The first `N` fields of a header, each of which ends with a `|`, and the text after them.
pub fn pipe_header<const N: usize>(mut text: &str) -> Option<([Cow<'_, str>; N], &str)> {
    let mut fields = [const { Cow::Borrowed("") }; N];
    for field in &mut fields {
        let written;
        (written, text) = split_once(text, b'|')?;
        *field = unescape(written, |next| matches!(next, '\\' | '|').then_some(next));
    }
    Some((fields, text))
}
