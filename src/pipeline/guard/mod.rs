//! Passing over steps that have nothing to do, which most steps of a real pipeline are for any one document.
//!
//! A step's guard is the field that its condition, or else its processor, looks at first. One look at that field also
//! settles the steps that follow, as far as they lie under the same missing parent or compare the same field.

mod table;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::table::Table;
use super::step::Body;
use super::{Input, Step};
use crate::document::{Document, FieldPath, Found, Map, Probe, Value};
use crate::painless::Condition;

/// A path of more parts gets no guard.
const MOST_PARTS: usize = 8;

/// What a look at a guard's field tells.
#[derive(Clone, Copy)]
pub(super) enum Verdict<'a> {
    /// This many steps, from the guard's own on, would leave the document as it is.
    Idle(usize),
    /// The first part of the step's condition holds.
    Passes,
    /// The processor's input is there.
    Input(Found<'a>),
    /// The step has to run as it would without a guard.
    Unknown,
}

/// What follows from a missing field.
#[derive(Clone, Copy)]
enum IfMissing {
    Idle(u8),
    Passes,
    Unknown,
}

/// How an idle step shows in the statistics.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Idleness {
    Skipped,
    Succeeded,
    /// It has `ignore_failure`.
    Failed,
}

pub(super) struct Guard {
    field: FieldPath,
    /// By the index of the first part of `field` that is missing.
    if_missing: [IfMissing; MOST_PARTS],
    last_part: u8,
    /// Whether `field` has the same parent as that of the step before.
    repeats_parent: bool,
    /// For the run of steps that compare this field, with the step's own place in it.
    table: Option<(Arc<Table>, u8)>,
    pub idleness: Idleness,
}

impl Guard {
    /// The guard of `step` on its own. See [`link`].
    pub fn of(step: &Step) -> Option<Self> {
        match &step.condition {
            _ if step.disabled => None,
            Some(condition) => Self::of_condition(condition),
            None => Self::of_processor(step),
        }
    }

    fn of_condition(condition: &Condition) -> Option<Self> {
        let if_null =
            if condition.first_check()?.accepts(Value::Null) { IfMissing::Passes } else { IfMissing::Idle(1) };
        let (keys, null_safe): (Vec<&str>, Vec<bool>) = condition.first_field().unzip();
        // A key with a dot in it, or one such as `_ingest`, means something else in a path.
        let field = FieldPath::new(&keys.join("."));
        field.path().keys().map(|key| key.as_str()).eq(keys).then_some(())?;
        let gives_null = |missing: usize| null_safe.iter().skip(missing + 1).all(|is_safe| *is_safe);
        let if_missing = std::array::from_fn(|missing| if gives_null(missing) { if_null } else { IfMissing::Unknown });
        Self::new(field, if_missing, Idleness::Skipped)
    }

    fn of_processor(step: &Step) -> Option<Self> {
        let Input { field, is_optional } = match &step.body {
            Body::Plain(processor) => processor.input(),
            Body::Control(control) => control.input(),
        }?;
        let idleness = match is_optional {
            true if !step.has_on_success => Idleness::Succeeded,
            false if step.ignores_failure() && step.details.on_failure.is_empty() => Idleness::Failed,
            _ => return None,
        };
        Self::new(field.clone(), [IfMissing::Idle(1); _], idleness)
    }

    fn new(field: FieldPath, if_missing: [IfMissing; MOST_PARTS], idleness: Idleness) -> Option<Self> {
        let last_part = field.path().keys().len().checked_sub(1).filter(|last| *last < MOST_PARTS)? as u8;
        Some(Self { field, if_missing, last_part, repeats_parent: false, table: None, idleness })
    }

