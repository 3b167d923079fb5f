//! A document and its values. Everything lives in an [`Arena`] and is changed in place through shared references.

mod access;
mod arena;
mod compare;
mod constant;
mod display;
pub mod json;
mod key;
mod list;
mod map;
mod meaning;
mod metadata;
mod order;
mod path;
mod value;

use std::cell::Cell;

pub use self::access::wrong_type;
pub use self::arena::{Arena, Budget, Text};
pub use self::constant::Constant;
pub use self::key::{Key, Name};
pub use self::list::List;
pub use self::map::{Entry, Map};
pub use self::meaning::{Meaning, leave_to_opensearch};
pub use self::metadata::{Metadata, is_metadata};
pub use self::order::{Order, compare_text};
pub use self::path::{FieldPath, Path};
pub use self::value::Value;
use crate::error::Failure;
use crate::failure;
use crate::java::time::ZonedDateTime;

/// How deeply lists and maps may be nested.
pub const MAX_DEPTH: usize = 1000;

/// One document on its way through pipelines.
pub struct Document<'a> {
    arena: &'a Arena,
    root: &'a Map<'a>,
    ingest: &'a Map<'a>,
    now: &'a ZonedDateTime,
    flexible: Cell<bool>,
    meaning: Cell<Meaning>,
}

impl<'a> Document<'a> {
    /// A document that arrived at `now`. It fails if `source` has a key that `metadata` sets too.
    pub fn new(source: &'a Map<'a>, metadata: &Metadata<'a>, now: ZonedDateTime) -> Result<Self, Failure<'a>> {
        let arena = source.arena();
        metadata.try_each(
            #[inline(always)]
            |key, value| match source.insert(key, value) {
                None => Ok(()),
                Some(own) => Err(failure!(ILLEGAL_ARGUMENT, "unexpected metadata [{}:{own}] in source", key.as_str())),
            },
        )?;
        let (ingest, now) = (Map::new(arena), arena.alloc(now));
        ingest.insert("timestamp", now);
        Ok(Self { arena, root: source, ingest, now, flexible: Cell::new(false), meaning: Cell::default() })
    }

    /// The same document, with `root` for its source and metadata.
    pub fn with_root(&self, root: &'a Map<'a>) -> Self {
        Self { root, flexible: self.flexible.clone(), meaning: self.meaning.clone(), ..*self }
    }

    /// Where its values live.
    #[inline]
    pub fn arena(&self) -> &'a Arena {
        self.arena
    }

    /// The source and the metadata in one map: a script's `ctx`.
    #[inline]
    pub fn root(&self) -> &'a Map<'a> {
        self.root
    }

    /// The `_ingest` map.
    #[inline]
    pub fn ingest(&self) -> &'a Map<'a> {
        self.ingest
    }

    /// When it arrived. Steps that need the time take it from here, so that tests can fix the clock.
    pub fn now(&self) -> &'a ZonedDateTime {
        self.now
    }

    /// Whether the pipeline at hand is to give OpenSearch's results.
    #[inline]
    pub fn follows_opensearch(&self) -> bool {
        self.meaning() == Meaning::OpenSearch
    }

    /// Whose results the pipeline at hand is to give.
    #[inline]
    pub fn meaning(&self) -> Meaning {
        self.meaning.get()
    }

    /// Chooses whose results steps give, and returns the choice before.
    pub fn set_meaning(&self, meaning: Meaning) -> Meaning {
        self.meaning.replace(meaning)
    }

    /// Chooses how paths are followed, and returns the choice before.
    pub fn set_flexible_paths(&self, flexible: bool) -> bool {
        self.flexible.replace(flexible)
    }
}
