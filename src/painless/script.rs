//! Compiled scripts and conditions.

use std::collections::VecDeque;

use super::check::Check;
use super::compile::{Purpose, compile};
use super::runtime::{Spot, Vm, field_passes, follow_maps};
use super::tree::{Program, Statement, Step, Test};
use super::{Remark, Remarks};
use crate::document::{Constant, Document, Value};
use crate::error::{Error, Failure};

/// The body of a `script` processor.
pub struct Script(Program);

/// The `if` of a step.
pub struct Condition {
    /// The field that it looks at first, and what that has to be. For most conditions this is all.
    first: Option<(Box<[Step]>, Check)>,
    /// Whether the condition before it begins with the same field.
    repeats_subject: bool,
    rest: Rest,
    program: Box<Program>,
}

/// The field that a condition has looked at first, for the next one to use.
#[derive(Default)]
pub struct Subject<'a>(Option<Spot<'a>>);

enum Rest {
    /// The other parts between `&&`, if it is one expression without variables, as nearly all are.
    Parts(Box<[Test]>),
    Program,
}

/// A script that computes a value from the document and leaves it as it is.
pub struct Query(Program);

impl Query {
    /// Compiles `source`; `params` is a map.
    pub fn compile(source: &str, params: Constant) -> Result<Self, Error> {
        compile(source, params, Purpose::Query).map(Self)
    }

    /// Its value for `doc`.
    pub fn evaluate<'a>(&'a self, doc: &Document<'a>) -> Result<Value<'a>, Failure<'a>> {
        let vm = Vm::new(&self.0, doc, Purpose::Query);
        self.0.main.call(&vm, &[], &[]).map_err(|failure| vm.report(failure))
    }
}

impl Script {
    /// Compiles `source`; `params` is a map.
    pub fn compile(source: &str, params: Constant) -> Result<Self, Error> {
        compile(source, params, Purpose::Script).map(Self)
    }

    /// Runs it on `doc`, in place.
    pub fn run<'a>(&'a self, doc: &Document<'a>) -> Result<(), Failure<'a>> {
        let vm = Vm::new(&self.0, doc, Purpose::Script);
        self.0.main.call(&vm, &[], &[]).map(drop).map_err(|failure| vm.report(failure))
    }
}

impl Condition {
    /// Compiles `source`; `params` is a map.
    pub fn compile(source: &str, params: Constant) -> Result<Self, Error> {
        let mut program = Box::new(compile(source, params, Purpose::Condition)?);
        let mut parts = match &mut *program.main.body {
            [Statement::ReturnTest(test)] if program.main.slots == 0 => match std::mem::take(test) {
                Test::All(parts) => VecDeque::from(parts.into_vec()),
                only => [only].into(),
            },
            _ => return Ok(Self { first: None, repeats_subject: false, rest: Rest::Program, program }),
        };
        let first = match parts.pop_front_if(|part| matches!(part, Test::Field(..))) {
            Some(Test::Field(steps, check)) => Some((steps, check)),
            _ => None,
        };
        Ok(Self { first, repeats_subject: false, rest: Rest::Parts(parts.into_iter().collect()), program })
    }

    /// Notes that it is tested right after `previous`. Pipelines often choose among a hundred steps by one field.
    pub fn comes_after(&mut self, previous: &Self) {
        if let (Some((own, _)), Some((theirs, _))) = (&self.first, &previous.first) {
            let is_same = |(own, theirs): (&Step, &Step)| (&own.key, own.null_safe) == (&theirs.key, theirs.null_safe);
            self.repeats_subject = own.len() == theirs.len() && own.iter().zip(theirs).all(is_same);
        }
    }

    /// The keys of the field that it looks at first, each with whether it is read with `?.`. The executor looks the
    /// field up itself, so that it can pass over many steps at once.
    pub fn first_field(&self) -> impl Iterator<Item = (&str, bool)> {
        self.first.iter().flat_map(|(steps, _)| steps).map(|step| (step.key.as_str(), step.null_safe))
    }

    /// What the [first field](Self::first_field) has to be. If it is anything else, the condition is false.
    #[inline(always)]
    pub fn first_check(&self) -> Option<&Check> {
        self.first.as_ref().map(|(_, check)| check)
    }

    /// Whether it holds for `doc`, given that the first field has passed its check.
    #[inline(always)]
    pub fn test_beyond_first<'a>(&'a self, doc: &Document<'a>) -> Result<bool, Failure<'a>> {
        if matches!(&self.rest, Rest::Parts(parts) if parts.is_empty()) { Ok(true) } else { self.test_rest(doc) }
    }

    /// Whether it holds for `doc`.
    pub fn test<'a>(&'a self, doc: &Document<'a>) -> Result<bool, Failure<'a>> {
        self.test_after(doc, &mut Subject::default())
    }

    /// [`Condition::test`], with the `subject` that the condition before it left, if nothing has changed since.
    #[inline(always)]
    pub fn test_after<'a>(&'a self, doc: &Document<'a>, subject: &mut Subject<'a>) -> Result<bool, Failure<'a>> {
        if let Some((steps, check)) = &self.first {
            if !self.repeats_subject || subject.0.is_none() {
                subject.0 = follow_maps(doc.root(), steps);
            }
            let passes = match subject.0 {
                Some(spot) => check.accepts_spot(spot),
                None => self.test_first(steps, check, doc)?,
            };
            if !passes {
                return Ok(false);
            }
        }
        self.test_beyond_first(doc)
    }

    #[inline(never)]
    fn test_first<'a>(&'a self, steps: &'a [Step], check: &Check, doc: &Document<'a>) -> Result<bool, Failure<'a>> {
        let vm = Vm::new(&self.program, doc, Purpose::Condition);
        field_passes(steps, check, &vm).map_err(|failure| vm.report(failure))
    }

    #[inline(never)]
    fn test_rest<'a>(&'a self, doc: &Document<'a>) -> Result<bool, Failure<'a>> {
        let vm = Vm::new(&self.program, doc, Purpose::Condition);
        let verdict = match &self.rest {
            Rest::Parts(parts) => Test::all(parts, true, &vm, &mut []),
            Rest::Program => self.program.main.call(&vm, &[], &[]).map(|result| matches!(result, Value::Bool(true))),
        };
        verdict.map_err(|failure| vm.report(failure))
    }
}

impl Remarks for Script {
    fn remarks(&self) -> &[Remark] {
        &self.0.remarks
    }
}

impl Remarks for Condition {
    fn remarks(&self) -> &[Remark] {
        &self.program.remarks
    }
}

impl Remarks for Query {
    fn remarks(&self) -> &[Remark] {
        &self.0.remarks
    }
}
