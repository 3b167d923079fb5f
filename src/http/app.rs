//! What all requests share.

use std::sync::Arc;

use super::lanes::Lanes;
use super::load::{Load, LoadSettings};
use super::monitor::Traffic;
use crate::catalog::{Snapshot, Store};
use crate::error::Error;
use crate::ingest::Engine;
use crate::ingest::follow::Follower;
use crate::output::Output;

/// The state of a server.
pub struct App {
    pub store: Store,
    pub engine: Engine,
    pub output: Output,
    /// If it is a gateway.
    pub follower: Option<Arc<Follower>>,
    pub(super) load: Load,
    pub(super) traffic: Traffic,
    lanes: Lanes,
}

impl App {
    /// Puts the parts together.
    pub fn new(store: Store, engine: Engine, output: Output, settings: LoadSettings) -> Self {
        let (load, traffic) = (Load::new(settings), Traffic::default());
        let follower = output.cluster().map(|cluster| Arc::new(Follower::new(cluster.clone())));
        Self { lanes: Lanes::new(engine.threads()), store, engine, output, follower, load, traffic }
    }

    /// Its own pipelines, and those of the cluster that have run here.
    pub fn pipelines_in_use(&self) -> Snapshot {
        let mut all = Snapshot::clone(&self.store.snapshot());
        for stored in self.follower.iter().flat_map(|follower| follower.pipelines()) {
            if all.get(stored.pipeline.id()).is_none() {
                all.insert(stored);
            }
        }
        all
    }

    /// Does CPU work on about `bytes` of input, off the I/O threads.
    pub async fn work<T: Send + 'static>(
        self: &Arc<Self>,
        bytes: usize,
        work: impl FnOnce(&Self) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let app = self.clone();
        let work_then_distrust = move || {
            let result = work(&app);
            // It may have changed the pipelines, and so how long documents take.
            app.lanes.distrust();
            result
        };
        self.lanes.aside(bytes, work_then_distrust).await
    }

    /// [`App::work`] that only runs documents through stored pipelines.
    pub async fn run_documents<T: Send + 'static>(
        self: &Arc<Self>,
        bytes: usize,
        work: impl FnOnce(&Self) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        // A gateway may have to ask its cluster for a pipeline.
        if self.follower.is_some() {
            return self.work(bytes, work).await;
        }
        let app = self.clone();
        self.lanes.routine(bytes, move || work(&app)).await
    }
}
