//! Decides what runs in the gateway and what is left to the cluster, so that nothing runs twice or is skipped.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::memory::lock;
use super::questions::Found;
use super::{Purpose, View};
use crate::catalog::{IndexPipelines, Snapshot, Stored, Upstream};
use crate::error::Error;

/// The type of the error that asks for a document to be run anew, as one of its pipelines is now left to the cluster.
pub const START_OVER: &str = "start_over";

/// A [`View`] for documents that run one after another. It notices when they need what only the cluster has.
pub struct Watch {
    view: Arc<View>,
    /// Whether the cluster would have done better. It is read after each document, so it is kept out of the lock.
    has_fallen_short: AtomicBool,
    lacked: Mutex<Option<String>>,
}

impl Watch {
    /// The gateway's own pipelines with the cluster's behind them, and what watches them.
    pub fn over(view: &Arc<View>) -> (Snapshot, Arc<Self>) {
        let watch = Arc::new(Self { view: view.clone(), has_fallen_short: false.into(), lacked: None.into() });
        (view.own.in_front_of(watch.clone()), watch)
    }

    /// Whether something was lacking, if only a database.
    pub fn has_fallen_short(&self) -> bool {
        self.has_fallen_short.load(Relaxed)
    }

    /// A pipeline or an index that was wanted here, but that only the cluster can run or that it does not tell of.
    pub fn lacked(&self) -> Option<String> {
        lock(&self.lacked).clone()
    }

    fn lack(&self, name: &str) {
        *lock(&self.lacked) = Some(name.into());
        self.has_fallen_short.store(true, Relaxed);
    }
}

impl Upstream for Watch {
    fn pipeline(&self, id: &str) -> Option<&Arc<Stored>> {
        match self.view.pipeline(id) {
            Some(Found::Runnable(stored)) => return Some(stored),
            Some(Found::Lacking(stored)) => {
                self.has_fallen_short.store(true, Relaxed);
                return Some(stored);
            }
            Some(Found::Nothing) => {}
            Some(Found::OnlyThere(_)) | None => self.lack(id),
        }
        None
    }

    fn takes_over(&self, id: &str) -> Result<bool, Error> {
        let view = &self.view;
        if view.purpose == Purpose::Showing || view.has_given_up(id) || view.own.get(id).is_some() {
            return Ok(view.has_given_up(id));
        }
        match view.pipeline(id) {
            Some(Found::Runnable(_)) => Ok(false),
            Some(Found::Lacking(_)) => Ok(view.own_pipeline_within(id).is_none()),
            Some(Found::OnlyThere(_)) => {
                view.own_pipeline_within(id).map_or(Ok(true), |own| Err(runs_nowhere(id, own, id)))
            }
            // One that seems to be missing may have been stored a moment ago.
            Some(Found::Nothing) | None => Ok(true),
        }
    }

    fn confirm(&self, id: &str) -> Result<(), Error> {
        if self.view.purpose == Purpose::Showing || !self.has_fallen_short() {
            return Ok(());
        }
        self.has_fallen_short.store(false, Relaxed);
        let lacked = lock(&self.lacked).take();
        let Some(own) = self.view.own_pipeline_within(id) else {
            self.view.give_up(id);
            return Err(Error::of_type(START_OVER, 500, id));
        };
        lacked.map_or(Ok(()), |theirs| Err(runs_nowhere(id, own, &theirs)))
    }

    fn complete(&self, index: &str, own: IndexPipelines) -> IndexPipelines {
        let is_indexing = self.view.purpose == Purpose::Indexing;
        if is_indexing && own.default_pipeline.is_some() && own.final_pipeline.is_none() {
            return own;
        }
        match self.view.index(index) {
            // No request can keep the cluster from running its final pipeline, so that one never runs here.
            Some(theirs) if is_indexing => IndexPipelines {
                default_pipeline: own.default_pipeline.or_else(|| theirs.default_pipeline.clone()),
                final_pipeline: own.final_pipeline.filter(|id| Some(id) != theirs.final_pipeline.as_ref()),
            },
            Some(theirs) => own.or(theirs),
            None if is_indexing => own,
            None => {
                self.lack(index);
                own
            }
        }
    }
}

fn runs_nowhere(id: &str, own: &str, theirs: &str) -> Error {
    Error::illegal_argument(format!(
        "pipeline [{id}] needs both [{own}], which only the gateway has, and [{theirs}], which only the cluster can \
         run or read"
    ))
}
