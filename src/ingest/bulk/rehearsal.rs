//! `/_ingest/_simulate`: the whole journey that `_bulk` would give each document, with nothing delivered.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use super::action::{Defaults, check_id, invalid};
use super::answer::NO_ID;
use crate::catalog::{Entry, Kind, Snapshot};
use crate::document::{self, Metadata, json};
use crate::error::{Error, Failure};
use crate::ingest::answer::write_each;
use crate::ingest::journey::Journeys;
use crate::ingest::simulate::{ANY_VERSION, read_entry};
use crate::ingest::{Engine, write_json};
use crate::java::time::ZonedDateTime;
use crate::pipeline::Definition;
use crate::processors::specs;

/// What Elasticsearch calls a simulated document that has no id.
const NO_SIMULATED_ID: &str = "<n/a>";

/// Definitions that take the place of the stored ones, for one request.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Substitutions {
    pipeline_substitutions: Map<String, Json>,
    index_template_substitutions: Map<String, Json>,
    component_template_substitutions: Map<String, Json>,
    mapping_addition: Option<Json>,
}

impl Substitutions {
    /// `snapshot` with these in place.
    pub fn applied_to(self, snapshot: &Snapshot) -> Result<Snapshot, Error> {
        let mut snapshot = snapshot.clone();
        if self.mapping_addition.is_some() {
            return Err(Error::in_option("mapping_addition", "needs mappings, which only a cluster has"));
        }
        for (id, definition) in self.pipeline_substitutions {
            snapshot.insert(snapshot.compile(&id, Definition::new(definition, specs())?)?);
        }
        for (kind, templates) in [
            (Kind::IndexTemplate, self.index_template_substitutions),
            (Kind::ComponentTemplate, self.component_template_substitutions),
        ] {
            for (name, definition) in templates {
                if snapshot.upstream().is_some() {
                    return Err(Error::illegal_argument("only the cluster can substitute its templates"));
                }
                Arc::make_mut(&mut snapshot.indices).insert(kind, &name, Entry::new(kind, &definition)?)?;
            }
        }
        Ok(snapshot)
    }
}

/// The pipelines to try documents on, and what the URL says of them.
pub struct Rehearsal<'r> {
    pub snapshot: &'r Snapshot,
    pub defaults: &'r Defaults,
}

impl Rehearsal<'_> {
    /// The answer, in pieces.
    pub fn answer(&self, engine: &Engine, docs: &[&str]) -> Result<Vec<Vec<u8>>, Error> {
        let mut pieces = write_each(engine, docs, |entry, worker, out| {
            worker.document(|arena, now| {
                let entry = json::read(entry, arena).map_err(|error| Failure::from(error).to_error())?;
                let (source, Metadata { index, id, .. }) = read_entry(entry)?;
                let index = index.or(self.defaults.index.as_deref()).ok_or_else(|| invalid("index is missing"))?;
                out.extend_from_slice(br#"{"doc":"#);
                let start = out.len();
                if let Err(error) = self.write(source, index, id, now, out) {
                    out.truncate(start);
                    write_json(&json!({"_id": id.unwrap_or(NO_ID), "_index": index, "error": error}), out);
                }
                out.extend_from_slice(b"},");
                Ok(())
            })
        })?;
        pieces.last_mut().and_then(Vec::pop);
        pieces.insert(0, br#"{"docs":["#.into());
        pieces.push(b"]}".into());
        Ok(pieces)
    }

    fn write<'a>(
        &'a self,
        source: &'a document::Map<'a>,
        index: &'a str,
        id: Option<&'a str>,
        now: ZonedDateTime,
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        let metadata = Metadata { index: Some(index), id, version: Some(ANY_VERSION), ..Metadata::default() };
        let (named, mut executed) = (self.defaults.pipeline.as_deref(), Vec::new());
        let note = &mut |pipeline: &str| executed.push(Json::from(pipeline));
        let Some(arrival) = Journeys::new(self.snapshot).run(source, metadata, named, now, note)? else {
            let (id, shards) = (id.unwrap_or(NO_ID), json!({"total": 0, "successful": 0, "failed": 0}));
            let dropped =
                json!({"_index": index, "_id": id, "_version": ANY_VERSION, "result": "noop", "_shards": shards});
            write_json(&dropped, out);
            return Ok(());
        };
        let Metadata { id, version, .. } = arrival.metadata;
        id.map_or(Ok(()), check_id)?;
        let (id, version) = (id.unwrap_or(NO_SIMULATED_ID), version.unwrap_or(ANY_VERSION));
        write_json(
            &json!({"_id": id, "_index": arrival.index, "_version": version, "executed_pipelines": executed}),
            out,
        );
        // The source is written directly, so that its numbers stay as they are.
        out.pop();
        out.extend_from_slice(br#","_source":"#);
        json::write(source.into(), source.arena(), out).map_err(|failure| failure.to_error())?;
        out.push(b'}');
        Ok(())
    }
}
