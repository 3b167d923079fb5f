//! The tests of one file, in the form that both kinds of file are read into.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::value::RawValue;

use crate::catalog::{Snapshot, Stored};
use crate::document::{Arena, Constant, Document, FieldPath, Metadata, json};
use crate::error::{Error, Failure};
use crate::ingest::profile::Profile;
use crate::ingest::{Engine, Input, run_pipeline};
use crate::java::regex::Regex;
use crate::java::time::{Zone, ZonedDateTime};
use crate::pipeline::Flow;

pub(super) struct Suite {
    pub main: Arc<Stored>,
    pub pipelines: Snapshot,
    pub cases: Vec<Case>,
    /// The `_index` of every document. With one, documents are simulated: metadata is no part of the result.
    pub index: Option<String>,
    /// Set in every document before it runs.
    pub fields: Vec<(FieldPath, Constant)>,
    /// Patterns of fields that are not compared.
    pub ignored: Vec<String>,
    /// Fields that are not compared, but must match where they are present.
    pub dynamic_fields: Vec<(String, Regex)>,
    pub now: Option<Timestamp>,
    pub skipped: Option<String>,
}

pub(super) struct Case {
    pub name: String,
    pub line: Option<usize>,
    /// The document, as JSON. `None` if something is expected and there is no input for it.
    pub input: Option<String>,
    pub expected: Expected,
}

pub(super) enum Expected {
    Document(Box<RawValue>),
    Dropped,
    /// A failure whose message holds this text.
    Failure(String),
    /// A package records null for a dropped document and for a failed one alike.
    NoDocument,
    NotWritten,
}

pub(super) enum Actual {
    Document(Box<RawValue>),
    Dropped,
    Failed(Error),
    NoInput,
}

impl Suite {
    /// No tests yet of the pipeline called `main`.
    pub fn new(pipelines: Snapshot, main: &str) -> Result<Self, Error> {
        Ok(Self {
            main: pipelines.require(main)?.clone(),
            pipelines,
            cases: Vec::new(),
            index: None,
            fields: Vec::new(),
            ignored: Vec::new(),
            dynamic_fields: Vec::new(),
            now: None,
            skipped: None,
        })
    }

    /// The result of each case, and the steps that they reached.
    pub fn run(&self, engine: &Engine) -> (Vec<Actual>, Profile) {
        let parts = engine.map_chunks(&self.cases, |cases, worker| {
            let mut profile = Profile::default();
            let actual = |case: &Case| {
                let Some(input) = &case.input else { return Actual::NoInput };
                let ran = worker.document(|arena, now| {
                    self.run_one(input, arena, now, &mut profile).map_err(|failure| failure.to_error())
                });
                ran.unwrap_or_else(|error| Actual::Failed(self.pipelines.place_failure(error)))
            };
            (cases.iter().map(actual).collect::<Vec<_>>(), profile)
        });
        let (mut actuals, mut profile) = (Vec::new(), Profile::default());
        for (some_actuals, some_profile) in parts {
            actuals.extend(some_actuals);
            profile.merge(some_profile);
        }
        (actuals, profile)
    }

    fn run_one<'a>(
        &'a self,
        input: &'a str,
        arena: &'a Arena,
        now: ZonedDateTime,
        profile: &mut Profile,
    ) -> Result<Actual, Failure<'a>> {
        let now = self.now.map_or(now, |time| ZonedDateTime::from_timestamp(time, Zone::UTC));
        let (source, index) = (Input::Json(input.as_bytes()).source(arena)?, self.index.as_deref());
        let given = index.map(|_| Metadata::take_from(source)).transpose()?;
        let metadata = given.map(|given| Metadata { index, id: given.id.or(Some("_id")), ..given });
        let doc = Document::new(source, &metadata.unwrap_or_default(), now)?;
        self.fields.iter().try_for_each(|(field, value)| doc.set(field, value.to_value(arena)))?;
        if run_pipeline(&doc, &self.main.pipeline, &self.pipelines, Some(profile))? == Flow::Drop {
            return Ok(Actual::Dropped);
        } else if index.is_some() {
            Metadata::take_from(doc.root())?;
        }
        json::to_raw(doc.root().into(), arena).map(Actual::Document)
    }
}
