//! Reading, writing and removing fields by path.

mod errors;
mod walk;

use std::cell::Cell;

use self::errors::dead_end;
pub use self::errors::wrong_type;
use self::walk::write;
use super::key::AsKey;
use super::path::{Part, Root, Segment};
use super::{Document, Key, List, Map, Path, Value};
use crate::error::Failure;

/// How far a path gets through maps alone, which is all that nearly every path needs.
enum Reach<'a> {
    /// The map for its last part.
    Parent(&'a Map<'a>, Part<'a>),
    /// A map that lacks the first of these parts.
    Gap(&'a Map<'a>, &'a [Segment]),
    Unknown,
}

impl<'a> Document<'a> {
    /// The value at `path`, which may be a stored null; `None` if the path leads nowhere.
    #[inline(always)]
    pub fn get(&self, path: impl Into<Path<'a>>) -> Option<Value<'a>> {
        self.get_in_bounds(path.into()).unwrap_or_default()
    }

    /// As [`Document::get`], but an index beyond the ends of a list is a failure.
    #[inline(always)]
    pub fn get_in_bounds(&self, path: Path<'a>) -> Result<Option<Value<'a>>, Failure<'a>> {
        match self.reach(path) {
            Reach::Parent(map, last) => Ok(map.cell(last)),
            Reach::Gap(..) => Ok(None),
            Reach::Unknown => self.cell_anywhere(path),
        }
        .map(|cell| cell.map(Cell::get))
    }

    /// The value at `path`, or the failure that says where the path ends.
    #[inline(always)]
    pub fn require(&self, path: impl Into<Path<'a>>) -> Result<Value<'a>, Failure<'a>> {
        self.value(path, false)
    }

    /// The value at `path`. With `ignore_missing`, a path that leads nowhere gives null.
    #[inline(always)]
    pub fn value(&self, path: impl Into<Path<'a>>, ignore_missing: bool) -> Result<Value<'a>, Failure<'a>> {
        let path = path.into();
        match self.get(path) {
            None if !ignore_missing => Err(self.missing(path)),
            value => Ok(value.unwrap_or_default()),
        }
    }

    /// [`Document::value`] for a field that must be a string; `None` for null.
    #[inline(always)]
    pub fn string(&self, path: impl Into<Path<'a>>, ignore_missing: bool) -> Result<Option<&'a str>, Failure<'a>> {
        let path = path.into();
        match self.value(path, ignore_missing)? {
            Value::Str(text) => Ok(Some(text)),
            Value::Null => Ok(None),
            other => Err(wrong_type(path, other, "java.lang.String")),
        }
    }

    /// Sets the field, making the maps above it as needed.
    #[inline(always)]
    pub fn set(&self, path: impl Into<Path<'a>>, value: impl Into<Value<'a>>) -> Result<(), Failure<'a>> {
        self.put(path.into(), value.into())
    }

    fn put(&self, path: Path<'a>, value: Value<'a>) -> Result<(), Failure<'a>> {
        let Some((map, last)) = self.parent_to_write(path) else {
            return write(path, self.leaf_to_write(path)?, value);
        };
        map.insert(last.key(), value);
        Ok(())
    }

    /// Adds `values` to the list at `path`, which is made, around a value that stands there, as needed.
    /// If nothing is added, a single value stays single.
    pub fn append(
        &self,
        path: impl Into<Path<'a>>,
        values: impl IntoIterator<Item = Value<'a>>,
        allow_duplicates: bool,
    ) -> Result<(), Failure<'a>> {
        let path = path.into();
        let existing = self.get(path);
        let list = existing.and_then(Value::as_list).unwrap_or_else(|| {
            let list = List::with_capacity(self.arena, 3);
            existing.into_iter().for_each(|single| list.push(single));
            list
        });
        let len = list.len();
        for value in values {
            if allow_duplicates || !list.contains(value) {
                list.push(value);
            }
            self.arena.spend(1)?;
        }
        if existing.is_some() && list.len() == len { Ok(()) } else { self.set(path, list) }
    }

    /// Removes the field and returns its value; `None` if the path leads nowhere.
    #[inline(always)]
    pub fn take(&self, path: impl Into<Path<'a>>) -> Option<Value<'a>> {
        let path = path.into();
        match self.reach(path) {
            Reach::Parent(map, last) => map.remove_text(last),
            Reach::Gap(..) => None,
            Reach::Unknown => self.take_anywhere(path),
        }
    }

    /// Moves a value with one walk of each path, in the usual case: it is no map, and only maps lead to it and to a
    /// place that is free. `None` in any other, and otherwise whether there was a value.
    #[inline(always)]
    pub fn move_at_once(&self, from: Path<'a>, to: Path<'a>) -> Option<bool> {
        let (holder, old) = match self.reach(from) {
            Reach::Parent(map, last) => (map, last),
            Reach::Gap(..) => return Some(false),
            Reach::Unknown => return None,
        };
        match holder.cell(old).map(Cell::get) {
            None => Some(false),
            Some(Value::Map(_)) => None,
            Some(_) => self.move_from(holder, old, to).then_some(true),
        }
    }

    #[inline(never)]
    fn move_from(&self, holder: &Map<'a>, old: Part<'a>, to: Path<'a>) -> bool {
        let free = self.parent_to_write(to).filter(|(map, new)| map.cell(*new).is_none());
        free.and_then(|(map, new)| Some(map.insert(new.key(), holder.remove_text(old)?))).is_some()
    }

    /// Removes the field and returns its value, or the failure that says where the path ends.
    #[inline]
    pub fn remove(&self, path: impl Into<Path<'a>>) -> Result<Value<'a>, Failure<'a>> {
        let path = path.into();
        self.take(path).ok_or_else(|| match self.leaf(path) {
            Ok((parent, key)) => self.with_dotted_key_hint(path, dead_end("remove", path, parent, key.text)),
            Err(_) => self.missing(path),
        })
    }

    /// Makes the field what [`Document::get`] once gave. If that is nothing, maps that are left empty go too.
    pub fn restore(&self, path: Path<'a>, value: Option<Value<'a>>) -> Result<(), Failure<'a>> {
        match value {
            Some(value) => return self.set(path, value),
            None if self.take(path).is_none() => return Ok(()),
            None => {}
        }
        for (dot, _) in path.as_str().rmatch_indices('.') {
            let parent = Path::parse(&path.as_str()[..dot], self.arena);
            if !self.get(parent).and_then(Value::as_map).is_some_and(Map::is_empty) {
                break;
            }
            self.take(parent);
        }
        Ok(())
    }

    /// Whether the field has been set, if only to the value that it had, since this was last asked.
    pub fn take_written(&self, path: Path<'a>) -> bool {
        matches!(self.leaf(path), Ok((Value::Map(map), key)) if map.take_written(key))
    }

    #[inline]
    fn start_of(&self, path: Path<'_>) -> &'a Map<'a> {
        if path.root == Root::Ingest { self.ingest } else { self.root }
    }

    #[inline(always)]
    fn reach(&self, path: Path<'a>) -> Reach<'a> {
        let (mut map, mut parts) = (self.start_of(path), path.segments);
        if self.flexible.get() {
            return Reach::Unknown;
        }
        while let [part, rest @ ..] = parts {
            if rest.is_empty() {
                return Reach::Parent(map, path.part(part));
            }
            match map.copied_cell(path.part(part)).map(Cell::get) {
                Some(Value::Map(inner)) => (map, parts) = (inner, rest),
                None if !map.is_pending() => return Reach::Gap(map, parts),
                _ => break,
            }
        }
        Reach::Unknown
    }

    /// The map for the last part of `path`, if only maps lead to it and it takes any value.
    #[inline(always)]
    fn parent_to_write(&self, path: Path<'a>) -> Option<(&'a Map<'a>, Part<'a>)> {
        match self.reach(path) {
            Reach::Parent(map, last) if path.root != Root::Metadata => Some((map, last)),
            Reach::Gap(mut map, [missing @ .., last]) => {
                for part in missing {
                    map = add_map(map, path.key(part));
                }
                Some((map, path.part(last)))
            }
            _ => None,
        }
    }
}

#[inline(always)]
fn add_map<'a>(parent: &Map<'a>, key: Key<'a>) -> &'a Map<'a> {
    let map = Map::new(parent.arena());
    parent.insert(key, map);
    map
}
