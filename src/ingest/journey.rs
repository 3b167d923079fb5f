//! Which pipelines a document goes through, and where it ends up.

use std::rc::Rc;

use smallvec::SmallVec;

use super::resolve_index;
use crate::catalog::{IndexPipelines, Snapshot};
use crate::document::{Document, Map, Metadata, Value};
use crate::error::{Error, Exception, Failure};
use crate::java::time::ZonedDateTime;
use crate::pipeline::{Flow, Pipeline, Run};

/// The pipeline that does nothing, and keeps an index's default from running.
pub const NO_PIPELINE: &str = "_none";
/// A pipeline can make up a new index every time, so a cycle is not the only way to go on for ever.
const MAX_REROUTES: usize = 100;

/// Takes documents through their pipelines, one after another.
pub struct Journeys<'v> {
    snapshot: &'v Snapshot,
    /// By whether the index's default pipeline counts. A gateway does not ask for one that does not.
    targets: [foldhash::HashMap<String, Rc<Target>>; 2],
    /// Those that run here, and `None` for those that are left to the cluster.
    pipelines: foldhash::HashMap<String, Option<&'v Pipeline>>,
}

/// An index as a request or a pipeline names it.
struct Target {
    /// A name that is not allowed is a mistake only if the document stays there.
    name: Result<String, Error>,
    pipelines: IndexPipelines,
}

/// A document that was not dropped. Its source has been changed in place.
pub struct Arrival<'a> {
    pub index: &'a str,
    pub metadata: Metadata<'a>,
    /// Whether any pipeline ran.
    pub is_processed: bool,
    /// The pipeline to name to a cluster, so that it runs what is left and no more.
    pub onward: Option<&'a str>,
}

impl<'v> Journeys<'v> {
    /// For the documents of one request.
    pub fn new(snapshot: &'v Snapshot) -> Self {
        Self { snapshot, targets: Default::default(), pipelines: Default::default() }
    }

    /// Runs the pipeline that the request has `named`, else the index's default, and then its final pipeline.
    /// `executed` hears of each. A dropped document gives `None`.
    pub fn run<'a>(
        &mut self,
        source: &'a Map<'a>,
        metadata: Metadata<'a>,
        named: Option<&str>,
        now: ZonedDateTime,
        executed: &mut impl FnMut(&str),
    ) -> Result<Option<Arrival<'a>>, Error>
    where
        'v: 'a,
    {
        let arena = source.arena();
        let mut index = metadata.index.unwrap_or_default();
        let mut target = self.target(index, named, now);
        if target.stops(named).next().is_none() {
            let (index, onward) = (arena.str(target.name()?), target.onward());
            return Ok(Some(Arrival { index, metadata, is_processed: false, onward }));
        }

        let doc = Document::new(source, &metadata, now).map_err(report)?;
        let mut run = Run::new(&doc, self.snapshot);
        let (mut named, mut visited) = (named, SmallVec::<[&str; 4]>::from_slice(&[index]));
        let (mut is_processed, mut left_to_cluster) = (false, None);
        'indices: loop {
            let here = target.clone();
            for (id, is_final) in here.stops(named) {
                let Some(pipeline) = self.pipeline(id)? else {
                    here.check_handover(id)?;
                    left_to_cluster = Some(arena.str(id));
                    break 'indices;
                };
                executed(id);
                is_processed = true;
                let flow = run.pipeline(pipeline);
                if let Some(upstream) = self.snapshot.upstream() {
                    upstream.confirm(id).inspect_err(|_| _ = self.pipelines.remove(id))?;
                }
                let flow = flow.map_err(report)?;
                if flow == Flow::Drop {
                    return Ok(None);
                }
                let next = doc.root().get("_index").and_then(Value::as_str).unwrap_or_default();
                let has_moved = next != index;
                if has_moved {
                    check_move(id, is_final, &visited, next, &doc)?;
                    visited.push(next);
                    // Only `reroute` brings in the new index's default pipeline.
                    named = (flow != Flow::Reroute).then_some(NO_PIPELINE);
                    (index, target) = (next, self.target(next, named, now));
                }
                if flow == Flow::Finish {
                    break 'indices;
                } else if has_moved {
                    continue 'indices;
                }
            }
            break;
        }
        run.finish().map_err(report)?;
        let metadata = Metadata::take_from(source).map_err(report)?;
        let onward = left_to_cluster.or(target.onward());
        Ok(Some(Arrival { index: arena.str(target.name()?), metadata, is_processed, onward }))
    }

    fn pipeline(&mut self, id: &str) -> Result<Option<&'v Pipeline>, Error> {
        if let Some(known) = self.pipelines.get(id) {
            return Ok(*known);
        }
        let missing = || Error::illegal_argument(format!("pipeline with id [{id}] does not exist"));
        let is_left = self.snapshot.upstream().map_or(Ok(false), |upstream| upstream.takes_over(id))?;
        let here = (!is_left).then(|| self.snapshot.get(id).map(|stored| &stored.pipeline).ok_or_else(missing));
        Ok(*self.pipelines.entry(id.to_owned()).or_insert(here.transpose()?))
    }

    fn target(&mut self, given: &str, named: Option<&str>, now: ZonedDateTime) -> Rc<Target> {
        let targets = &mut self.targets[usize::from(named.is_none())];
        if let Some(target) = targets.get(given) {
            return target.clone();
        }
        let name = resolve_index(given, now);
        let mut pipelines = self.snapshot.indices.pipelines_of(name.as_deref().unwrap_or(given));
        if named.is_some() {
            pipelines.default_pipeline = Some(NO_PIPELINE.into());
        }
        if let (Some(upstream), Ok(name)) = (self.snapshot.upstream(), &name) {
            pipelines = upstream.complete(name, pipelines);
        }
        targets.entry(given.to_owned()).or_insert(Rc::new(Target { name, pipelines })).clone()
    }
}

