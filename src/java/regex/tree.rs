//! A parsed pattern, free of any dialect: flags and named classes are already resolved.

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

#[derive(Debug, Clone)]
pub(super) enum Node {
    Char(char),
    Class(ClassUnicode),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Group(Group, Box<Node>),
    Repeat(Repeat, Box<Node>),
    TextStart,
    /// The start of the text, or just after a line feed.
    LineStart,
    WordBoundary {
        negated: bool,
        unicode: bool,
    },
    /// The text that one of these groups captured.
    BackReference {
        groups: Vec<usize>,
        ignore_case: bool,
    },
    /// The pattern of the group with this name, once more.
    Call(Box<str>),
    /// A construct without parts, in PCRE2's syntax.
    Verbatim(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Group {
    Capture,
    Atomic,
    Ahead { negated: bool },
    Behind { negated: bool },
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Repeat {
    pub min: u32,
    pub max: Option<u32>,
    pub greed: Greed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Greed {
    Greedy,
    Lazy,
    Possessive,
}

impl Node {
    pub const EMPTY: Self = Self::Sequence(Vec::new());

    /// The nodes one after another, with nested sequences flattened.
    pub fn sequence(nodes: Vec<Self>) -> Self {
        let mut flat = Vec::with_capacity(nodes.len());
        for node in nodes {
            match node {
                Self::Sequence(inner) => flat.extend(inner),
                other => flat.push(other),
            }
        }
        <[Self; 1]>::try_from(flat).map_or_else(Self::Sequence, |[only]| only)
    }

    /// Any of the branches. `.|\n` becomes one class, which repeats without using the stack.
    pub fn choice(branches: Vec<Self>) -> Self {
        match <[Self; 1]>::try_from(branches) {
            Ok([only]) => only,
            Err(branches) if branches.iter().all(Self::is_one_character) => {
                Self::Class(ClassUnicode::new(branches.iter().flat_map(|branch| match branch {
                    Self::Char(character) => vec![ClassUnicodeRange::new(*character, *character)],
                    Self::Class(class) => class.ranges().to_vec(),
                    _ => Vec::new(),
                })))
            }
            Err(branches) => Self::Choice(branches),
        }
    }

    pub fn grouped(self, group: Group) -> Self {
        Self::Group(group, Box::new(self))
    }

    /// Repeats the node. `(?:x+)+` becomes `x+`, which matches the same without exponential backtracking.
    pub fn repeated(self, outer: Repeat) -> Self {
        let is_plain_loop = |repeat: Repeat| repeat.min <= 1 && repeat.max.is_none() && repeat.greed == Greed::Greedy;
        match self {
            Self::Repeat(inner, body) if is_plain_loop(inner) && is_plain_loop(outer) && body.is_one_character() => {
                Self::Repeat(Repeat { min: inner.min * outer.min, ..outer }, body)
            }
            body => Self::Repeat(outer, Box::new(body)),
        }
    }

    pub fn is_one_character(&self) -> bool {
        matches!(self, Self::Char(_) | Self::Class(_))
    }

    /// The text, if the pattern matches nothing else.
    pub fn as_literal(&self) -> Option<String> {
        match self {
            Self::Char(character) => Some(character.to_string()),
            Self::Sequence(nodes) if !nodes.is_empty() => nodes.iter().map(Self::as_literal).collect(),
            _ => None,
        }
    }

    /// The texts that every match contains.
    pub fn required_texts(&self) -> Vec<String> {
        let mut runs = vec![String::new()];
        self.collect_runs(&mut runs);
        runs
    }

    fn collect_runs(&self, runs: &mut Vec<String>) {
        match self {
            Self::Char(character) => runs.last_mut().into_iter().for_each(|run| run.push(*character)),
            Self::Sequence(nodes) => nodes.iter().for_each(|node| node.collect_runs(runs)),
            Self::Group(Group::Capture | Group::Atomic, body) => body.collect_runs(runs),
            _ => runs.push(String::new()),
        }
    }

    /// Whether every match begins at the start of a line.
    pub fn starts_a_line(&self) -> bool {
        match self {
            Self::TextStart | Self::LineStart => true,
            Self::Sequence(nodes) => nodes.first().is_some_and(Self::starts_a_line),
            Self::Choice(branches) => branches.iter().all(Self::starts_a_line),
            Self::Group(Group::Capture | Group::Atomic, body) => body.starts_a_line(),
            _ => false,
        }
    }
}
