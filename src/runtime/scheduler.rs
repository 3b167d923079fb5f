//! Where the CPU work of a request is done. None is done on an I/O thread, and each kind of work has threads of its
//! own, so that no kind waits behind another.

use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::error::{Error, Exception};

/// The stack of every thread that runs documents. Limits on nesting are chosen to fit it.
pub const STACK_BYTES: usize = 16 << 20;
/// A request up to this size never queues behind batches.
pub(super) const SMALL_BYTES: usize = 16 << 10;
/// Work that is quick, or that waits for the disk, needs no more threads on a larger machine.
const THREADS_WITHOUT_DOCUMENTS: usize = 4;

/// A kind of work.
#[derive(Clone, Copy)]
pub enum Lane {
    /// Calls that read or change the catalog, and the metrics.
    Management,
    /// Dead letters and answers.
    Reporting,
    /// The first turn of a small request.
    Small,
    /// The first turn of any other.
    Batch,
    /// The later turns of requests that take long. However many there are, they delay no new request.
    Continued,
}

impl Lane {
    /// The lane for the first turn of a request of `bytes`.
    pub fn for_size(bytes: usize) -> Self {
        if bytes <= SMALL_BYTES { Self::Small } else { Self::Batch }
    }
}

pub(super) struct Scheduler {
    /// By [`Lane`].
    lanes: [Arc<Semaphore>; 5],
}

impl Scheduler {
    pub fn new(threads: usize) -> Self {
        let widths = [THREADS_WITHOUT_DOCUMENTS, THREADS_WITHOUT_DOCUMENTS, threads, threads, threads];
        Self { lanes: widths.map(|width| Arc::new(Semaphore::new(width))) }
    }

    pub async fn run<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        let turn = self.lanes[lane as usize].clone().acquire_owned().await;
        let done = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work()
        });
        done.await
            .map_err(|_| Error::new(Exception::ILLEGAL_STATE, "a bug in ingestd failed this request; see its log"))
    }
}
