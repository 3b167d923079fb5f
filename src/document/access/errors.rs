//! Why a path leads nowhere, in Elasticsearch's words.

use crate::document::{Document, List, Map, Path, Value};
use crate::error::Failure;
use crate::failure;

impl<'a> Document<'a> {
    /// Why `path` leads nowhere.
    #[cold]
    pub fn missing(&self, path: Path<'a>) -> Failure<'a> {
        let (Ok((parent, key)) | Err(Some((parent, key)))) = self.leaf(path) else { return invalid(path) };
        self.with_dotted_key_hint(path, dead_end("resolve", path, parent, key.text))
    }

    /// Adds a hint to `failure` if the field that `path` does not reach exists as a key with dots in it.
    pub fn with_dotted_key_hint(&self, path: Path<'a>, failure: Failure<'a>) -> Failure<'a> {
        let start = self.start_of(path);
        failure.detailed(move |error| {
            let hint = dotted_key(start, path).map(|key| {
                format!(
                    "the document has a key [{key}] with a dot in its name: \
                     expand it with dot_expander, or set the pipeline's field_access_pattern to flexible"
                )
            });
            error.with_some("hint", hint)
        })
    }
}

/// The failure for a field that holds another type than `wanted`, a Java class.
pub fn wrong_type<'a>(path: Path<'a>, value: Value<'a>, wanted: &'static str) -> Failure<'a> {
    failure!(ILLEGAL_ARGUMENT, "field [{path}] of type [{}] cannot be cast to [{wanted}]", value.class_name())
}

/// The failure for a `parent` that has nothing under `name`.
#[cold]
pub(super) fn dead_end<'a>(verb: &'static str, path: Path<'a>, parent: Value<'a>, name: &'a str) -> Failure<'a> {
    let len = parent.as_list().map_or(0, List::len);
    Failure::new(crate::error::Exception::ILLEGAL_ARGUMENT, move |out| {
        match (parent, name.parse::<i32>()) {
            (Value::Map(_), _) => write!(out, "field [{name}] not present"),
            (Value::List(_), Ok(index)) => write!(out, "[{index}] is out of bounds for array with length [{len}]"),
            (Value::List(_), Err(_)) => write!(out, "[{name}] is not an integer, cannot be used as an index"),
            (Value::Null, _) => write!(out, "cannot {verb} [{name}] from null"),
            _ => write!(out, "cannot {verb} [{name}] from object of type [{}]", parent.class_name()),
        }?;
        write!(out, " as part of path [{path}]")
    })
}

#[cold]
pub(super) fn invalid(path: Path<'_>) -> Failure<'_> {
    if path.as_str().is_empty() {
        failure!(ILLEGAL_ARGUMENT, "path cannot be null nor empty")
    } else {
        failure!(ILLEGAL_ARGUMENT, "path [{path}] is not valid")
    }
}

/// A key of several parts of `path` that stands where the path needs nested maps.
fn dotted_key<'a>(start: &Map<'a>, path: Path<'a>) -> Option<&'a str> {
    const MOST_PARTS: usize = 32;
    let mut map = start;
    let segments = &path.segments()[..path.segments().len().min(MOST_PARTS)];
    for (index, first) in segments.iter().enumerate() {
        let mut keys = segments[index + 1..].iter().map(|last| path.dotted(first, last));
        if let Some(key) = keys.find(|key| map.contains_key(*key)) {
            return Some(key.text);
        }
        map = map.cell(path.part(first))?.get().as_map()?;
    }
    None
}
