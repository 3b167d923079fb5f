//! The cluster as one request sees it. Its questions block, so it is for the threads that run documents.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use elsa::sync::FrozenMap;
use tokio::runtime::Handle;
use tokio::time::{Instant, timeout_at};

use super::Follower;
use super::memory::Memory;
use super::questions::{Asker, Found};
use crate::catalog::{IndexPipelines, Snapshot};
use crate::output::{Caller, Fault, segment, stays_in_place};

/// What a request does with the results of pipelines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// They go to the cluster, which then runs its final pipeline.
    Indexing,
    /// They go to the client, so only what the cluster tells that very client is used.
    Showing,
}

/// The answers that one request has got. They do not change while it runs.
pub struct View {
    follower: Arc<Follower>,
    pub(super) own: Arc<Snapshot>,
    asker: Asker,
    pub(super) purpose: Purpose,
    runtime: Handle,
    deadline: Instant,
    pipelines: FrozenMap<String, Box<Known>>,
    indices: FrozenMap<String, Box<Option<IndexPipelines>>>,
    fault: OnceLock<Fault>,
}

struct Known {
    /// `None` if the cluster does not tell.
    found: Option<Found>,
    /// Whether it has turned out to call a pipeline that cannot run here.
    is_given_up: AtomicBool,
    own_within: OnceLock<Option<String>>,
}

impl View {
    /// For a request of `caller`, which has the gateway's `own` pipelines.
    pub fn new(
        follower: Arc<Follower>,
        own: Arc<Snapshot>,
        caller: &Caller,
        purpose: Purpose,
        deadline: Instant,
    ) -> Self {
        let cluster = follower.cluster.clone();
        let reader = cluster.reader().filter(|_| purpose == Purpose::Indexing);
        let asker = Asker { cluster, is_gateway: reader.is_some(), caller: reader.unwrap_or_else(|| caller.clone()) };
        let (pipelines, indices, fault) = Default::default();
        Self { follower, own, asker, purpose, runtime: Handle::current(), deadline, pipelines, indices, fault }
    }

    /// Fails if a question got no answer. All results of pipelines are then void.
    pub fn check(&self) -> Result<(), Fault> {
        self.fault.get().cloned().map_or(Ok(()), Err)
    }

    /// A pipeline of the gateway's own that the cluster would skip, or run in another version, if it ran `id`.
    pub(super) fn own_pipeline_within(&self, id: &str) -> Option<&str> {
        self.known(id).own_within.get_or_init(|| self.search_for_own(id)).as_deref()
    }

    /// Leaves the pipeline `id` to the cluster from now on.
    pub(super) fn give_up(&self, id: &str) {
        self.known(id).is_given_up.store(true, Relaxed);
    }

    pub(super) fn has_given_up(&self, id: &str) -> bool {
        self.pipelines.get(id).is_some_and(|known| known.is_given_up.load(Relaxed))
    }

    /// What the cluster has under `id`, if it tells.
    pub(super) fn pipeline(&self, id: &str) -> Option<&Found> {
        self.known(id).found.as_ref()
    }

    fn search_for_own(&self, id: &str) -> Option<String> {
        let (mut seen, mut pending) = (HashSet::from([id]), vec![id]);
        while let Some(id) = pending.pop() {
            let theirs = self.pipeline(id);
            if self.own.get(id).is_some_and(|own| Some(&own.definition) != theirs.and_then(Found::definition)) {
                return Some(id.into());
            }
            pending.extend(theirs.into_iter().flat_map(Found::callees).filter(|callee| seen.insert(callee)));
        }
        None
    }

    fn known(&self, id: &str) -> &Known {
        self.pipelines.get(id).unwrap_or_else(|| {
            let memory = &self.follower.pipelines;
            let question = self.asker.clone().pipeline(id.into(), memory.last(id), self.own.clone());
            let can_be_asked_for = !id.is_empty() && !id.contains(['*', ',']) && stays_in_place(&segment(id));
            let found = if can_be_asked_for { self.ask(memory, id, question) } else { None };
            self.pipelines
                .insert(id.into(), Known { found, is_given_up: false.into(), own_within: OnceLock::new() }.into())
        })
    }

    pub(super) fn index(&self, name: &str) -> Option<&IndexPipelines> {
        let ask = || self.ask(&self.follower.indices, name, self.asker.clone().index(name.into()));
        self.indices.get(name).unwrap_or_else(|| self.indices.insert(name.into(), ask().into())).as_ref()
    }

    fn ask<T: Clone + Send + 'static>(
        &self,
        memory: &Memory<T>,
        name: &str,
        question: impl Future<Output = Result<Option<T>, Fault>> + Send + 'static,
    ) -> Option<T> {
        self.check().ok()?;
        let answer = self.runtime.block_on(async {
            let answer = match self.purpose {
                Purpose::Indexing => timeout_at(self.deadline, memory.get(name, &self.asker.caller, question)).await,
                Purpose::Showing => timeout_at(self.deadline, question).await,
            };
            answer.unwrap_or_else(|_| Err(Fault::Unavailable("no answer from upstream".into())))
        });
        answer.map_err(|fault| self.fault.set(fault)).ok()?
    }
}
