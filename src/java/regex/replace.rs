//! Java's `replaceAll`, `replaceFirst` and `split`.

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::ops::Range;

use smallvec::SmallVec;

use super::syntax::group_number;
use super::{Captures, GaveUp, Regex};

/// A replacement string, in which `$1` and `${name}` are groups and a backslash quotes the next character.
#[derive(Debug, Clone)]
pub struct Replacement<'r> {
    text: Cow<'r, str>,
    pieces: SmallVec<[Piece; 3]>,
}

#[derive(Debug, Clone)]
enum Piece {
    Text(Range<usize>),
    Group(usize),
}

/// What is wrong with a replacement string. Java says so only once the pattern has matched.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BadReplacement {
    /// An `IllegalArgumentException` in Java.
    #[error("{0}")]
    Malformed(String),
    /// An `IndexOutOfBoundsException` in Java.
    #[error("No group {0}")]
    NoGroup(usize),
}

/// Why replacing stopped part of the way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum ReplaceError {
    #[error(transparent)]
    GaveUp(#[from] GaveUp),
    #[error("the replaced text is too long")]
    Write(#[from] fmt::Error),
}

impl Replacement<'_> {
    /// Writes the replacement for one match.
    pub fn expand(&self, captures: &Captures, out: &mut impl Write) -> fmt::Result {
        self.expand_with(|group| captures.get(group), out)
    }

    /// Writes the replacement for a match whose groups are kept elsewhere.
    pub fn expand_with<'t>(&self, text_of: impl Fn(usize) -> Option<&'t str>, out: &mut impl Write) -> fmt::Result {
        self.pieces.iter().try_for_each(|piece| match piece {
            Piece::Text(range) => out.write_str(&self.text[range.clone()]),
            Piece::Group(group) => out.write_str(text_of(*group).unwrap_or_default()),
        })
    }
}

impl Regex {
    /// Compiles a replacement string for this pattern's groups.
    pub fn replacement<'r>(&self, text: impl Into<Cow<'r, str>>) -> Result<Replacement<'r>, BadReplacement> {
        let text = text.into();
        let mut pieces = SmallVec::new();
        let (mut literal_start, mut offset) = (0, 0);
        while let Some(found) = memchr::memchr2(b'\\', b'$', &text.as_bytes()[offset..]) {
            let mark = offset + found;
            pieces.extend((literal_start < mark).then_some(Piece::Text(literal_start..mark)));
            let rest = &text[mark + 1..];
            if text.as_bytes()[mark] == b'$' {
                let (group, length) = self.group_reference(rest)?;
                pieces.push(Piece::Group(group));
                offset = mark + 1 + length;
                literal_start = offset;
            } else if rest.is_empty() {
                return Err(BadReplacement::Malformed("character to be escaped is missing".into()));
            } else {
                (literal_start, offset) = (mark + 1, mark + 2);
            }
        }
        pieces.extend((literal_start < text.len()).then_some(Piece::Text(literal_start..text.len())));
        Ok(Replacement { text, pieces })
    }

    /// The group that the text after a `$` names, and the length of that reference.
    fn group_reference(&self, text: &str) -> Result<(usize, usize), BadReplacement> {
        let malformed = |message: &str| BadReplacement::Malformed(message.to_owned());
        let Some(braced) = text.strip_prefix('{') else {
            return match group_number(text, self.group_count()) {
                Some((group, _)) if group > self.group_count() => Err(BadReplacement::NoGroup(group)),
                Some(reference) => Ok(reference),
                None if text.is_empty() => Err(malformed("Illegal group reference: group index is missing")),
                None => Err(malformed("Illegal group reference")),
            };
        };
        let (name, rest) = braced.split_at(braced.bytes().take_while(u8::is_ascii_alphanumeric).count());
        if name.is_empty() {
            return Err(malformed("named capturing group has 0 length name"));
        }
        if !rest.starts_with('}') {
            return Err(malformed("named capturing group is missing trailing '}'"));
        }
        let group = self.group_index(name).ok_or_else(|| malformed(&format!("No group with name {{{name}}}")))?;
        Ok((group, name.len() + "{}".len()))
    }

    /// Writes the text with its first `limit` matches replaced by what `replace` writes. Without a match it writes
    /// nothing and returns `false`.
    pub fn replace_with<'t, W: Write, E: From<GaveUp> + From<fmt::Error>>(
        &self,
        text: &'t str,
        limit: usize,
        out: &mut W,
        mut replace: impl FnMut(&Captures<'t>, &mut W) -> Result<(), E>,
    ) -> Result<bool, E> {
        let mut copied = None;
        for captures in self.find_iter(text).take(limit) {
            let captures = captures?;
            out.write_str(&text[copied.unwrap_or(0)..captures.range().start])?;
            replace(&captures, out)?;
            copied = Some(captures.range().end);
        }
        if let Some(copied) = copied {
            out.write_str(&text[copied..])?;
        }
        Ok(copied.is_some())
    }

    /// The text before and after the first match: Java's `split` with a limit of two.
    #[inline]
    pub fn split_once<'t>(&self, text: &'t str) -> Result<Option<(&'t str, &'t str)>, GaveUp> {
        let first = self.separators(text).next().transpose()?;
        Ok(first.map(|separator| (&text[..separator.start], &text[separator.end..])))
    }

    /// An empty match at the very start separates nothing.
    #[inline]
    fn separators(&self, text: &str) -> impl Iterator<Item = Result<Range<usize>, GaveUp>> {
        self.find_iter(text).map(|found| found.map(|captures| captures.range())).filter(|range| *range != Ok(0..0))
    }

    /// Hands `each` the pieces of Java's `split`: at most `limit` of them if that is positive, and without the
    /// empty ones at the end if it is zero.
    pub fn split<'t, E: From<GaveUp>>(
        &self,
        text: &'t str,
        limit: i32,
        mut each: impl FnMut(&'t str) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut held_back = 0;
        let mut piece = |piece: &'t str| {
            if piece.is_empty() && limit == 0 && !text.is_empty() {
                held_back += 1;
                return Ok(());
            }
            (0..std::mem::take(&mut held_back)).try_for_each(|_| each(""))?;
            each(piece)
        };
        let cuts = if limit > 0 { limit as usize - 1 } else { usize::MAX };
        let mut start = 0;
        for separator in self.separators(text).take(cuts) {
            let separator = separator?;
            piece(&text[start..separator.start])?;
            start = separator.end;
        }
        piece(&text[start..])
    }
}
