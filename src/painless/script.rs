//! Compiled scripts and conditions.

use std::cell::Cell;
use std::sync::Arc;

use super::cache::compile_shared;
use super::check::Check;
use super::compile::Purpose;
use super::program::{FieldCheck, Program, Step};
use super::runtime::{Spot, Vm, follow_maps};
use super::shortcut::Shortcut;
use super::{Remark, Remarks};
use crate::document::{Constant, Document, Value};
use crate::error::{Error, Failure};

/// The body of a `script` processor.
pub struct Script(Arc<Program>);

/// The `if` of a step.
pub struct Condition {
    program: Arc<Program>,
    /// Whether the condition before it begins with the same field.
    repeats_subject: bool,
}

/// The field that a condition has looked at first, for the next one to use.
#[derive(Default)]
pub struct Subject<'a>(Option<Spot<'a>>);

/// A script that computes a value from the document and leaves it as it is.
pub struct Query(Arc<Program>);

impl Query {
    /// Compiles `source`; `params` is a map.
    pub fn compile(source: &str, params: Constant) -> Result<Self, Error> {
        compile_shared(source, params, Purpose::Query).map(Self)
    }

    /// Its value for `doc`.
    pub fn evaluate<'a>(&'a self, doc: &Document<'a>) -> Result<Value<'a>, Failure<'a>> {
        run_main(&self.0, doc)
    }
}

impl Script {
    /// Compiles `source`; `params` is a map.
    pub fn compile(source: &str, params: Constant) -> Result<Self, Error> {
        compile_shared(source, params, Purpose::Script).map(Self)
    }

    /// Runs it on `doc`, in place.
    pub fn run<'a>(&'a self, doc: &Document<'a>) -> Result<(), Failure<'a>> {
        run_main(&self.0, doc).map(drop)
    }
}

impl Condition {
    /// Compiles `source`; `params` is a map.
    pub fn compile(source: &str, params: Constant) -> Result<Self, Error> {
        Ok(Self { program: compile_shared(source, params, Purpose::Condition)?, repeats_subject: false })
    }

    /// Notes that it is tested right after `previous`. Pipelines often choose among a hundred steps by one field.
    pub fn comes_after(&mut self, previous: &Self) {
        if let (Some(own), Some(theirs)) = (&self.program.first, &previous.program.first) {
            let is_same = |(own, theirs): (&Step, &Step)| (&own.key, own.null_safe) == (&theirs.key, theirs.null_safe);
            self.repeats_subject =
                own.steps.len() == theirs.steps.len() && own.steps.iter().zip(&theirs.steps).all(is_same);
        }
    }

    /// The keys of the field that it looks at first, each with whether it is read with `?.`. The executor looks the
    /// field up itself, so that it can pass over many steps at once.
    pub fn first_field(&self) -> impl Iterator<Item = (&str, bool)> {
        self.program.first.iter().flat_map(|first| &first.steps).map(|step| (step.key.as_str(), step.null_safe))
    }

    /// What the [first field](Self::first_field) has to be. If it is anything else, the condition is false.
    #[inline(always)]
    pub fn first_check(&self) -> Option<&Check> {
        self.program.first.as_ref().map(|first| &first.check)
    }

    /// Whether it holds for `doc`, given that the first field has passed its check.
    #[inline(always)]
    pub fn test_beyond_first<'a>(&'a self, doc: &Document<'a>) -> Result<bool, Failure<'a>> {
        if self.program.main.is_none() { Ok(true) } else { self.test_rest(doc) }
    }

    /// Whether it holds for `doc`.
    pub fn test<'a>(&'a self, doc: &Document<'a>) -> Result<bool, Failure<'a>> {
        self.test_after(doc, &mut Subject::default())
    }

    /// [`Condition::test`], with the `subject` that the condition before it left, if nothing has changed since.
    #[inline(always)]
    pub fn test_after<'a>(&'a self, doc: &Document<'a>, subject: &mut Subject<'a>) -> Result<bool, Failure<'a>> {
        if let Some(first) = &self.program.first {
            if !(self.repeats_subject && subject.0.is_some() && Shortcut::RepeatedField.take()) {
                subject.0 = follow_maps(doc.root(), &first.steps);
            }
            let passes = match subject.0 {
                Some(spot) => first.check.accepts_spot(spot),
                None => self.test_first(first, doc)?,
            };
            if !passes {
                return Ok(false);
            }
        }
        self.test_beyond_first(doc)
    }

    #[inline(never)]
    fn test_first<'a>(&'a self, first: &'a FieldCheck, doc: &Document<'a>) -> Result<bool, Failure<'a>> {
        let vm = Vm::new(&self.program, doc);
        first.passes(&vm).map_err(|failure| vm.report(failure))
    }

    #[inline(never)]
    fn test_rest<'a>(&'a self, doc: &Document<'a>) -> Result<bool, Failure<'a>> {
        run_main(&self.program, doc).map(|result| matches!(result, Value::Bool(true)))
    }
}

#[inline(always)]
fn run_main<'a>(program: &'a Program, doc: &Document<'a>) -> Result<Value<'a>, Failure<'a>> {
    let (vm, Some(main)) = (Vm::new(program, doc), &program.main) else { return Ok(Value::Null) };
    let result = Cell::default();
    main.run(&vm, &result, |_| Ok(())).map_err(|failure| vm.report(failure))?;
    Ok(result.get())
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
