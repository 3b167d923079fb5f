//! `_simulate`: documents with their metadata in, each one's result out.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::answer::write_each;
use super::explain::Explainer;
use super::verbose::Verbose;
use super::{Engine, run_pipeline, write_json};
use crate::catalog::{Snapshot, Stored};
use crate::document::{Arena, Document, Map, Metadata, Value, json};
use crate::error::{Error, Exception, Failure};
use crate::java::time::ZonedDateTime;
use crate::pipeline::{Flow, NoteKind};

/// The id of a pipeline that comes with the request.
pub const INLINE_PIPELINE_ID: &str = "_simulate_pipeline";

/// Elasticsearch's "any version", which a document has unless it is given one.
pub const ANY_VERSION: i64 = -3;

const WARM_UP_DOCUMENTS: usize = 100;

/// The body of a request. The documents are left as text, to be read on all cores.
pub struct Request<'r> {
    /// The body with an empty list in the place of the documents, if they could be told apart.
    pub rest: Cow<'r, str>,
    docs: Vec<&'r str>,
}

/// What a request has beside its documents.
#[derive(Deserialize)]
pub struct Envelope {
    pub pipeline: Option<serde_json::Value>,
    docs: Option<Vec<IgnoredAny>>,
}

impl<'r> Request<'r> {
    /// Cuts the documents out of `body`.
    pub fn new(body: &'r str) -> Self {
        match json::split_objects(body, "docs") {
            Some((docs, range)) => Self { rest: [&body[..range.start], &body[range.end..]].concat().into(), docs },
            None => Self { rest: body.into(), docs: Vec::new() },
        }
    }

    /// The entries of `docs`. `envelope` is what [`Request::rest`] holds.
    pub fn docs(&self, envelope: &Envelope) -> Result<&[&'r str], Error> {
        match (envelope.docs.as_deref(), self.docs.as_slice()) {
            (None, _) => Err(Error::in_option("docs", "required property is missing")),
            (Some([]), []) => Err(Error::illegal_argument("must specify at least one document in [docs]")),
            (Some([]), docs) => Ok(docs),
            _ => Err(malformed_docs()),
        }
    }
}

fn malformed_docs() -> Error {
    Error::illegal_argument("malformed [docs] section, should include an inner object")
}

/// How much an answer says of each document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Result,
    /// The document after each step.
    Verbose,
    /// What each step did, and why.
    Explain,
}

/// A pipeline to try documents on.
pub struct Simulation<'s> {
    pub stored: &'s Stored,
    pub catalog: &'s Snapshot,
    pub detail: Detail,
}

impl Simulation<'_> {
    /// The answer, in pieces.
    pub fn answer(&self, engine: &Engine, docs: &[&str]) -> Result<Vec<Vec<u8>>, Error> {
        if self.detail == Detail::Explain && self.is_repeatable() {
            // Patterns and tables are prepared at their first use, which would swamp the times of the steps.
            Self { detail: Detail::Result, ..*self }.answer(engine, &docs[..docs.len().min(WARM_UP_DOCUMENTS)])?;
        }
        let mut pieces = write_each(engine, docs, |entry, worker, out| {
            let start = out.len();
            let written = worker.document(|arena, now| {
                let entry = match json::read(entry, arena) {
                    Err(error) if error.is_malformed() => return Ok(Err(Failure::from(error).to_error())),
                    read => read.map_err(|error| Failure::from(error).to_error())?,
                };
                match read_entry(entry) {
                    Ok((source, metadata)) => {
                        self.write(source, metadata, now, out).map(Ok).map_err(|failure| failure.to_error())
                    }
                    Err(malformed) => Ok(Err(malformed)),
                }
            });
            match written {
                Ok(well_formed) => well_formed?,
                Err(error) => {
                    out.truncate(start);
                    write_json(&serde_json::json!({"error": error.to_json_with_root_cause()}), out);
                }
            }
            out.push(b',');
            Ok(())
        })?;
        pieces.last_mut().and_then(Vec::pop);
        pieces.insert(0, br#"{"docs":["#.into());
        pieces.push(self.ending());
        Ok(pieces)
    }

    /// Whether running documents twice leaves their results the same.
    fn is_repeatable(&self) -> bool {
        let all = self.catalog.matching("*").into_iter().map(|stored| &**stored).chain([self.stored]);
        all.flat_map(|stored| stored.pipeline.notes()).all(|note| note.kind != NoteKind::Counts)
    }

    /// What follows the last document. An explanation also tells of the traps in the pipeline.
    fn ending(&self) -> Vec<u8> {
        match (self.detail == Detail::Explain).then(|| self.stored.warnings().collect::<Vec<_>>()) {
            Some(warnings) if !warnings.is_empty() => {
                format!(r#"],"warnings":{}}}"#, serde_json::json!(warnings)).into()
            }
            _ => b"]}".into(),
        }
    }

    fn write<'a>(
        &'a self,
        source: &'a Map<'a>,
        given: Metadata<'a>,
        now: ZonedDateTime,
        out: &mut Vec<u8>,
    ) -> Result<(), Failure<'a>> {
        let (index, id) = (given.index.or(Some("_index")), given.id.or(Some("_id")));
        let doc =
            Document::new(source, &Metadata { index, id, version: given.version.or(Some(ANY_VERSION)), ..given }, now)?;
        match self.detail {
            Detail::Result => match run_pipeline(&doc, &self.stored.pipeline, self.catalog, None)? {
                Flow::Drop => out.extend_from_slice(b"null"),
                _ => {
                    out.push(b'{');
                    write_doc(doc.root(), doc.ingest(), doc.arena(), out)?;
                    out.push(b'}');
                }
            },
            Detail::Verbose => {
                let mut verbose = Verbose::default();
                let result = run_pipeline(&doc, &self.stored.pipeline, self.catalog, Some(&mut verbose));
                verbose.finish(result.err(), out);
            }
            Detail::Explain => {
                let mut explainer = Explainer::new(self.stored, self.catalog, doc.arena());
                let result = run_pipeline(&doc, &self.stored.pipeline, self.catalog, Some(&mut explainer));
                let trace = explainer.finish(&result);
                serde_json::to_writer(&mut *out, &trace).map_err(|_| std::fmt::Error)?;
                if result.is_ok_and(|flow| flow != Flow::Drop) {
                    out.pop();
                    out.push(b',');
                    write_doc(doc.root(), doc.ingest(), doc.arena(), out)?;
                    out.push(b'}');
                }
            }
        }
        Ok(())
    }
}

