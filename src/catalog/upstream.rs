//! The pipelines of a cluster, behind those of a gateway.

use std::sync::Arc;

use super::{IndexPipelines, Snapshot, Stored};
use crate::error::Error;

/// What a [`Snapshot`] falls back on.
pub trait Upstream: Send + Sync {
    /// The cluster's pipeline called `id`, if it can run here.
    fn pipeline(&self, id: &str) -> Option<&Arc<Stored>>;

    /// The pipelines of `index` that are the gateway's to see to, given those that its `own` rules name.
    fn complete(&self, index: &str, own: IndexPipelines) -> IndexPipelines;

    /// Whether the pipeline `id` is left to the cluster. Fails if it can run wholly in neither place.
    fn takes_over(&self, id: &str) -> Result<bool, Error>;

    /// Fails if the pipeline `id`, which has just run, called one that only the cluster can run.
    fn confirm(&self, id: &str) -> Result<(), Error>;
}

impl Snapshot {
    /// These pipelines, and behind them those of `upstream`.
    pub fn in_front_of(&self, upstream: Arc<dyn Upstream>) -> Self {
        Self { upstream: Some(upstream), ..self.clone() }
    }

    /// What it falls back on.
    pub fn upstream(&self) -> Option<&dyn Upstream> {
        self.upstream.as_deref()
    }
}
