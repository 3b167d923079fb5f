//! What a map remembers of the JSON that it was read from, so that what has not changed is copied and not written anew.

use super::Map;

/// The text of an object that is just what writing the map would give. It is forgotten at the first change.
pub(super) struct Origin<'a> {
    json: &'a str,
    /// The object around it, whose text a change spoils too.
    outer: Option<&'a Map<'a>>,
}

/// A string that had escapes, and the JSON that it was read from, which is just what writing it would give.
#[derive(Clone, Copy)]
pub(in crate::document) struct Escaped<'a> {
    pub text: &'a str,
    pub json: &'a str,
}

impl<'a> Map<'a> {
    /// Notes that writing it would give `json`, which stands inside the text of `outer`.
    #[inline]
    pub(in crate::document) fn set_json(&self, json: &'a str, outer: Option<&'a Map<'a>>) {
        self.origin.set(Some(self.arena.alloc(Origin { json, outer })));
    }

    /// The JSON that it was read from, if neither it nor any map inside it has changed.
    #[inline(always)]
    pub(in crate::document) fn json(&self) -> Option<&'a str> {
        self.origin.get().map(|origin| origin.json)
    }

    /// Remembers `escaped` if it is the longest so far. That is mostly the log line, which pipelines keep as it is.
    pub(in crate::document) fn offer_escaped(&self, escaped: Escaped<'a>) {
        if self.escaped.get().is_none_or(|known| known.json.len() < escaped.json.len()) {
            self.escaped.set(Some(self.arena.alloc(escaped)));
        }
    }

    /// The longest string with escapes that was read into it, wherever that is by now.
    #[inline(always)]
    pub(in crate::document) fn escaped(&self) -> Option<&'a Escaped<'a>> {
        self.escaped.get()
    }

    #[inline(always)]
    pub(super) fn forget_json(&self) {
        let mut origin = self.origin.get().and_then(|_| self.origin.take());
        while let Some(Origin { outer: Some(outer), .. }) = origin {
            origin = outer.origin.take();
        }
    }
}
