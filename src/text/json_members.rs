//! The members of a JSON object or the items of a list, as text that is borrowed from the whole.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use smallvec::SmallVec;

/// How deeply [`plain_members`] follows objects inside objects.
const PLAIN_DEPTH: usize = 3;

/// Keys, each with the JSON text of its value.
pub type Members<'t> = SmallVec<[(Cow<'t, str>, &'t str); 8]>;

/// A JSON string, which is copied only if it has escapes.
#[derive(Deserialize)]
struct Text<'t>(#[serde(borrow)] Cow<'t, str>);

/// The members of the object `text`, in order.
pub fn members(text: &str) -> serde_json::Result<Members<'_>> {
    plain_members(text).map_or_else(|| any_members(text), Ok)
}

/// The string that the JSON text `value` stands for, if it is one.
pub fn string(value: &str) -> Option<Cow<'_, str>> {
    match plain_string(value, 0) {
        Some(end) if end == value.len() => Some(value[1..end - 1].into()),
        _ => serde_json::from_str(value).ok().map(|Text(text)| text),
    }
}

/// Gives `visit` each member of the object `text` with its key, or each item of the list `text` with none.
pub fn each_part<'t>(
    text: &'t str,
    mut visit: impl FnMut(Option<&str>, &'t str) -> serde_json::Result<()>,
) -> serde_json::Result<()> {
    read_parts(text, |key, value| visit(key.as_deref(), value))
}

fn any_members(text: &str) -> serde_json::Result<Members<'_>> {
    if !text.trim_ascii_start().starts_with('{') {
        return Err(de::Error::custom("expected an object"));
    }
    let mut members = Members::new();
    read_parts(text, |key, value| {
        members.push((key.unwrap_or_default(), value));
        Ok(())
    })?;
    Ok(members)
}

fn read_parts<'t>(
    text: &'t str,
    visit: impl FnMut(Option<Cow<'t, str>>, &'t str) -> serde_json::Result<()>,
) -> serde_json::Result<()> {
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.deserialize_any(Parts(visit))?;
    reader.end()
}

struct Parts<F>(F);

impl<'t, F: FnMut(Option<Cow<'t, str>>, &'t str) -> serde_json::Result<()>> Visitor<'t> for Parts<F> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object or a list")
    }

    fn visit_map<A: MapAccess<'t>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some((Text(key), value)) = map.next_entry::<_, &RawValue>()? {
            self.0(Some(key), value.get()).map_err(de::Error::custom)?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'t>>(mut self, mut list: A) -> Result<(), A::Error> {
        while let Some(value) = list.next_element::<&RawValue>()? {
            self.0(None, value.get()).map_err(de::Error::custom)?;
        }
        Ok(())
    }
}

/// The members of an object as programs write action lines and their results: compact, without escapes, and with
/// only strings, whole numbers and objects for values. These come once for each document, and serde takes several
/// times as long over them.
fn plain_members(text: &str) -> Option<Members<'_>> {
    let mut members = Members::new();
    let end = plain_object(text, 0, 0, &mut |key, value| members.push((key.into(), value)))?;
    (end == text.len()).then_some(members)
}

/// The end of the plain object that starts at `start`.
fn plain_object<'t>(
    text: &'t str,
    start: usize,
    depth: usize,
    visit: &mut dyn FnMut(&'t str, &'t str),
) -> Option<usize> {
    let bytes = text.as_bytes();
    match bytes.get(start..start + 2)? {
        b"{}" => return Some(start + 2),
        b"{\"" if depth < PLAIN_DEPTH => {}
        _ => return None,
    }
    let mut key = start + 1;
    loop {
        let colon = plain_string(text, key)?;
        let value = colon + 1;
        let end = match bytes.get(colon..value + 1)? {
            b":\"" => plain_string(text, value)?,
            b":{" => plain_object(text, value, depth + 1, &mut |_, _| {})?,
            b":0" => value + 1,
            [b':', b'1'..=b'9'] => value + bytes[value..].iter().position(|byte| !byte.is_ascii_digit())?,
            _ => return None,
        };
        visit(&text[key + 1..colon - 1], &text[value..end]);
        match bytes.get(end)? {
            b',' => key = end + 1,
            b'}' => return Some(end + 1),
            _ => return None,
        }
    }
}

/// The end of the string without escapes that starts at `start`.
#[inline]
fn plain_string(text: &str, start: usize) -> Option<usize> {
    let inside = text.as_bytes().get(start..)?.strip_prefix(b"\"")?;
    let len = inside.iter().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))?;
    (inside[len] == b'"').then_some(start + len + 2)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn action_lines_and_results_are_plain() {
        for text in [r#"{"index":{}}"#, r#"{"create":{"_id":"é","_shards":{"total":20,"failed":0},"status":201}}"#] {
            assert_eq!(plain_members(text), any_members(text).ok(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(4000))]

        #[test]
        fn the_short_cut_agrees_with_serde(text in r#"\{("[aé]?":("[aé\\\t]?"|0|01|12|1\.5|\{\}|\{"b":7\}|null),?){0,3}\}? ?"#) {
            prop_assert_eq!(members(&text).ok(), any_members(&text).ok());
        }
    }
}
