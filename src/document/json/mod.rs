//! Documents to and from JSON.
//!
//! These are our own because no library reader gives Elasticsearch's documents: integers of any size stay whole,
//! a lone surrogate does not cost the document, and errors read as Jackson's, which pipelines copy into fields.

mod error;
mod plain;
mod quotes;
mod read;
mod split;
#[cfg(test)]
mod tests;
mod write;

pub use self::plain::is_plain;
pub use self::read::{Reader, read};
pub use self::split::{split_objects, visit_objects};
pub use self::write::{escape, to_raw, to_serde, write, write_in_java_order, write_str_and};

/// Objects that are nested deeper are never copied as they came, so that a copy cannot hide too deep a document.
const MAX_COPIED_DEPTH: usize = 32;
