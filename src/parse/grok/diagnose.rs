//! Finds where a pattern stops matching a text, by trying ever longer beginnings of it. This is slow.

use std::cell::Cell;

use super::bank::Bank;
use super::reference::Reference;
use crate::parse::Miss;

/// The most patterns that one diagnosis compiles.
const MAX_TRIALS: u32 = 100;

pub(super) fn diagnose(bank: &Bank, pattern: &str, text: &str) -> Miss {
    Diagnosis { bank, text, trials_left: Cell::new(MAX_TRIALS) }.furthest("", pattern)
}

struct Diagnosis<'d> {
    bank: &'d Bank,
    text: &'d str,
    trials_left: Cell<u32>,
}

impl Diagnosis<'_> {
    /// How far the best branch of `pattern` gets, after `before` has matched.
    fn furthest(&self, before: &str, pattern: &str) -> Miss {
        let pieces = pieces(pattern);
        let misses = pieces.split(|piece| *piece == "|").map(|branch| self.follow(before, branch));
        misses.rev().max_by_key(|miss| miss.offset).unwrap_or_default()
    }

    fn follow(&self, before: &str, pieces: &[&str]) -> Miss {
        let beginning = |count: usize| format!("{before}{}", pieces[..count].concat());
        let counts: Vec<usize> = (1..=pieces.len()).collect();
        let matching = counts.partition_point(|&count| self.end_of_match(&beginning(count)).is_some());
        let offset = self.end_of_match(&beginning(matching)).unwrap_or(0);
        let rest = &pieces[matching..];
        let literals = rest.iter().take_while(|piece| is_literal(piece)).count();
        let miss = Miss { offset, piece: rest[..literals.max(1).min(rest.len())].concat() };
        let inside = rest.first().and_then(|piece| self.inside(piece)).filter(|_| self.trials_left.get() > 0);
        let deeper = inside.map(|inside| self.furthest(&beginning(matching), inside));
        deeper.filter(|deeper| deeper.offset > offset).unwrap_or(miss)
    }

    /// What a group holds, or the definition of a pattern that is made of other patterns.
    fn inside<'p>(&'p self, piece: &'p str) -> Option<&'p str> {
        if let Some(reference) = Reference::at_start_of(piece).filter(|reference| reference.length == piece.len()) {
            return self.bank.get(reference.pattern).filter(|definition| definition.contains("%{"));
        }
        let group = piece.strip_prefix('(')?.strip_suffix(')')?;
        match group.strip_prefix('?') {
            None => Some(group),
            Some(named) if named.starts_with('<') && !named[1..].starts_with(['=', '!']) => {
                Some(named.split_once('>')?.1)
            }
            Some(other) => other.strip_prefix(':'),
        }
    }

    fn end_of_match(&self, pattern: &str) -> Option<usize> {
        self.trials_left.set(self.trials_left.get().checked_sub(1)?);
        let regex = self.bank.compile(pattern).ok()?;
        let found = regex.find_at(self.text, 0).inspect_err(|_| self.trials_left.set(0));
        Some(found.ok()??.range().end)
    }
}

fn is_literal(piece: &str) -> bool {
    let mut characters = piece.chars();
    match (characters.next(), characters.next(), characters.next()) {
        (Some('\\'), Some(escaped), None) => !escaped.is_alphanumeric(),
        (Some(plain), None, _) => !"^$.".contains(plain),
        _ => false,
    }
}

/// The characters, references, classes and groups of a pattern, each with its quantifier.
fn pieces(pattern: &str) -> Vec<&str> {
    let (mut starts, mut offset) = (Vec::new(), 0);
    let (mut groups, mut classes) = (0usize, 0usize);
    while let Some(character) = pattern[offset..].chars().next() {
        let rest = &pattern[offset..];
        let quantifier = quantifier_length(rest);
        if groups + classes == 0 && quantifier.is_none() {
            starts.push(offset);
        }
        match character {
            '[' => classes += 1,
            ']' => classes = classes.saturating_sub(1),
            '(' if classes == 0 => groups += 1,
            ')' if classes == 0 => groups = groups.saturating_sub(1),
            _ => {}
        }
        let reference = Reference::at_start_of(rest).map(|reference| reference.length);
        offset += quantifier.or(reference).or_else(|| escape_length(rest)).unwrap_or(character.len_utf8());
    }
    starts.push(pattern.len());
    starts.windows(2).map(|bounds| &pattern[bounds[0]..bounds[1]]).collect()
}

fn quantifier_length(text: &str) -> Option<usize> {
    if text.starts_with(['?', '*', '+']) {
        return Some(1);
    }
    let after_bounds = text.strip_prefix('{')?.trim_start_matches(|part: char| part.is_ascii_digit() || part == ',');
    after_bounds.strip_prefix('}').map(|after| text.len() - after.len())
}

fn escape_length(text: &str) -> Option<usize> {
    let escaped = text.strip_prefix('\\')?;
    let hex_digits = |most| escaped[1..].bytes().take(most).take_while(u8::is_ascii_hexdigit).count();
    let length = match escaped.as_bytes() {
        [b'p' | b'P' | b'x', b'{', ..] => escaped.find('}')? + 1,
        [b'k' | b'g', b'<', ..] => escaped.find('>')? + 1,
        [b'x', ..] => 1 + hex_digits(2),
        [b'u', ..] => 1 + hex_digits(4),
        _ => escaped.chars().next()?.len_utf8(),
    };
    Some(1 + length)
}
