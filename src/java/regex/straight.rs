//! A matcher for patterns that run straight through: literals and runs of a class, with no branch or repeated group.
//!
//! It follows only the way that backtracking would try first, sixteen bytes at a time. If that leads to a match, it is
//! the one that PCRE2 would find. If it does not, PCRE2 decides.

use std::ops::Range;

use wide::u8x16;

use super::emit::ascii_part;
use super::tree::{Greed, Group, Node, Repeat};
use crate::text::block::first_block;

const MOST_GROUPS: usize = 23;
/// A class is tested by this many ranges, which `\w` needs.
const RANGES: usize = 4;

/// Where the whole match and each group begin and end.
#[derive(Debug, Default)]
pub(super) struct Spans([[u16; 2]; MOST_GROUPS + 1]);

impl Spans {
    #[inline(always)]
    pub fn get(&self, group: usize) -> Option<Range<usize>> {
        // Only the groups that the pattern has are filled in, and their ends count from one.
        self.0.get(group).and_then(|&[start, end]| Some(start.into()..end.checked_sub(1)?.into()))
    }
}

#[derive(Debug)]
pub(super) struct Straight(Box<[Step]>);

#[derive(Debug)]
enum Step {
    Byte(u8),
    /// As many characters of a class as there are, up to `max`.
    Run {
        class: Box<Class>,
        min: u32,
        max: u32,
    },
    Open(u8),
    Close(u8),
    Start,
    End,
    WordBoundary,
}

impl Straight {
    /// The matcher for `root`, if that runs straight through.
    pub fn of(root: &Node) -> Option<Self> {
        let mut pieces = Vec::new();
        flatten(root, &mut 0, &mut pieces)?;
        // From the end, since a run depends on the byte that has to follow it.
        let (mut steps, mut next) = (Vec::with_capacity(pieces.len()), None);
        for piece in pieces.into_iter().rev() {
            let step = match piece {
                Piece::Step(step) => step,
                Piece::Run(set, repeat) => run(set, repeat, next)?,
            };
            next = match step {
                Step::Byte(byte) => Some(byte),
                Step::Open(_) | Step::Close(_) => next,
                _ => None,
            };
            steps.push(step);
        }
        Some(Self(steps.into_iter().rev().collect()))
    }

    /// The bytes that it owns.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.0)
            + size_of::<Class>() * self.0.iter().filter(|step| matches!(step, Step::Run { .. })).count()
    }

    /// The match at the start of `text`, which is one line of ASCII, if the first way to try leads to one.
    #[inline]
    pub fn first_try(&self, text: &[u8]) -> Option<Spans> {
        u16::try_from(text.len() + 1).ok()?;
        let (mut spans, mut at) = (Spans::default(), 0);
        let is_word = |at: usize| text.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
        for step in &self.0 {
            match *step {
                Step::Byte(byte) if text.get(at) == Some(&byte) => at += 1,
                Step::Run { ref class, min, max } => {
                    at += Some(class.run_len(text, at).min(max as usize)).filter(|len| *len >= min as usize)?;
                }
                Step::Open(group) => spans.0[usize::from(group)][0] = at as u16,
                Step::Close(group) => spans.0[usize::from(group)][1] = at as u16 + 1,
                Step::Start if at == 0 => {}
                Step::End if at == text.len() => {}
                Step::WordBoundary if is_word(at.wrapping_sub(1)) != is_word(at) => {}
                _ => return None,
            }
        }
        spans.0[0][1] = at as u16 + 1;
        Some(spans)
    }
}

enum Piece {
    Step(Step),
    /// The set of ASCII characters to repeat, one bit each.
    Run(u128, Repeat),
}

fn flatten(node: &Node, groups: &mut u8, pieces: &mut Vec<Piece>) -> Option<()> {
    let set_of = |node: &Node| match node {
        Node::Char(character) => 1_u128.checked_shl(u32::from(*character)),
        Node::Class(class) => Some(ascii_part(class)),
        _ => None,
    };
    let piece = match node {
        Node::Sequence(nodes) => return nodes.iter().try_for_each(|node| flatten(node, groups, pieces)),
        Node::Group(Group::Capture, body) if usize::from(*groups) < MOST_GROUPS => {
            *groups += 1;
            let group = *groups;
            pieces.push(Piece::Step(Step::Open(group)));
            flatten(body, groups, pieces)?;
            Piece::Step(Step::Close(group))
        }
        Node::Char(character) if character.is_ascii() => Piece::Step(Step::Byte(*character as u8)),
        Node::Class(_) => Piece::Run(set_of(node)?, Repeat { min: 1, max: Some(1), greed: Greed::Greedy }),
        Node::Repeat(repeat, body) => Piece::Run(set_of(body)?, *repeat),
        Node::TextStart | Node::LineStart => Piece::Step(Step::Start),
        Node::Verbatim("$" | r"\z") => Piece::Step(Step::End),
        Node::WordBoundary { negated: false, .. } => Piece::Step(Step::WordBoundary),
        _ => return None,
    };
    pieces.push(piece);
    Some(())
}

