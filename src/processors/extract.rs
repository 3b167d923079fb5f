//! What the processors that parse or rewrite text have in common.

use std::borrow::Cow;

use crate::document::{Arena, Document, FieldPath, Key, List, Map, Text, Value};
use crate::error::Failure;
use crate::failure;
use crate::java::regex::{Captures, Regex};
use crate::parse::Miss;
use crate::pipeline::Mismatch;

/// The text to parse, or `None` if there is none and that is to be ignored.
#[inline(always)]
pub fn source_text<'a>(
    doc: &Document<'a>,
    field: &'a FieldPath,
    ignore_missing: bool,
) -> Result<Option<&'a str>, Failure<'a>> {
    match doc.string(field, ignore_missing)? {
        None if !ignore_missing => Err(failure!(ILLEGAL_ARGUMENT, "field [{field}] is null, cannot process it.")),
        text => Ok(text.inspect(|text| doc.arena().charge(text.len()))),
    }
}

/// Moves text into the arena, unless it is borrowed anyway.
pub fn in_arena<'a>(text: Cow<'a, str>, arena: &'a Arena) -> &'a str {
    match text {
        Cow::Borrowed(text) => text,
        Cow::Owned(text) => arena.str(&text),
    }
}

/// The text with what `replace` writes in the place of each match. Without a match, nothing is copied.
pub fn replaced<'a>(
    regex: &Regex,
    text: &'a str,
    arena: &'a Arena,
    replace: impl FnMut(&Captures<'a>, &mut Text) -> Result<(), Failure<'a>>,
) -> Result<&'a str, Failure<'a>> {
    let mut matched = false;
    let replaced = arena.text(|out| regex.replace_with(text, usize::MAX, out, replace).map(|any| matched = any))?;
    Ok(if matched { replaced } else { text })
}

/// Stores a value. The values of a key that comes again are gathered in a list.
pub fn gather<'a>(map: &Map<'a>, key: &'a str, value: Value<'a>) {
    let key = Key::new(key);
    match map.insert(key, value) {
        None => {}
        Some(Value::List(list)) => {
            list.push(value);
            map.insert(key, list);
        }
        Some(first) => _ = map.insert(key, List::of(map.arena(), [first, value])),
    }
}

/// Sorts fields as a Java `HashMap` would. Elasticsearch writes them in that order, which decides what
/// happens when one lies inside another.
pub fn sort_as_hash_map<T>(fields: &mut [T], name: impl Fn(&T) -> &str) {
    let arena = Arena::default();
    let (names, ranks) = (Map::new(&arena), Map::new(&arena));
    fields.iter().for_each(|field| _ = names.insert(arena.str(name(field)), true));
    (0..).zip(names.in_java_order()).for_each(|(rank, entry)| _ = ranks.insert_any(entry.key, Value::Long(rank)));
    fields.sort_by_cached_key(|field| ranks.get(name(field)).and_then(Value::as_i64));
}

/// Describes where `pattern` stopped matching `text`.
pub fn mismatch(pattern: &str, text: &str, miss: Miss) -> Mismatch {
    Mismatch::new(pattern, text, miss.offset, miss.piece)
}