/// The source and the metadata of one entry of `docs`. The error fails the whole request.
pub fn read_entry<'a>(entry: Value<'a>) -> Result<(&'a Map<'a>, Metadata<'a>), Error> {
    let entry = entry.as_map().ok_or_else(malformed_docs)?;
    let source = match entry.remove("_source") {
        Some(Value::Map(source)) => source,
        None | Some(Value::Null) => return Err(Error::in_option("_source", "required property is missing")),
        Some(other) => {
            return Err(Error::in_option(
                "_source",
                format!("property isn't a map, but of type [{}]", other.class_name()),
            ));
        }
    };
    if entry.is_empty() {
        return Ok((source, Metadata::default()));
    }
    // Elasticsearch takes these as numbers or as text.
    for name in ["_index", "_id", "_routing"] {
        if let Some(number) = entry.get(name).and_then(Value::as_i64) {
            entry.insert(name, entry.arena().str(&number.to_string()));
        }
    }
    for name in ["_version", "_if_seq_no", "_if_primary_term"] {
        if let Some(number) = entry.get(name).and_then(|value| value.as_str()?.parse::<i64>().ok()) {
            entry.insert(name, number);
        }
    }
    let metadata = Metadata::take_from(entry).map_err(|failure| Error::new(Exception::PARSE, failure.message()))?;
    Ok((source, metadata))
}

/// Appends `"doc":{…}`, taking the metadata out of `root`.
pub(super) fn write_doc<'a>(
    root: &'a Map<'a>,
    ingest: &'a Map<'a>,
    arena: &'a Arena,
    out: &mut Vec<u8>,
) -> Result<(), Failure<'a>> {
    out.extend_from_slice(br#""doc":{"#);
    match Metadata::take_from(root)? {
        // What nearly every simulated document has.
        Metadata {
            index: Some("_index"),
            id: Some("_id"),
            version: Some(ANY_VERSION),
            routing: None,
            version_type: None,
            if_seq_no: None,
            if_primary_term: None,
            dynamic_templates: None,
        } => out.extend_from_slice(br#""_index":"_index","_id":"_id","_version":"-3","#),
        metadata => metadata.try_each(|key, value| {
            json::write_str_and(b':', key.as_str(), out);
            value.to_text(arena).map(|text| json::write_str_and(b',', text, out))
        })?,
    }
    out.extend_from_slice(br#""_source":"#);
    json::write(root.into(), arena, out)?;
    out.extend_from_slice(br#","_ingest":"#);
    json::write(ingest.into(), arena, out)?;
    out.push(b'}');
    Ok(())
}