impl Target {
    fn name(&self) -> Result<&str, Error> {
        self.name.as_deref().map_err(Error::clone)
    }

    /// Where no default pipeline is known, the cluster is left to run any that it has by now.
    fn onward(&self) -> Option<&'static str> {
        self.pipelines.default_pipeline.as_ref().map(|_| NO_PIPELINE)
    }

    /// Fails if leaving the pipeline `id` to the cluster would skip the gateway's own final pipeline.
    fn check_handover(&self, id: &str) -> Result<(), Error> {
        match self.pipelines.final_pipeline.as_deref().filter(|last| *last != NO_PIPELINE) {
            None => Ok(()),
            Some(last) => Err(Error::illegal_argument(format!(
                "the gateway has to run the final pipeline [{last}], but cannot find or run pipeline [{id}]"
            ))),
        }
    }

    /// The pipelines to run, each with whether it is the final one.
    fn stops<'t>(&'t self, named: Option<&'t str>) -> impl Iterator<Item = (&'t str, bool)> {
        let first = named.or(self.pipelines.default_pipeline.as_deref()).map(|id| (id, false));
        let last = self.pipelines.final_pipeline.as_deref().map(|id| (id, true));
        first.into_iter().chain(last).filter(|(id, _)| *id != NO_PIPELINE)
    }
}

/// Whether `pipeline` may send `doc` on to the index `next`.
fn check_move(pipeline: &str, is_final: bool, visited: &[&str], next: &str, doc: &Document<'_>) -> Result<(), Error> {
    let id = doc.root().get("_id").unwrap_or_default();
    let reason = match visited {
        [.., from] if is_final => format!(
            "final pipeline [{pipeline}] can't change the target index (from [{from}] to [{next}]) for document [{id}]"
        ),
        _ if visited.contains(&next) => format!(
            "index cycle detected while processing pipeline [{pipeline}] for document [{id}]: [{}, {next}]",
            visited.join(", ")
        ),
        _ if visited.len() > MAX_REROUTES => format!("document [{id}] was rerouted more than [{MAX_REROUTES}] times"),
        _ => return Ok(()),
    };
    Err(Error::new(Exception::ILLEGAL_STATE, reason))
}

fn report(failure: Failure<'_>) -> Error {
    failure.to_error()
}
