//! The pipelines and stored scripts in memory.

mod callees;
pub mod files;
mod indices;
mod source;
mod upstream;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use jiff::Timestamp;

pub use self::indices::{Entry, IndexPipelines, IndexRule, Indices, Kind};
pub use self::source::{Source, in_file, io_error};
pub use self::upstream::Upstream;
use crate::error::{Error, Exception};
use crate::pipeline::{Catalog, Definition, Interrupted, Meaning, NoteKind, Pipeline, Toolkit};
use crate::processors;
use crate::resources::Resources;
use crate::text::wildcard;

/// A pipeline with its definition.
pub struct Stored {
    pub definition: Definition,
    pub pipeline: Pipeline,
    /// The file that it came from or was written to.
    pub source: Option<Source>,
    pub created: Timestamp,
    pub modified: Timestamp,
}

/// All pipelines at one moment. A request holds one from its first document to its last.
#[derive(Clone, Default)]
pub struct Snapshot {
    pub indices: Arc<Indices>,
    resources: Arc<Resources>,
    pipelines: Arc<foldhash::HashMap<String, Arc<Stored>>>,
    scripts: Arc<HashMap<String, String>>,
    upstream: Option<Arc<dyn Upstream>>,
}

impl Snapshot {
    /// No pipelines yet.
    pub fn new(resources: Resources) -> Self {
        Self { resources: Arc::new(resources), ..Self::default() }
    }

    /// Compiles a pipeline without keeping it.
    pub fn compile(&self, id: &str, definition: Definition) -> Result<Stored, Error> {
        self.compile_as(Meaning::Elasticsearch, id, definition)
    }

    /// [`Snapshot::compile`], with the results that `meaning` names.
    pub fn compile_as(&self, meaning: Meaning, id: &str, definition: Definition) -> Result<Stored, Error> {
        let toolkit = Toolkit {
            meaning,
            specs: processors::specs(),
            unsupported: processors::UNSUPPORTED,
            resources: &self.resources,
            scripts: &self.scripts,
        };
        let (pipeline, modified) = (Pipeline::compile(id, &definition, toolkit)?, Timestamp::now());
        Ok(Stored {
            definition,
            pipeline,
            source: None,
            created: self.pipelines.get(id).map_or(modified, |old| old.created),
            modified,
        })
    }

    /// Adds a pipeline, or replaces the one with its id.
    pub fn insert(&mut self, stored: impl Into<Arc<Stored>>) {
        let stored = stored.into();
        Arc::make_mut(&mut self.pipelines).insert(stored.pipeline.id().to_owned(), stored);
    }

    /// Removes the pipeline called `id`.
    pub fn remove(&mut self, id: &str) {
        Arc::make_mut(&mut self.pipelines).remove(id);
    }

    /// The pipeline called `id`.
    pub fn get(&self, id: &str) -> Option<&Arc<Stored>> {
        self.pipelines.get(id).or_else(|| self.upstream()?.pipeline(id))
    }

    /// The pipeline called `id`, or the error that suggests a similar one.
    pub fn require(&self, id: &str) -> Result<&Arc<Stored>, Error> {
        let missing = || Error::illegal_argument(format!("pipeline [{id}] does not exist"));
        self.get(id).ok_or_else(|| missing().suggesting(id, self.pipelines.keys().map(String::as_str)))
    }

    /// The pipelines whose id fits `pattern`, in which `*` stands for any text, sorted by id.
    pub fn matching(&self, pattern: &str) -> Vec<&Arc<Stored>> {
        if !pattern.contains('*') {
            return self.get(pattern).into_iter().collect();
        }
        let mut found: Vec<_> =
            self.pipelines.values().filter(|stored| wildcard::matches(pattern, stored.pipeline.id())).collect();
        found.sort_by_key(|stored| stored.pipeline.id());
        found
    }

    /// The source of the stored script called `id`.
    pub fn script(&self, id: &str) -> Option<&str> {
        self.scripts.get(id).map(String::as_str)
    }

    /// These pipelines with a script stored, and those that use it compiled anew.
    pub fn with_script(&self, id: &str, source: String) -> Result<Self, Error> {
        let mut next = self.clone();
        Arc::make_mut(&mut next.scripts).insert(id.to_owned(), source);
        for user in self.users_of_script(id) {
            let compiled = next.compile(user.pipeline.id(), user.definition.clone())?;
            next.insert(Stored { source: user.source.clone(), modified: user.modified, ..compiled });
        }
        Ok(next)
    }

    /// These pipelines with a stored script removed. Those that use it keep the version that they have.
    pub fn without_script(&self, id: &str) -> Result<Self, Error> {
        let mut next = self.clone();
        let reason = || format!("stored script [{id}] does not exist and cannot be deleted");
        Arc::make_mut(&mut next.scripts)
            .remove(id)
            .ok_or_else(|| Error::new(Exception::RESOURCE_NOT_FOUND, reason()))?;
        Ok(next)
    }

    fn users_of_script(&self, id: &str) -> impl Iterator<Item = &Arc<Stored>> {
        let usage = NoteKind::StoredScript(id.to_owned());
        self.pipelines.values().filter(move |stored| stored.pipeline.notes().iter().any(|note| note.kind == usage))
    }
}

impl Catalog for Snapshot {
    fn pipeline(&self, id: &str) -> Result<Option<&Pipeline>, Interrupted> {
        Ok(self.get(id).map(|stored| &stored.pipeline))
    }
}

/// The current [`Snapshot`] of a server.
pub struct Store {
    current: RwLock<Arc<Snapshot>>,
    writer: Mutex<()>,
}

impl Store {
    /// Starts with `snapshot`.
    pub fn new(snapshot: Snapshot) -> Self {
        Self { current: RwLock::new(Arc::new(snapshot)), writer: Mutex::new(()) }
    }

    /// All pipelines as they are now.
    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.current.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Changes the pipelines in one step. `prepare` does the slow work while requests go on, and no other change
    /// comes between it and `apply`.
    pub fn update<T, E>(
        &self,
        prepare: impl FnOnce(&Snapshot) -> Result<T, E>,
        apply: impl FnOnce(&mut Snapshot, T),
    ) -> Result<(), E> {
        let _only_writer = self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        let prepared = prepare(&self.snapshot())?;
        // This copies the table only if a request holds the old one.
        apply(Arc::make_mut(&mut self.current.write().unwrap_or_else(PoisonError::into_inner)), prepared);
        Ok(())
    }
}
