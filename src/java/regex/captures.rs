//! The text to search, and a match in it.

use std::ops::Range;

use super::engine::Slots;
use super::straight::Spans;

/// A text to search. Making one reads the whole text, so keep it when searching the same text again.
#[derive(Debug, Clone, Copy)]
pub struct Subject<'t> {
    pub(super) text: &'t str,
    pub(super) is_ascii: bool,
    /// Whether it is known to have no line feed.
    pub(super) one_line: bool,
}

impl<'t> From<&'t str> for Subject<'t> {
    #[inline]
    fn from(text: &'t str) -> Self {
        Self { text, is_ascii: text.is_ascii(), one_line: false }
    }
}

impl<'t> Subject<'t> {
    /// The text itself.
    pub fn as_str(self) -> &'t str {
        self.text
    }
}

/// A match and its groups. It borrows memory from the thread and returns it when dropped, so to keep a match
/// where nothing is dropped, as in an arena, copy its spans.
#[derive(Debug)]
pub struct Captures<'t> {
    text: &'t str,
    whole: Range<usize>,
    groups: Groups,
}

#[derive(Debug)]
enum Groups {
    None,
    OfProgram(Slots),
    Straight(Spans),
}

impl<'t> Captures<'t> {
    pub(super) fn of_literal(text: &'t str, whole: Range<usize>) -> Self {
        Self { text, whole, groups: Groups::None }
    }

    #[inline]
    pub(super) fn of_spans(text: &'t str, spans: Spans) -> Self {
        Self { text, whole: spans.get(0).unwrap_or_default(), groups: Groups::Straight(spans) }
    }

    #[inline]
    pub(super) fn of_program(text: &'t str, slots: Slots) -> Self {
        Self { text, whole: slots.get(0).unwrap_or_default(), groups: Groups::OfProgram(slots) }
    }

    /// The bytes of the whole match.
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.whole.clone()
    }

    /// The bytes of a group, if it took part. Group 0 is the whole match.
    #[inline(always)]
    pub fn span(&self, group: usize) -> Option<Range<usize>> {
        match &self.groups {
            Groups::None => (group == 0).then(|| self.range()),
            Groups::OfProgram(slots) => slots.get(group),
            Groups::Straight(spans) => spans.get(group),
        }
    }

    /// The text of a group, if it took part.
    #[inline(always)]
    pub fn get(&self, group: usize) -> Option<&'t str> {
        self.text.get(self.span(group)?)
    }

    /// Where the search for the next match starts: one character further after an empty match.
    #[inline]
    pub fn resume_at(&self) -> usize {
        let Range { start, end } = self.whole;
        if start < end { end } else { end + self.text[end..].chars().next().map_or(1, char::len_utf8) }
    }
}

impl Drop for Captures<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Groups::OfProgram(slots) = std::mem::replace(&mut self.groups, Groups::None) {
            slots.give_back();
        }
    }
}
