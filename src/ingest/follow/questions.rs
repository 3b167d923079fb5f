//! Asks the cluster for a pipeline, or for the pipelines of an index.

use std::sync::Arc;

use reqwest::{Method, StatusCode};
use serde_json::Value as Json;

use crate::catalog::{Entry, IndexPipelines, Indices, Kind, Snapshot, Stored};
use crate::output::{Caller, Cluster, Fault, segment};
use crate::pipeline::{Definition, Meaning, NoteKind};
use crate::throttle::Throttle;

/// What the cluster has under a pipeline's id.
#[derive(Clone)]
pub enum Found {
    Nothing,
    Runnable(Arc<Stored>),
    /// It runs here, but without a database that the cluster may have.
    Lacking(Arc<Stored>),
    OnlyThere(Arc<Definition>),
}

impl Found {
    pub fn definition(&self) -> Option<&Definition> {
        match self {
            Self::Nothing => None,
            Self::Runnable(stored) | Self::Lacking(stored) => Some(&stored.definition),
            Self::OnlyThere(definition) => Some(definition),
        }
    }

    /// The pipelines that it calls by name. They are read from its definition, which may not compile.
    pub fn callees(&self) -> Vec<&str> {
        let steps = ["processors", "on_failure"].into_iter().filter_map(|key| self.definition()?.0.get(key));
        let (mut pending, mut callees) = (steps.collect::<Vec<_>>(), Vec::new());
        while let Some(part) = pending.pop() {
            callees.extend(part["pipeline"]["name"].as_str().filter(|name| !name.contains("{{")));
            pending.extend(part.as_array().into_iter().flatten());
            pending.extend(part.as_object().into_iter().flat_map(|options| options.values()));
        }
        callees
    }
}

/// Puts questions with one set of credentials. Each gives `None` if the cluster does not tell.
#[derive(Clone)]
pub struct Asker {
    pub cluster: Arc<Cluster>,
    pub caller: Caller,
    /// Whether the credentials are the gateway's, which are no reason to refuse a client.
    pub is_gateway: bool,
}

impl Asker {
    /// The pipeline called `id`. It is compiled with `snapshot`, unless it is the same as the `last` time.
    pub async fn pipeline(
        self,
        id: String,
        last: Option<Found>,
        snapshot: Arc<Snapshot>,
    ) -> Result<Option<Found>, Fault> {
        let Some(mut found) = self.ask(Method::GET, format!("/_ingest/pipeline/{}", segment(&id))).await? else {
            return Ok(None);
        };
        let Some(Json::Object(fields)) = found.get_mut(&id).map(Json::take) else {
            return Ok(Some(Found::Nothing));
        };
        let definition = Definition::of_cluster(fields);
        if last.as_ref().and_then(Found::definition) == Some(&definition) {
            return Ok(last);
        }
        let is_elasticsearch = self.cluster.is_elasticsearch(&self.caller).await?;
        let meaning = if is_elasticsearch { Meaning::Elasticsearch } else { Meaning::OpenSearch };
        Ok(tokio::task::spawn_blocking(move || compile(meaning, &id, definition, &snapshot)).await.ok())
    }

    /// The pipelines of the index that a document for `name` is written to.
    pub async fn index(self, name: String) -> Result<Option<IndexPipelines>, Fault> {
        let settings = "index.default_pipeline,index.final_pipeline?flat_settings=true";
        let Some(by_index) = self.ask(Method::GET, format!("/{}/_settings/{settings}", segment(&name))).await? else {
            return Ok(None);
        };
        let written = match by_index.as_object() {
            None => return self.by_templates(&name).await,
            Some(indices) if indices.keys().all(|index| *index == name) => Some(name),
            Some(_) => self.write_index(&name).await?,
        };
        Ok(written.map(|index| IndexPipelines::in_settings(&by_index[index]["settings"])))
    }

    /// The index that the data stream or alias `name` writes to.
    async fn write_index(&self, name: &str) -> Result<Option<String>, Fault> {
        if let Some(Json::Object(members)) = self.ask(Method::GET, format!("/_alias/{}", segment(name))).await? {
            let is_written =
                |member: &Json| member["aliases"][name]["is_write_index"].as_bool().unwrap_or(members.len() == 1);
            return Ok(members.iter().find(|(_, member)| is_written(member)).map(|(index, _)| index.clone()));
        }
        let streams = self.ask(Method::GET, format!("/_data_stream/{}", segment(name))).await?.unwrap_or_default();
        let stream = &streams["data_streams"][0];
        let newest = stream["indices"].as_array().and_then(|indices| indices.last()?["index_name"].as_str());
        Ok(newest.filter(|_| stream["rollover_on_write"] != true).map(str::to_owned))
    }

    /// The pipelines that an index called `name` would be created with.
    async fn by_templates(&self, name: &str) -> Result<Option<IndexPipelines>, Fault> {
        match self.ask(Method::POST, format!("/_index_template/_simulate_index/{}", segment(name))).await? {
            None => return Ok(None),
            Some(index) if index["template"].is_object() => {
                return Ok(Some(IndexPipelines::in_settings(&index["template"]["settings"])));
            }
            Some(_) => {}
        }
        // That answer leaves out legacy templates, which still apply.
        let Some(templates) = self.ask(Method::GET, "/_template".into()).await? else { return Ok(None) };
        let mut legacy = Indices::default();
        for (template, definition) in templates.as_object().into_iter().flatten() {
            let entry = Entry::new(Kind::LegacyTemplate, definition);
            if entry.and_then(|entry| legacy.insert(Kind::LegacyTemplate, template, entry)).is_err() {
                return Ok(None);
            }
        }
        Ok(Some(legacy.pipelines_of(name)))
    }

    /// What is not there is null.
    async fn ask(&self, method: Method, target: String) -> Result<Option<Json>, Fault> {
        static LOG: Throttle = Throttle::new();
        let answer = self.cluster.ask(method, &target, String::new(), &self.caller).await?.unless_passing()?;
        match answer.status {
            StatusCode::OK => Ok(Some(answer.json()).filter(Json::is_object)),
            StatusCode::NOT_FOUND => Ok(Some(Json::Null)),
            StatusCode::UNAUTHORIZED if !self.is_gateway => Err(answer.into()),
            status => {
                if LOG.allows() {
                    let advice = "--upstream-authorization gives the gateway credentials that may read this";
                    let path = target.split('?').next();
                    tracing::warn!(path, "the cluster answered [{status}], so its pipelines are left to it; {advice}");
                }
                Ok(None)
            }
        }
    }
}

fn compile(meaning: Meaning, id: &str, definition: Definition, snapshot: &Snapshot) -> Found {
    let stored = match snapshot.compile_as(meaning, id, definition.clone()) {
        Ok(stored) => Arc::new(stored),
        Err(error) => {
            // The reason can quote an option, and options can be keys.
            tracing::info!(pipeline = id, step = error.text("step"), error = error.kind(), "left to the cluster");
            return Found::OnlyThere(definition.into());
        }
    };
    for note in stored.pipeline.notes() {
        if let NoteKind::Differs(_) = &note.kind {
            return Found::Lacking(stored.clone());
        } else if let NoteKind::Lacks(file) = &note.kind {
            tracing::info!(pipeline = id, "left to the cluster where possible: {file} is not here");
            return Found::Lacking(stored.clone());
        }
    }
    Found::Runnable(stored)
}
