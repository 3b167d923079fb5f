//! Where each pipeline runs and why, for the metrics and for `/_gateway/pipelines`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Gateway;
use super::lookups::{Answer, Question};
use crate::runtime::NO_PIPELINE;

/// Where one pipeline runs.
#[derive(Serialize)]
pub struct Place {
    /// `gateway` or `cluster`.
    pub runs_in: &'static str,
    pub reason: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
}

impl Place {
    fn new(runs_in: &'static str, reason: &'static str) -> Self {
        Self { runs_in, reason, detail: None }
    }

    /// That of the pipeline of which the cluster has said `answer`.
    pub(super) fn of(answer: &Answer) -> Self {
        let Answer::Pipeline(pipeline) = answer else {
            return Self::new("cluster", if matches!(answer, Answer::Missing) { "not_found" } else { "not_readable" });
        };
        match pipeline.shortfall.clone() {
            None if pipeline.is_placeholder => Self::new("gateway", "placeholder"),
            None => Self::new("gateway", "same_results"),
            Some(lack) if pipeline.is_placeholder && pipeline.compiled.is_some() => {
                Self { detail: Some(lack.detail), ..Self::new("gateway", "placeholder") }
            }
            Some(lack) => Self { detail: Some(lack.detail), ..Self::new("cluster", lack.reason) },
        }
    }
}

impl Gateway {
    /// The place of its own pipelines, and of those of the cluster that documents have needed.
    pub fn places(&self) -> BTreeMap<String, Place> {
        let (answers, mut places) = (self.cache.all(), BTreeMap::new());
        for (question, answer) in &answers {
            match (question, answer) {
                (Question::Pipeline(id), _) => _ = places.insert(id.clone(), Place::of(answer)),
                (_, Answer::Index(index)) => {
                    for id in index.final_pipeline.iter().filter(|id| *id != NO_PIPELINE) {
                        places.entry(id.clone()).or_insert(Place::new("cluster", "final_pipeline"));
                    }
                }
                _ => {}
            }
        }
        for own in self.store.snapshot().matching("*") {
            places.insert(own.pipeline.id().into(), Place::new("gateway", "file"));
        }
        for (question, answer) in &answers {
            let (Question::Pipeline(id), Answer::Pipeline(pipeline)) = (question, answer) else { continue };
            let is_theirs = |callee: &&String| {
                places.get(*callee).is_some_and(|place| place.detail.is_some() && place.runs_in == "cluster")
            };
            if let Some(callee) =
                pipeline.reach.calls.iter().find(is_theirs).filter(|_| places[id].reason == "same_results")
            {
                let detail = Some(format!("a document that reaches [{callee}] is left to the cluster"));
                places.insert(id.clone(), Place { detail, ..Place::new("gateway", "calls_cluster_pipeline") });
            }
        }
        places
    }
}
