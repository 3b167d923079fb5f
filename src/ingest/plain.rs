//! `_run`: documents or log lines in, one line of NDJSON for each out.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::answer::write_each;
use super::{Engine, Input, log_failure, run_pipeline, write_json};
use crate::document::{Arena, Document, Metadata, json};
use crate::error::{Error, Failure};
use crate::java::time::ZonedDateTime;
use crate::pipeline::{Catalog, Flow, Observer, Pipeline};

/// A pipeline to run documents through, with no index behind it.
pub struct PlainRun<'p> {
    pub pipeline: &'p Pipeline,
    pub catalog: &'p (dyn Catalog + Sync),
    /// What the documents see as `_index`, if anything.
    pub index: Option<&'p str>,
}

impl PlainRun<'_> {
    /// The lines, in pieces, and how many of them are failures. Each input comes with its number in the request.
    pub fn answer(&self, engine: &Engine, inputs: &[(usize, Input<'_>)]) -> Result<(Vec<Vec<u8>>, usize), Error> {
        let failed = AtomicUsize::new(0);
        let pieces = write_each(engine, inputs, |&(number, input), worker, out| {
            let start = out.len();
            out.extend_from_slice(br#"{"doc":"#);
            let ran = worker
                .document(|arena, now| self.append(input, arena, now, None, out).map_err(|failure| failure.to_error()));
            match ran {
                Ok(Flow::Drop) => {
                    out.truncate(start);
                    out.extend_from_slice(br#"{"dropped":true}"#);
                }
                Ok(_) => out.push(b'}'),
                Err(error) => {
                    log_failure(&error);
                    failed.fetch_add(1, Relaxed);
                    out.truncate(start);
                    write_json(&serde_json::json!({"error": error.to_json(), "input": number}), out);
                }
            }
            out.push(b'\n');
            Ok(())
        })?;
        Ok((pieces, failed.into_inner()))
    }

    /// Appends the document that comes of `input`, unless it is dropped.
    #[inline]
    pub fn append<'a>(
        &'a self,
        input: Input<'a>,
        arena: &'a Arena,
        now: ZonedDateTime,
        observer: Option<&mut dyn Observer<'a>>,
        out: &mut Vec<u8>,
    ) -> Result<Flow, Failure<'a>> {
        let doc = Document::new(input.source(arena)?, &Metadata { index: self.index, ..Metadata::default() }, now)?;
        let flow = run_pipeline(&doc, self.pipeline, self.catalog, observer.map(|observer| observer as _))?;
        if flow != Flow::Drop {
            json::write(doc.root().into(), arena, out)?;
        }
        Ok(flow)
    }
}
