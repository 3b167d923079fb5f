//! A single character class, for testing characters without a search.

use regex_syntax::hir::ClassUnicode;

use super::emit::ascii_part;
use super::syntax::{self, Dialect, Flags};
use super::tree::Node;

/// A set of characters.
#[derive(Debug)]
pub struct CharClass {
    ascii: u128,
    all: ClassUnicode,
}

impl CharClass {
    /// The class that a pattern in Java's syntax is, if it is nothing more.
    pub fn java(pattern: &str) -> Option<Self> {
        let Node::Class(all) = syntax::parse(pattern, Dialect::Java(Flags::NONE)).ok()?.root else { return None };
        Some(Self { ascii: ascii_part(&all), all })
    }

    /// Whether it has the character.
    #[inline]
    pub fn contains(&self, character: char) -> bool {
        match self.ascii.checked_shr(character.into()) {
            Some(bits) => bits & 1 == 1,
            None => self.all.iter().any(|range| (range.start()..=range.end()).contains(&character)),
        }
    }
}