/// The step for a repeat of `set` before the byte `next`, unless the first try would hardly ever succeed.
fn run(set: u128, Repeat { min, max, greed }: Repeat, next: Option<u8>) -> Option<Step> {
    let next = next.map(|byte| 1 << byte);
    let set = match greed {
        // Every try that stops short of the next such byte is sure to fail.
        Greed::Lazy if min == 0 => set & !next?,
        Greed::Lazy => return None,
        _ if max.is_none() && next.is_some_and(|next| set & next != 0) => return None,
        _ => set,
    };
    Some(Step::Run { class: Class::of(set)?.into(), min, max: max.unwrap_or(u32::MAX) })
}

/// A set of ASCII characters, as the first character and the width of each of its ranges.
#[derive(Debug)]
struct Class([[u8x16; 2]; RANGES]);

impl Class {
    fn of(mut set: u128) -> Option<Self> {
        // The ranges that are left over hold only a byte that no ASCII has.
        let mut ranges = [[0xff, 0]; RANGES];
        for range in &mut ranges {
            if let first @ ..128 = set.trailing_zeros() {
                let len = (set >> first).trailing_ones();
                *range = [first as u8, len as u8 - 1];
                set &= u128::MAX.unbounded_shl(first + len);
            }
        }
        (set == 0).then(|| Self(ranges.map(|range| range.map(u8x16::splat))))
    }

    /// How many of its characters `text` has from `start` on.
    #[inline(always)]
    fn run_len(&self, text: &[u8], start: usize) -> usize {
        let mut rest = text.get(start..).unwrap_or_default();
        let whole = rest.len();
        while let Some((block, after)) = rest.split_first_chunk() {
            match self.outsiders(u8x16::from_array(*block)) {
                0 => rest = after,
                found => return whole - rest.len() + found.trailing_zeros() as usize,
            }
        }
        whole - rest.len() + rest.len().min(self.outsiders(first_block(rest)).trailing_zeros() as usize)
    }

    /// One bit for each byte of `block` that is not in the class.
    #[inline(always)]
    fn outsiders(&self, block: u8x16) -> u16 {
        let [a, b, c, d] = self.0.map(|[first, width]| (block - first).saturating_sub(width));
        !(a.min(b).min(c.min(d)).simd_eq(u8x16::ZERO).to_bitmask() as u16)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::java::regex::Regex;

    fn first_try(regex: &Regex, text: &str) -> Option<Vec<Option<std::ops::Range<usize>>>> {
        let spans = regex.straight.as_ref()?.first_try(text.as_bytes())?;
        Some((0..=regex.group_count() + 1).map(|group| spans.get(group)).collect())
    }

    #[test]
    fn usual_patterns_need_no_second_try() {
        let pattern =
            r#"^(?<host>\S+) \[(?<time>[^\]]+)\] "(?<verb>\b\w+\b) (?<path>.*?)" (?<code>[+-]?\d+) (?<rest>.*)$"#;
        let line = r#"example.org [01/Mar/2026:10:00:00 +0000] "GET /index.html" 200 and the rest"#;
        assert_eq!(first_try(&Regex::ruby(pattern).unwrap(), line).unwrap()[4], Some(46..57));
    }

    proptest! {
        #![proptest_config(crate::seeded(5000))]

        #[test]
        fn a_first_try_that_succeeds_is_the_match(
            pattern in r"\^?([ab ]|\\b|(\\[wSs]|\[\^a\]|[ab.])([*+?][?+]?|\{1,2\})?|\(\?<n>(\\[wS]|\[\^a\]|[b.])[*+]\??\)){1,4}\$?",
            text in "([ab \x00\r]|b{17}){0,6}",
        ) {
            let regex = Regex::ruby(&pattern).unwrap();
            if let Some(spans) = first_try(&regex, &text) {
                let captures = regex.match_prefix(text.as_str()).unwrap().unwrap();
                prop_assert_eq!((0..spans.len()).map(|group| captures.span(group)).collect::<Vec<_>>(), spans);
            }
        }
    }
}
