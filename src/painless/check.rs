//! Tests of one value against constants, which is what nearly every condition is made of.

use std::cmp::Ordering;

use super::runtime::Spot;
use super::types::{Kind, Kinds};
use crate::document::Value;
use crate::text::block::is_same;

/// Up to this many strings are compared one by one.
const SCANNED_TEXTS: usize = 12;

/// A set of values: those of some kinds, give or take a few strings.
///
/// `x == null`, `x == 'a'`, `x instanceof Map` and `['a', 'b'].contains(x)` are all such sets, and so are their
/// negations, unions and intersections. `x != null && x != '' && x != '-'` therefore looks `x` up only once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Check {
    kinds: Kinds,
    /// The strings for which the answer is the opposite of that for any other string, in [`order`].
    exceptions: Box<[Box<str>]>,
    /// The [`mark`] of each of them, which rules out most other strings at once.
    marks: u64,
}

impl Check {
    /// All values.
    pub fn anything() -> Self {
        Self::default().negated()
    }

    /// The values of `kinds`.
    pub fn of_kinds(kinds: Kinds) -> Self {
        Self::default().with_kinds(kinds)
    }

    /// Just these strings.
    pub fn of_texts<'t>(texts: impl IntoIterator<Item = &'t str>) -> Self {
        let mut exceptions: Vec<Box<str>> = texts.into_iter().map(Box::from).collect();
        exceptions.sort_by(|left, right| order(left, right));
        exceptions.dedup();
        let marks = exceptions.iter().fold(0, |bits, text| bits | mark(text));
        Self { kinds: Kinds::default(), exceptions: exceptions.into(), marks }
    }

    /// The same strings, as exceptions to `kinds`.
    pub fn with_kinds(self, kinds: Kinds) -> Self {
        Self { kinds, ..self }
    }

    /// All other values.
    pub fn negated(self) -> Self {
        Self { kinds: Kinds(!self.kinds.0), ..self }
    }

    /// The values in both sets.
    pub fn and(&self, other: &Self) -> Self {
        self.combined(other, true)
    }

    /// The values in either set.
    pub fn or(&self, other: &Self) -> Self {
        self.combined(other, false)
    }

    /// Whether every value of `kind`, which is not that of strings, is in it.
    pub fn has_all(&self, kind: Kind) -> bool {
        self.kinds.has(kind)
    }

    /// Whether it has no value beyond `kinds`, which leave out strings.
    pub fn is_within(&self, kinds: Kinds) -> bool {
        self.and(&Self::of_kinds(kinds).negated()).is_empty()
    }

    /// Whether no value is in it.
    pub fn is_empty(&self) -> bool {
        self.kinds == Kinds::default() && self.exceptions.is_empty()
    }

    /// The values in both sets, or else in either.
    pub fn combined(&self, other: &Self, both: bool) -> Self {
        let join = |left: u128, right: u128| if both { left & right } else { left | right };
        let kinds = Kinds(join(self.kinds.0, other.kinds.0));
        let differs = |text: &&str| {
            let [left, right] = [self, other].map(|check| u128::from(check.accepts(Value::Str(text))));
            (join(left, right) == 1) != kinds.has(Kind::Str)
        };
        let texts = self.exceptions.iter().chain(&other.exceptions).map(|text| &**text);
        Self::of_texts(texts.filter(differs)).with_kinds(kinds)
    }

    /// The strings that it names, and whether it has all the others.
    pub fn texts(&self) -> (impl Iterator<Item = &str>, bool) {
        (self.exceptions.iter().map(|text| &**text), self.kinds.has(Kind::Str))
    }

    /// The number of strings that it names.
    pub fn text_count(&self) -> usize {
        self.exceptions.len()
    }

    /// Whether `value` is in the set.
    #[inline(always)]
    pub fn accepts(&self, value: Value<'_>) -> bool {
        match value {
            Value::Str(text) => self.kinds.has(Kind::Str) != (self.marks & mark(text) != 0 && self.is_exception(text)),
            _ => self.kinds.admits(value),
        }
    }

    /// Whether the value at `spot` is in the set.
    #[inline(always)]
    pub fn accepts_spot(&self, spot: Spot<'_>) -> bool {
        match spot {
            Some(cell) => self.accepts(cell.get()),
            None => self.kinds.has(Kind::Null),
        }
    }

    #[inline(never)]
    fn is_exception(&self, text: &str) -> bool {
        match &*self.exceptions {
            [only] => is_same(only, text),
            few if few.len() <= SCANNED_TEXTS => few.iter().any(|exception| is_same(exception, text)),
            many => many.binary_search_by(|exception| order(exception, text)).is_ok(),
        }
    }
}

/// One bit, by the length and the last byte, in which numbered codes differ.
#[inline(always)]
fn mark(text: &str) -> u64 {
    1 << ((text.len() * 9 + text.bytes().next_back().map_or(0, usize::from)) % 64)
}

/// By length first, which settles most comparisons without reading the text.
fn order(left: &str, right: &str) -> Ordering {
    left.len().cmp(&right.len()).then_with(|| left.cmp(right))
}
