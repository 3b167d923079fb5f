//! ArcSight's Common Event Format: `CEF:0|vendor|product|version|class|name|severity|key=value key=value`.

mod dictionary;

use std::borrow::Cow;

pub use self::dictionary::{Extension, Type, extensions};
use super::escaped;
use crate::java::number::java_trim;
use crate::java::regex::{Flags, GaveUp, Regex};
use crate::one_time::Lazy;

/// What is wrong with an event.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum CefError<'t> {
    #[error("Invalid CEF format")]
    NotCef,
    #[error("Incomplete CEF header")]
    ShortHeader,
    #[error("CEF extensions contain unescaped equals sign")]
    BareEquals,
    #[error("Invalid extensions in the CEF event: {0}")]
    Leftover(&'t str),
    #[error(transparent)]
    GaveUp(#[from] GaveUp),
}

/// Returns the seven fields of the header, and hands `each` the key and value of every extension.
pub fn parse<'t>(
    text: &'t str,
    mut each: impl FnMut(&'t str, Cow<'t, str>),
) -> Result<[Cow<'t, str>; 7], CefError<'t>> {
    // A value runs up to the last space before the next key.
    static PAIR: Lazy<Regex> = Lazy::new(|| {
        let key = r"[\w-]++(?:\.[^\s.=|\\\[\]]++)*+(?:\[\d++\])?";
        Regex::java(&format!(r"(?<![\w-])({key})=((?:[^\s\\]++|\\[^|]|\s(?!{key}=))*)(?:\s++|\z)"), Flags::NONE)
            .expect("the pattern is valid")
    });
    let text = text.strip_prefix("CEF:").filter(|text| text.contains('|')).ok_or(CefError::NotCef)?;
    let (header, pairs) = escaped::pipe_header(text).ok_or(CefError::ShortHeader)?;
    let mut end = 0;
    for pair in PAIR.find_iter(pairs) {
        let pair = pair?;
        end = pair.range().end;
        let (key, value) = pair.get(1).zip(pair.get(2)).unwrap_or_default();
        if escaped::split_once(value, b'=').is_some() {
            return Err(CefError::BareEquals);
        }
        let value = if end == pairs.len() { java_trim(value) } else { value };
        each(key, escaped::unescape(value, escape));
    }
    if end < pairs.len() { Err(CefError::Leftover(&pairs[end..])) } else { Ok(header) }
}

fn escape(letter: char) -> Option<char> {
    match letter {
        '\\' | '=' | '\n' | '\r' => Some(letter),
        'n' => Some('\n'),
        'r' => Some('\r'),
        _ => None,
    }
}

/// A hardware address of six or eight bytes. One that has no separators gets colons.
pub fn mac_address(text: &str) -> Option<Cow<'_, str>> {
    let is_grouped = |separators: &[char], width: usize| {
        let is_group = |group: &str| group.len() == width && group.bytes().all(|digit| digit.is_ascii_hexdigit());
        text.split(separators).all(is_group) && matches!(text.split(separators).count() * width, 12 | 16)
    };
    if is_grouped(&[], text.len()) {
        let bytes: Vec<_> = (0..text.len()).step_by(2).map(|start| &text[start..start + 2]).collect();
        return Some(bytes.join(":").into());
    }
    (is_grouped(&[':', '-', '|'], 2) || is_grouped(&['.'], 4)).then_some(text.into())
}
