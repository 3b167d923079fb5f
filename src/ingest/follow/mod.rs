//! How a gateway follows its cluster. It asks for a pipeline or an index's settings when a document needs them.

mod memory;
mod questions;
mod view;
mod watch;

use std::sync::Arc;

use self::memory::Memory;
use self::questions::Found;
pub use self::view::{Purpose, View};
pub use self::watch::{START_OVER, Watch};
use crate::catalog::{IndexPipelines, Stored};
use crate::output::Cluster;

/// What a gateway knows of its cluster.
pub struct Follower {
    pub cluster: Arc<Cluster>,
    pipelines: Memory<Found>,
    indices: Memory<IndexPipelines>,
}

impl Follower {
    /// Nothing so far.
    pub fn new(cluster: Arc<Cluster>) -> Self {
        Self { pipelines: Memory::new(cluster.refresh), indices: Memory::new(cluster.refresh), cluster }
    }

    /// Makes the next documents ask again, after a change that went through the gateway.
    pub fn forget(&self) {
        self.pipelines.forget();
        self.indices.forget();
    }

    /// The cluster's pipelines that have run here.
    pub fn pipelines(&self) -> Vec<Arc<Stored>> {
        let runnable =
            |found| if let Found::Runnable(stored) | Found::Lacking(stored) = found { Some(stored) } else { None };
        self.pipelines.all().into_iter().filter_map(runnable).collect()
    }
}
