//! Runs made-up scripts with and without the short cuts. Both ways must leave the same document and report the same
//! failure at the same place.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use fastrand::Rng;

use super::Shortcut::{self, *};
use crate::document::{Arena, Budget, Constant, Document, Map, Metadata, Value};
use crate::error::Failure;
use crate::java::time::ZonedDateTime;
use crate::painless::{Condition, Script};

const CASES: usize = 2000;
/// How often each short cut must be taken in a test.
const LEAST_TAKEN: usize = 50;

thread_local! {
    static IS_ALLOWED: Cell<bool> = const { Cell::new(true) };
    static TAKEN: RefCell<BTreeMap<Shortcut, usize>> = RefCell::default();
}

impl Shortcut {
    /// Whether to take the short cut, now that it applies.
    pub fn take(self) -> bool {
        TAKEN.with_borrow_mut(|taken| *taken.entry(self).or_default() += usize::from(IS_ALLOWED.get()));
        IS_ALLOWED.get()
    }
}

/// Makes up sources from the rules in `grammar.txt`.
struct Grammar {
    rules: HashMap<&'static str, Vec<&'static str>>,
    random: Rng,
    names_used: usize,
}

impl Grammar {
    const MAX_DEPTH: usize = 7;

    fn new() -> Self {
        let lines = include_str!("grammar.txt").lines().filter(|line| !line.starts_with('#'));
        let rules =
            lines.filter_map(|line| line.split_once(": ")).map(|(name, all)| (name, all.split(" | ").collect()));
        Self { rules: rules.collect(), random: Rng::with_seed(7), names_used: 0 }
    }

    fn make(&mut self, rule: &str) -> String {
        self.expand(rule, 0)
    }

    fn expand(&mut self, rule: &str, depth: usize) -> String {
        let alternatives = &self.rules[rule];
        let chosen = alternatives[if depth < Self::MAX_DEPTH { self.random.usize(..alternatives.len()) } else { 0 }];
        self.names_used += 1;
        let chosen = chosen.replace('@', &self.names_used.to_string());
        let mut pieces = chosen.split('<');
        let mut source = pieces.next().unwrap().to_owned();
        for piece in pieces {
            source += &match piece.split_once('>').filter(|(name, _)| self.rules.contains_key(name)) {
                Some((name, rest)) => self.expand(name, depth + 1) + rest,
                None => format!("<{piece}"),
            };
        }
        source
    }
}

/// Asserts that `run` gives the same both ways for each case that `make` makes up, and that it takes `shortcuts`.
fn compare<C: std::fmt::Debug>(shortcuts: &[Shortcut], make: impl Fn(&mut Grammar) -> C, run: impl Fn(&C) -> String) {
    let mut grammar = Grammar::new();
    TAKEN.take();
    for _ in 0..CASES {
        let case = make(&mut grammar);
        let [plain, quick] = [false, true].map(|is_allowed| {
            IS_ALLOWED.set(is_allowed);
            run(&case)
        });
        // Some short cuts are there to save memory, so the plain way may run out sooner.
        if !plain.contains("limit_exceeded_exception") {
            assert_eq!(plain, quick, "{case:#?}");
        }
    }
    let taken = TAKEN.take();
    for shortcut in shortcuts {
        assert!(taken.get(shortcut) >= Some(&LEAST_TAKEN), "{shortcut:?} was hardly taken: {taken:?}");
    }
}

fn script(source: &str) -> Script {
    Script::compile(source, Constant::Null).expect(source)
}

fn new_arena() -> Arena {
    Arena::new(Budget { memory: 1 << 20, time: Duration::from_secs(60) })
}

fn document<'a>(filler: &'a Script, arena: &'a Arena) -> Document<'a> {
    let doc = Document::new(Map::new(arena), &Metadata::default(), ZonedDateTime::now_utc()).unwrap();
    filler.run(&doc).unwrap();
    doc
}

fn describe(outcome: Result<impl ToString, Failure>) -> String {
    outcome.map_or_else(|failure| failure.to_error().to_json().to_string(), |result| result.to_string())
}

/// How a script ends, and the document that it leaves.
fn run_script([filler, source]: &[String; 2]) -> String {
    let (filler, script, arena) = (script(filler), script(source), new_arena());
    let doc = document(&filler, &arena);
    describe(script.run(&doc).map(|()| "")) + &describe(Value::Map(doc.root()).to_text(&arena))
}

#[test]
fn a_script_gives_the_same_either_way() {
    let in_compiler = [ConstantCheck, FusedChecks, ReadInPlace, Immediate, EqualsLiteral, Accumulator];
    let in_interpreter = [IntArithmetic, IntComparison, AsciiIndexing, CharCast, ListItem, ListLength, SkippedItem];
    let make = |grammar: &mut Grammar| ["DOCUMENT", "SCRIPT"].map(|rule| grammar.make(rule));
    compare(&[&in_compiler[..], &in_interpreter].concat(), make, run_script);
}

#[test]
fn a_walk_over_a_document_gives_the_same_either_way() {
    let make = |grammar: &mut Grammar| ["DOCUMENT", "WALK"].map(|rule| grammar.make(rule));
    compare(&[ContainerWalk, KnownResult, FusedChecks], make, run_script);
}

#[test]
fn a_run_of_conditions_gives_the_same_either_way() {
    let make = |grammar: &mut Grammar| (grammar.make("DOCUMENT"), [(); 6].map(|()| grammar.make("CONDITION")));
    compare(&[FirstField, ConstantCheck, FusedChecks], make, |(filler, sources)| {
        let conditions = sources.each_ref().map(|source| Condition::compile(source, Constant::Null).expect(source));
        let (filler, arena) = (script(filler), new_arena());
        let doc = document(&filler, &arena);
        conditions.iter().map(|condition| describe(condition.test(&doc))).collect()
    });
}
