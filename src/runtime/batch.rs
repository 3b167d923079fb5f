//! One request's way through the document loop, slice by slice.
//!
//! Everything that a batch waits for, it waits for here and without a thread: memory, a turn, a cluster's answers. So
//! when its sender goes and it is dropped, nothing of it is left to run.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::progress::{FREE_BYTES, Finished, Need, Progress, RECORD_BYTES, State};
use super::scheduler::SMALL_BYTES;
use super::{Fault, Framer, Job, Lane, Limit, Runtime, Share};
use crate::error::Error;
use crate::outputs::Span;

/// The size of a slice. Clusters work well on requests of a few megabytes.
const SLICE_BYTES: usize = 2 << 20;
/// The room that a slice is given at first, as a multiple of its size. It takes more as it needs it.
const USUAL_GROWTH: usize = 4;

/// A request that is being run.
pub struct Batch<J: Job> {
    shared: Arc<Shared<J>>,
    /// `None` once it has given its last slice.
    framer: Option<Box<dyn Framer>>,
    progress: Option<Progress<J::Outcome>>,
    has_had_turn: bool,
    /// What a record's results have taken so far, by which the next slice is cut to fit its room.
    bytes_per_record: usize,
}

struct Shared<J> {
    runtime: Arc<Runtime>,
    job: J,
    is_cancelled: AtomicBool,
}

impl Runtime {
    /// Prepares to do `job` with each record of `framer`.
    pub fn start<J: Job>(self: &Arc<Self>, job: J, framer: impl Framer) -> Batch<J> {
        let shared = Arc::new(Shared { runtime: self.clone(), job, is_cancelled: false.into() });
        Batch {
            shared,
            framer: Some(Box::new(framer)),
            progress: None,
            has_had_turn: false,
            bytes_per_record: RECORD_BYTES,
        }
    }
}

impl<J: Job> Batch<J> {
    /// Its job.
    pub fn job(&self) -> &J {
        &self.shared.job
    }

    /// The results of the next records. Those before must be dropped, or be on their way to that, for it to go on.
    pub async fn next(&mut self) -> Result<Option<Finished<J::Outcome>>, Fault> {
        loop {
            let Some(progress) = &mut self.progress else {
                let Some(framer) = self.framer.take() else { return Ok(None) };
                self.begin_slice(framer).await?;
                continue;
            };
            match progress.need() {
                Need::Turn => self.take_turn().await?,
                Need::LargeTurn => {
                    progress.large_permit =
                        self.shared.runtime.budget.large_document.clone().acquire_owned().await.ok();
                    self.take_turn().await?;
                }
                Need::Fetch => {
                    if let Some(upstream) = &self.shared.job.pipelines().upstream {
                        upstream.fetch().await?;
                    }
                    progress.retry_unfetched();
                }
                Need::Room => progress.reuse_room().await,
                Need::Report => {
                    let finished = progress.report();
                    self.bytes_per_record = (progress.room.used() / finished.outcomes.len().max(1)).max(RECORD_BYTES);
                    self.progress.take_if(|progress| progress.is_done());
                    return Ok(Some(finished));
                }
            }
        }
    }

    /// Fails the records that wait for the cluster's answers, so that the others can go on. False if there are none.
    pub(super) fn fail_unfetched(&mut self, error: &Error) -> bool {
        let Some(Progress { slice, states, buffers, .. }) = &mut self.progress else { return false };
        let mut count = 0;
        for (place, state) in states.iter_mut().enumerate().filter(|(_, state)| matches!(state, State::Unfetched)) {
            let outcome = self.shared.job.fail(slice.record(place), error.clone(), &mut Vec::new());
            *state = State::Done(outcome, Span { buffer: buffers.len() - 1, bytes: 0..0 });
            count += 1;
        }
        count > 0
    }

    /// Cuts the next slice and gives it its first turn, in one hand-over.
    async fn begin_slice(&mut self, mut framer: Box<dyn Framer>) -> Result<(), Error> {
        let (bytes, pool, mut share) =
            (framer.remaining_bytes(), &self.shared.runtime.budget.results, Share::default());
        let wanted = bytes.min(SLICE_BYTES) * USUAL_GROWTH + FREE_BYTES;
        if bytes > SMALL_BYTES {
            pool.cover(&mut share, wanted).await;
        } else {
            pool.try_cover(&mut share, wanted);
        }
        let room = share.bytes().max(FREE_BYTES);
        let limit = Limit { bytes: SLICE_BYTES.min(room), records: room / self.bytes_per_record };
        let lane = if self.has_had_turn { Lane::Continued } else { Lane::for_size(bytes) };
        let shared = self.shared.clone();
        let begun = self.shared.runtime.work(lane, move || {
            let mut progress = Progress::new(framer.next_slice(limit)?, share);
            shared.take_turn(&mut progress);
            Ok::<_, Error>((framer, progress))
        });
        let (framer, progress) = begun.await??;
        self.framer = (!progress.slice.is_last).then_some(framer);
        self.progress = Some(progress);
        self.has_had_turn = true;
        Ok(())
    }