    /// Looks at the field. `condition` is that of the guard's step.
    ///
    /// `parent` is the map that holds the field of the step before, if that step was idle, and is left so for the next.
    /// `count` is told how many steps are idle, unless all of them are sure to be [`Idleness::Skipped`].
    #[inline(always)]
    pub fn look<'a>(
        &'a self,
        condition: Option<&Condition>,
        doc: &Document<'a>,
        parent: &mut Option<&'a Map<'a>>,
        count: impl FnOnce(usize),
    ) -> Verdict<'a> {
        let (missing, holder) = match doc.probe(self.field.path(), parent.take().filter(|_| self.repeats_parent)) {
            Probe::Found(found) => {
                let Some(condition) = condition else { return Verdict::Input(found) };
                let idle = self.idle_steps(found.value(), condition);
                *parent = (idle > 0).then_some(found.parent());
                return if idle > 0 { Verdict::Idle(idle) } else { Verdict::Passes };
            }
            Probe::MissingFrom(holder) => (self.last_part.into(), Some(holder)),
            Probe::Gap(missing) => (missing, None),
            Probe::Unknown => return Verdict::Unknown,
        };
        match self.if_missing[missing % MOST_PARTS] {
            IfMissing::Idle(steps) => {
                // The last of several steps may have its field further down.
                *parent = holder.filter(|_| steps == 1);
                count(steps.into());
                Verdict::Idle(steps.into())
            }
            IfMissing::Passes => Verdict::Passes,
            IfMissing::Unknown => Verdict::Unknown,
        }
    }

    /// How many steps, from its own on, are skipped if the field holds `value`.
    #[inline(always)]
    fn idle_steps(&self, value: Value<'_>, condition: &Condition) -> usize {
        match (value, &self.table) {
            (Value::Str(text), Some((table, place))) => table.idle_steps(text, *place),
            _ => condition.first_check().is_some_and(|check| !check.accepts(value)).into(),
        }
    }

    /// How many parts its field has in common with that of `other`, unless only one is in `_ingest`.
    fn shared_parts(&self, other: &Self) -> Option<usize> {
        let [own, theirs] = [self, other].map(|guard| guard.field.path());
        let same = own.keys().zip(theirs.keys()).take_while(|(own, theirs)| own.as_str() == theirs.as_str());
        (own.is_in_ingest() == theirs.is_in_ingest()).then(|| same.count())
    }
}

/// Lets the guards of a list of steps speak for the steps after their own.
pub(super) fn link(steps: &mut [Step]) {
    let mut next: Option<&mut Guard> = None;
    for guard in steps.iter_mut().rev().map(|step| &mut step.guard) {
        if let (Some(guard), Some(next)) = (guard.as_mut(), next) {
            let shared = guard.shared_parts(next);
            let is_as_deep = shared.is_some_and(|shared| shared >= guard.last_part.into());
            next.repeats_parent = is_as_deep && guard.last_part == next.last_part;
            for (own, theirs) in guard.if_missing.iter_mut().zip(next.if_missing).take(shared.unwrap_or(0)) {
                if let (IfMissing::Idle(own), IfMissing::Idle(theirs)) = (own, theirs) {
                    *own = theirs.saturating_add(1);
                }
            }
        }
        next = guard.as_mut();
    }
    steps.chunk_by_mut(compare_one_field).flat_map(|run| run.chunks_mut(Table::MOST_STEPS)).for_each(share_table);
}

fn compare_one_field(first: &Step, second: &Step) -> bool {
    let [Some(first), Some(second)] = [first, second].map(|step| step.condition.as_ref().and(step.guard.as_ref()))
    else {
        return false;
    };
    first.field.as_str() == second.field.as_str()
}

fn share_table(run: &mut [Step]) {
    if run.len() >= Table::FEWEST_STEPS {
        let checks: Vec<_> = run.iter().filter_map(|step| step.condition.as_ref()?.first_check()).collect();
        let table = Arc::new(Table::new(&checks));
        let guards = run.iter_mut().filter_map(|step| step.guard.as_mut());
        guards.zip(0..).for_each(|(guard, place)| guard.table = Some((table.clone(), place)));
    }
}
