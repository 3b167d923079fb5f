//! How often each step ran and how long it took, for `run --profile` and for the coverage of tests.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use thread_local::ThreadLocal;

use crate::document::Document;
use crate::one_time;
use crate::pipeline::{Observer, Outcome, Pipeline, Step, StepInfo};

/// Watches any number of documents.
#[derive(Default)]
pub struct Profile {
    /// By the id of the pipeline, then by [`Step::index`].
    pipelines: foldhash::HashMap<String, Vec<StepProfile>>,
    /// For each open step, its own time so far and when it last took over.
    open: Vec<(Duration, Instant)>,
}

/// A [`Profile`] for each thread that runs documents.
#[derive(Default)]
pub struct SharedProfile(ThreadLocal<Mutex<Profile>>);

impl SharedProfile {
    /// The one to watch this thread's next document with.
    pub fn of_this_thread(&self) -> MutexGuard<'_, Profile> {
        self.0.get_or_default().lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes out the sums of all threads.
    pub fn take(&self) -> Profile {
        let mut all = Profile::default();
        for profile in &self.0 {
            all.merge(std::mem::take(&mut profile.lock().unwrap_or_else(PoisonError::into_inner)));
        }
        all
    }
}

/// The sums of one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct StepProfile {
    pub ran: u64,
    pub skipped: u64,
    pub failed: u64,
    /// With the time of its condition, and without that of the steps inside it.
    pub time: Duration,
}

impl StepProfile {
    fn add(&mut self, other: Self) {
        self.ran += other.ran;
        self.skipped += other.skipped;
        self.failed += other.failed;
        self.time += other.time;
    }
}

impl<'a> Observer<'a> for Profile {
    fn enter(&mut self, _: &'a Pipeline, _: &'a Step, _: &Document<'a>) {
        let now = one_time::now();
        if let Some((time, since)) = self.open.last_mut() {
            *time += now - *since;
        }
        self.open.push((Duration::ZERO, now));
    }

    fn leave(&mut self, pipeline: &'a Pipeline, step: &'a Step, outcome: Outcome<'_, 'a>, _: &Document<'a>) {
        let Some((time, since)) = self.open.pop() else { return };
        let sums = StepProfile {
            time: time + (one_time::now() - since),
            ran: matches!(outcome, Outcome::Succeeded(_) | Outcome::Failed(_)).into(),
            skipped: matches!(outcome, Outcome::Disabled | Outcome::Skipped).into(),
            failed: matches!(outcome, Outcome::Failed(_) | Outcome::ConditionFailed(_)).into(),
        };
        match self.pipelines.get_mut(pipeline.id()) {
            Some(steps) => steps[step.index()].add(sums),
            None => self.steps_mut(pipeline.id().into(), pipeline.all_steps().len())[step.index()].add(sums),
        }
        if let Some((_, since)) = self.open.last_mut() {
            *since = one_time::now();
        }
    }
}

impl Profile {
    /// Adds the sums of `other`, which watched the same pipelines.
    fn merge(&mut self, other: Self) {
        for (id, steps) in other.pipelines {
            self.steps_mut(id, steps.len()).iter_mut().zip(steps).for_each(|(sums, more)| sums.add(more));
        }
    }

    /// Every step of `pipeline`, reached or not, with its sums.
    pub fn steps_of<'p>(&self, pipeline: &'p Pipeline) -> impl Iterator<Item = (&'p StepInfo, StepProfile)> {
        let sums = self.pipelines.get(pipeline.id()).into_iter().flatten().copied();
        pipeline.all_steps().zip(sums.chain(std::iter::repeat(StepProfile::default())))
    }

    fn steps_mut(&mut self, id: String, count: usize) -> &mut [StepProfile] {
        self.pipelines.entry(id).or_insert_with(|| vec![StepProfile::default(); count])
    }
}
