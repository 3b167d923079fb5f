//! The finer points of `key=value` text: trimming and quotes.

use std::borrow::Cow;

use super::escaped;
use crate::java::regex::{CharClass, Flags, GaveUp, Regex, ReplaceError, SyntaxError};

/// Strips characters from both ends of a text.
pub struct Trimmer {
    /// What is stripped, as Elasticsearch defines it.
    regex: Regex,
    /// The same, without a search, for all but odd cases.
    shortcut: Option<Shortcut>,
}

enum Shortcut {
    Class(CharClass),
    Brackets,
}

impl Trimmer {
    /// Strips any number of characters, given as the inside of a class in Java's syntax.
    pub fn of_class(class: &str) -> Result<Self, SyntaxError> {
        let regex = Regex::java(&format!("^[{class}]+|[{class}]+$"), Flags::NONE)?;
        Ok(Self { regex, shortcut: CharClass::java(&format!("[{class}]")).map(Shortcut::Class) })
    }

    /// Strips one bracket or quote from each end.
    pub fn of_brackets() -> Self {
        let regex = Regex::java(r#"^[(\[<"']|[)\]>"']$"#, Flags::NONE).expect("the pattern is valid");
        Self { regex, shortcut: Some(Shortcut::Brackets) }
    }

    /// The text without them. As `$` does in Java, it looks past a line break at the very end.
    pub fn trim<'t>(&self, text: &'t str) -> Result<Cow<'t, str>, ReplaceError> {
        match self.shortcut.as_ref().filter(|_| !text.ends_with(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'])) {
            Some(Shortcut::Class(class)) => Ok(text.trim_matches(|character| class.contains(character)).into()),
            Some(Shortcut::Brackets) => {
                let text = text.strip_prefix(['(', '[', '<', '"', '\'']).unwrap_or(text);
                Ok(text.strip_suffix([')', ']', '>', '"', '\'']).unwrap_or(text).into())
            }
            None => {
                let mut trimmed = String::new();
                let matched =
                    self.regex.replace_with::<_, ReplaceError>(text, usize::MAX, &mut trimmed, |_, _| Ok(()))?;
                Ok(if matched { trimmed.into() } else { text.into() })
            }
        }
    }
}

/// Hands `each` the pairs between matches of `between_pairs`, except that a quoted value is never cut.
pub fn split_outside_quotes<'t, E: From<GaveUp>>(
    text: &'t str,
    between_pairs: &Regex,
    after_key: &Regex,
    mut each: impl FnMut(&'t str) -> Result<(), E>,
) -> Result<(), E> {
    let (mut start, mut quoted_until) = (0, None);
    for separator in between_pairs.find_iter(text) {
        let separator = separator?.range();
        if quoted_until.is_none()
            && let Some((_, value)) = after_key.split_once(&text[start..separator.start])?
        {
            quoted_until =
                split_quoted(&text[separator.start - value.len()..]).map(|(_, after)| text.len() - after.len());
        }
        if quoted_until.is_none_or(|end| end <= separator.start) {
            if start < separator.start {
                each(&text[start..separator.start])?;
            }
            (start, quoted_until) = (separator.end, None);
        }
    }
    if start < text.len() { each(&text[start..]) } else { Ok(()) }
}

/// The inside of a quoted value, with `\"`, `\'` and `\\` resolved. Any other value is returned as it is.
pub fn unquote(value: &str) -> Cow<'_, str> {
    match split_quoted(value) {
        Some((inside, "")) => escaped::unescape(inside, |next| matches!(next, '"' | '\'' | '\\').then_some(next)),
        _ => value.into(),
    }
}

fn split_quoted(text: &str) -> Option<(&str, &str)> {
    let quote = text.bytes().next().filter(|first| matches!(first, b'"' | b'\''))?;
    escaped::split_once(&text[1..], quote)
}