    async fn take_turn(&mut self) -> Result<(), Error> {
        let (shared, Some(mut progress)) = (self.shared.clone(), self.progress.take()) else { return Ok(()) };
        // Records that only waited for the cluster have not had their turn yet.
        let is_fresh = !progress.is_slow && !progress.is_in_order && progress.large_permit.is_none();
        let turn = self.shared.runtime.work(if is_fresh { Lane::Batch } else { Lane::Continued }, move || {
            shared.take_turn(&mut progress);
            progress
        });
        self.progress = Some(turn.await?);
        Ok(())
    }
}

impl<J: Job> Shared<J> {
    fn take_turn(&self, progress: &mut Progress<J::Outcome>) {
        self.runtime.documents.take_turn(&self.job, progress, &self.runtime.budget.results, &self.is_cancelled);
    }
}

impl<J: Job> Drop for Batch<J> {
    fn drop(&mut self) {
        self.shared.is_cancelled.store(true, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;

    use proptest::prelude::*;

    use super::*;
    use crate::config::EngineSettings;
    use crate::protocol::action::Action;
    use crate::runtime::{Context, Format, Pipelines, Record, Slice, executor};

    /// Writes as many copies of a record's number as its text says, and panics at zero.
    struct Repeat(Pipelines);

    impl Job for Repeat {
        type Outcome = bool;

        fn pipelines(&self) -> &Pipelines {
            &self.0
        }

        fn run<'a>(&'a self, record: Record<'a>, context: Context<'a, '_>, out: &mut Vec<u8>) -> Result<bool, Error> {
            let copies: usize = record.text()?.parse().unwrap();
            out.push(b'?');
            assert!(copies > 0);
            out.pop();
            context.arena.reserve(copies * 100)?;
            out.resize(out.len() + copies, record.number as u8);
            Ok(true)
        }

        fn fail(&self, _: Record<'_>, error: Error, _: &mut Vec<u8>) -> bool {
            !error.reason().contains("a bug in ingestd")
        }
    }

    /// Gives each record one of three pipelines, so that they are run out of order.
    struct Mixed(Vec<usize>, usize);

    impl Framer for Mixed {
        fn remaining_bytes(&self) -> usize {
            1 << 20
        }

        fn next_slice(&mut self, limit: Limit) -> Result<Slice, Error> {
            let (mut slice, mut body) = (Slice::new(Default::default(), Format::Line, None), String::new());
            while let Some(copies) = self.0.get(self.1).filter(|_| !slice.has_reached(limit)) {
                slice.set_action(Action { pipeline: Some((copies % 3).to_string()), ..Action::default() }, 0);
                let start = body.len();
                body += &copies.to_string();
                slice.push(start..body.len(), self.1);
                self.1 += 1;
            }
            (slice.body, slice.is_last) = (body.into(), self.1 == self.0.len());
            Ok(slice)
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(48))]

        #[test]
        fn each_record_is_reported_once_and_in_order_whatever_its_size_and_its_neighbours_panics(
            copies in prop::collection::vec(prop_oneof![1 => Just(0usize), 30 => 1..3000usize, 2 => 30_000..90_000usize], 0..400),
            in_flight in prop_oneof![Just(1usize << 10), Just(400 << 10), Just(256 << 20)],
        ) {
            let settings = EngineSettings { threads: NonZeroUsize::new(4), ..EngineSettings::default() };
            let runtime = Runtime::new(&settings, in_flight, "unused".into()).unwrap();
            let mut batch = runtime.start(Repeat(Pipelines::new(Arc::default())), Mixed(copies.clone(), 0));
            let (mut succeeded, mut written) = (Vec::new(), Vec::new());
            executor().unwrap().block_on(async {
                while let Some(finished) = batch.next().await.unwrap() {
                    succeeded.extend(finished.outcomes);
                    written.extend(finished.items.all().concat());
                }
            });
            prop_assert_eq!(succeeded, copies.iter().map(|copies| *copies > 0).collect::<Vec<_>>());
            prop_assert!(written == copies.iter().enumerate().flat_map(|(place, copies)| vec![place as u8; *copies]).collect::<Vec<_>>());
            prop_assert_eq!(runtime.budget.bytes_in_flight(), 0);
        }
    }
}
