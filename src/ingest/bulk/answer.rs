//! The answer to a batch. `filter_path` is applied as it is written, since the busiest shippers all send one.

use std::time::Duration;

use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value as Json, json};

use super::action::Op;
use crate::document::json;
use crate::ingest::filter_path::{FilterPath, Place};
use crate::output::Refusal;
use crate::text::json_members::Members;

/// What Elasticsearch calls a document that ended before it got an id.
pub const NO_ID: &str = "auto-generated";

/// Writes the items of one answer, each followed by a comma.
pub struct Answer<'f> {
    root: Place<'f>,
    /// By [`Op`]; `None` if the filter keeps nothing of such items.
    shapes: [Option<Shape<'f>>; 4],
}

/// What is kept of one kind of item.
struct Shape<'f> {
    place: Place<'f>,
    opening: String,
    keeps_index: bool,
    keeps_id: bool,
    /// The members that are the same for all stored documents, and for all dropped ones.
    stored: Vec<u8>,
    dropped: Vec<u8>,
}

impl<'f> Answer<'f> {
    /// An answer with what `filter` keeps.
    pub fn new(filter: &'f FilterPath) -> Self {
        let root = filter.root();
        let items = root.below("items");
        Self { shapes: Op::ALL.map(|op| Some(Shape::new(op, items.as_ref()?.below(op.name())?))), root }
    }

    /// Whether the client will see the id of such an item.
    pub fn shows_id(&self, op: Op) -> bool {
        self.shapes[op as usize].as_ref().is_some_and(|shape| shape.keeps_id)
    }

    /// A document that the output has.
    #[inline]
    pub fn stored(&self, op: Op, index: &str, id: Option<&str>, out: &mut Vec<u8>) {
        self.item(op, out, |shape, out| {
            shape.names(index, id, out);
            out.extend_from_slice(&shape.stored);
        });
    }

    /// A document that a pipeline dropped.
    #[inline]
    pub fn dropped(&self, op: Op, index: &str, id: Option<&str>, out: &mut Vec<u8>) {
        self.item(op, out, |shape, out| {
            shape.names(index, id, out);
            out.extend_from_slice(&shape.dropped);
        });
    }

    /// An item that a cluster has carried out, with the `result` that it gave.
    pub fn as_given(&self, op: Op, result: &[u8], out: &mut Vec<u8>) {
        self.item(op, out, |shape, out| {
            let Ok(Members(members)) = serde_json::from_slice(result) else { return };
            members.iter().for_each(|(key, value): &(_, &RawValue)| member(&shape.place, key, value, out));
        });
    }

    /// A document that can never succeed.
    pub fn failed(&self, op: Op, index: &str, id: Option<&str>, refusal: &Refusal, out: &mut Vec<u8>) {
        self.item(op, out, |shape, out| {
            shape.names(refusal.index.as_deref().unwrap_or(index), refusal.id.as_deref().or(id), out);
            out.extend(members(&shape.place, &[("status", &json!(refusal.status)), ("error", &refusal.error)]));
        });
    }

    #[inline]
    fn item(&self, op: Op, out: &mut Vec<u8>, write_members: impl FnOnce(&Shape<'f>, &mut Vec<u8>)) {
        let (Some(shape), start) = (&self.shapes[op as usize], out.len()) else { return };
        out.extend_from_slice(shape.opening.as_bytes());
        write_members(shape, out);
        if out.len() > start + shape.opening.len() {
            out.truncate(out.len() - 1);
            out.extend_from_slice(b"}},");
        } else {
            out.truncate(start);
        }
    }

    /// The whole answer, from the pieces with its items.
    pub fn enclose(&self, took: Duration, has_errors: bool, mut items: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
        // Fluent Bit and Vector search the text for `"errors":false,"items":[` and `"errors":true`.
        let summary = members(&self.root, &[("took", &json!(took.as_millis() as u64)), ("errors", &json!(has_errors))]);
        let mut head = [b"{", summary.as_slice()].concat();
        items.retain(|piece| !piece.is_empty());
        if let Some(last) = items.last_mut() {
            head.extend_from_slice(br#""items":["#);
            last.pop();
            last.extend_from_slice(b"]}");
        } else {
            head.pop_if(|last| *last == b',');
            head.push(b'}');
        }
        items.insert(0, head);
        items
    }
}

impl<'f> Shape<'f> {
    fn new(op: Op, place: Place<'f>) -> Self {
        let keeps = |key| place.below(key).is_some_and(|place| place.keeps_scalar());
        let constant = |version: i64, result: &str, copies: u8, status: u16| {
            let shards = json!({"total": copies, "successful": copies, "failed": 0});
            let mut out =
                members(&place, &[("_version", &json!(version)), ("result", &json!(result)), ("_shards", &shards)]);
            if copies > 0 {
                out.extend(members(&place, &[("_seq_no", &json!(0)), ("_primary_term", &json!(1))]));
            }
            [out, members(&place, &[("status", &json!(status))])].concat()
        };
        Self {
            opening: format!(r#"{{"{}":{{"#, op.name()),
            keeps_index: keeps("_index"),
            keeps_id: keeps("_id"),
            stored: constant(1, "created", 1, 201),
            dropped: constant(op.any_version(), "noop", 0, 200),
            place,
        }
    }

    #[inline]
    fn names(&self, index: &str, id: Option<&str>, out: &mut Vec<u8>) {
        for (is_kept, key, name) in
            [(self.keeps_index, r#""_index":"#, index), (self.keeps_id, r#""_id":"#, id.unwrap_or(NO_ID))]
        {
            if is_kept {
                out.extend_from_slice(key.as_bytes());
                json::write_str_and(b',', name, out);
            }
        }
    }
}

/// What `place` keeps of these members, each followed by a comma.
fn members(place: &Place<'_>, members: &[(&str, &Json)]) -> Vec<u8> {
    let mut out = Vec::new();
    for (key, value) in members {
        member(place, key, to_raw_value(value).as_deref().unwrap_or(RawValue::NULL), &mut out);
    }
    out
}

fn member(place: &Place<'_>, key: &str, value: &RawValue, out: &mut Vec<u8>) {
    let start = out.len();
    if place.below(key).is_some_and(|place| place.write_member(Some(key), value, 0, out).is_err()) {
        out.truncate(start);
    }
}
