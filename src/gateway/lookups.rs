//! The questions that a gateway asks its cluster.

use std::sync::Arc;

use axum::http::{Method, StatusCode};
use serde_json::Value as Json;

use super::cluster_pipeline::{ClusterPipeline, digest};
use super::{Gateway, placeholder};
use crate::catalog::{Entry, IndexPipelines, Indices, Kind};
use crate::outputs::Fault;
use crate::outputs::cluster::{Caller, segment, stays_in_place};
use crate::pipeline::{Definition, Meaning};
use crate::runtime::Lane;
use crate::text::throttle::Throttle;

/// No index has a longer name, and no pipeline that a URL can hold.
const LONGEST_NAME: usize = 1024;

/// One thing to know of a cluster.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Question {
    Pipeline(String),
    /// Whether a placeholder has an id that fits this pattern.
    PlaceholderLike(String),
    /// The pipelines of the index that a document for this name is written to.
    Index(String),
    /// They apply where no other template does, and are the same for all indices.
    LegacyTemplates,
    WiredStreams,
}

/// What the cluster has said.
#[derive(Clone)]
pub enum Answer {
    /// It does not tell this caller, or cannot be asked.
    Untold,
    /// There is no such thing.
    Missing,
    Pipeline(Arc<ClusterPipeline>),
    Index(IndexPipelines),
    LegacyTemplates(Arc<Indices>),
    /// The ids of placeholders, or the names of the wired streams that are enabled.
    Names(Vec<String>),
}

/// With whose rights questions are asked.
#[derive(Clone)]
pub struct Asker {
    caller: Caller,
    pub fingerprint: [u8; 32],
    /// If the gateway's own credentials are refused, that is no reason to refuse a client.
    is_gateway: bool,
}

impl Question {
    /// Whether its name can stand in a URL for just that name.
    pub fn can_be_asked(&self) -> bool {
        let (name, special): (&str, &[char]) = match self {
            Self::Pipeline(id) => (id, &['*', ',']),
            Self::PlaceholderLike(pattern) => (pattern, &[',']),
            Self::Index(name) if name.starts_with(['_', '-', '+']) => return false,
            Self::Index(name) => (name, &['*', ',', ':']),
            Self::LegacyTemplates | Self::WiredStreams => return true,
        };
        (1..=LONGEST_NAME).contains(&name.len()) && !name.contains(special) && stays_in_place(&segment(name))
    }
}

impl Answer {
    /// The pipeline, if it is one.
    pub fn pipeline(&self) -> Option<&Arc<ClusterPipeline>> {
        if let Self::Pipeline(pipeline) = self { Some(pipeline) } else { None }
    }
}

impl Asker {
    /// The gateway, with its own credentials.
    pub fn gateway(caller: Caller) -> Self {
        Self { fingerprint: caller.fingerprint(), caller, is_gateway: true }
    }

    /// One of its clients.
    pub fn client(caller: &Caller) -> Self {
        Self { caller: caller.identity(), fingerprint: caller.fingerprint(), is_gateway: false }
    }

    /// Whether the cluster is Elasticsearch.
    pub async fn is_elasticsearch(&self, gateway: &Gateway) -> Result<bool, Fault> {
        gateway.cluster.is_elasticsearch(&self.caller).await
    }

    /// Asks `question` once. A pipeline is compiled, unless it is the same as in the `last` answer.
    pub async fn ask(&self, gateway: &Gateway, question: &Question, last: Option<Answer>) -> Result<Answer, Fault> {
        let _turn = gateway.lookups.acquire().await;
        let lookup = Lookup { gateway, asker: self };
        let answer = match question {
            Question::Pipeline(id) => lookup.pipeline(id, last).await,
            Question::PlaceholderLike(pattern) => lookup.placeholders(pattern).await,
            Question::Index(name) => lookup.index(name).await,
            Question::LegacyTemplates => lookup.legacy_templates().await,
            Question::WiredStreams => lookup.wired_streams().await,
        };
        answer.or_else(|end| if let End::Fault(fault) = end { Err(fault) } else { Ok(Answer::Untold) })
    }

    /// The JSON at `target`, or `None` if the cluster does not tell.
    pub async fn get(&self, gateway: &Gateway, target: &str) -> Result<Option<Json>, Fault> {
        match (Lookup { gateway, asker: self }).get(target).await {
            Ok(json) => Ok(Some(json)),
            Err(End::Untold) => Ok(None),
            Err(End::Fault(fault)) => Err(fault),
        }
    }
}

/// Why a look-up has no answer.
enum End {
    Untold,
    Fault(Fault),
}

impl<F: Into<Fault>> From<F> for End {
    fn from(fault: F) -> Self {
        Self::Fault(fault.into())
    }
}

struct Lookup<'l> {
    gateway: &'l Gateway,
    asker: &'l Asker,
}

impl Lookup<'_> {
    async fn pipeline(&self, id: &str, last: Option<Answer>) -> Result<Answer, End> {
        let mut found = self.get(&format!("/_ingest/pipeline/{}", segment(id))).await?;
        let Some(Json::Object(fields)) = found.get_mut(id).map(Json::take) else { return Ok(Answer::Missing) };
        let is_elasticsearch = self.asker.is_elasticsearch(self.gateway).await?;
        let meaning = if is_elasticsearch { Meaning::Elasticsearch } else { Meaning::OpenSearch };
        let (id, snapshot) = (id.to_owned(), self.gateway.store.snapshot());
        let compile = move || {
            let definition = Definition::of_cluster(fields);
            let unchanged = last.filter(|last| last.pipeline().is_some_and(|last| last.digest == digest(&definition)));
            unchanged
                .unwrap_or_else(|| Answer::Pipeline(ClusterPipeline::new(&id, definition, meaning, &snapshot).into()))
        };
        Ok(self.gateway.runtime.work(Lane::Reporting, compile).await?)
    }

    async fn placeholders(&self, pattern: &str) -> Result<Answer, End> {
        let found =
            self.get(&format!("/_ingest/pipeline/{}?filter_path=*.processors.fail.tag", segment(pattern))).await?;
        let all = found.as_object().into_iter().flatten();
        let placeholders = all.filter(|(_, definition)| definition["processors"][0]["fail"]["tag"] == placeholder::TAG);
        Ok(Answer::Names(placeholders.map(|(id, _)| id.clone()).collect()))
    }

    /// It is missing if neither the index nor an index template for it exists.
    async fn index(&self, name: &str) -> Result<Answer, End> {
        let settings = "index.default_pipeline,index.final_pipeline?flat_settings=true";
        let by_index = self.get(&format!("/{}/_settings/{settings}", segment(name))).await?;
        let written = match by_index.as_object() {
            Some(indices) if indices.keys().all(|index| index == name) => name.to_owned(),
            Some(_) => self.write_index(name).await?,
            None => {
                let target = format!("/_index_template/_simulate_index/{}", segment(name));
                return Ok(match &self.request(Method::POST, &target).await?["template"] {
                    template @ Json::Object(_) => Answer::Index(IndexPipelines::in_settings(&template["settings"])),
                    _ => Answer::Missing,
                });
            }
        };
        Ok(Answer::Index(IndexPipelines::in_settings(&by_index[written]["settings"])))
    }

    /// The index that the data stream or alias `name` writes to.
    async fn write_index(&self, name: &str) -> Result<String, End> {
        if let Ok(Json::Object(members)) = self.get(&format!("/_alias/{}", segment(name))).await {
            let is_written =
                |member: &Json| member["aliases"][name]["is_write_index"].as_bool().unwrap_or(members.len() == 1);
            return members
                .iter()
                .find(|(_, member)| is_written(member))
                .map(|(index, _)| index.clone())
                .ok_or(End::Untold);
        }
        let streams = self.get(&format!("/_data_stream/{}", segment(name))).await?;
        let stream = &streams["data_streams"][0];
        let newest = stream["indices"].as_array().and_then(|indices| indices.last()?["index_name"].as_str());
        newest.filter(|_| stream["rollover_on_write"] != true).map(str::to_owned).ok_or(End::Untold)
    }

    async fn legacy_templates(&self) -> Result<Answer, End> {
        let mut legacy = Indices::default();
        let templates = self.get("/_template?filter_path=*.index_patterns,*.order,*.settings").await?;
        for (name, definition) in templates.as_object().into_iter().flatten() {
            let entry = Entry::new(Kind::LegacyTemplate, definition);
            entry.and_then(|entry| legacy.insert(Kind::LegacyTemplate, name, entry)).map_err(|_| End::Untold)?;
        }
        Ok(Answer::LegacyTemplates(legacy.into()))
    }

    async fn wired_streams(&self) -> Result<Answer, End> {
        if !self.asker.is_elasticsearch(self.gateway).await? {
            return Ok(Answer::Missing);
        }
        let status = self.get("/_streams/status").await?;
        let enabled = status.as_object().into_iter().flatten().filter(|(_, stream)| stream["enabled"] == true);
        Ok(Answer::Names(enabled.map(|(name, _)| name.clone()).collect()))
    }

    async fn get(&self, target: &str) -> Result<Json, End> {
        self.request(Method::GET, target).await
    }

    /// What is not there is null. So is a call that the cluster does not have, or a name that it does not allow.
    async fn request(&self, method: Method, target: &str) -> Result<Json, End> {
        static LOG: Throttle = Throttle::per_minute();
        let answer = self.gateway.cluster.ask(method, target, String::new(), &self.asker.caller).await?;
        match answer.status.as_u16() {
            200 => Some(answer.json()).filter(Json::is_object).ok_or(End::Untold),
            400 | 404 | 405 if target.starts_with("/_streams") || answer.status == StatusCode::NOT_FOUND => {
                Ok(Json::Null)
            }
            401 if !self.asker.is_gateway => Err(answer.into()),
            // A 500 is about this one name, and must not hold up the documents for all others.
            status if status != 500 && answer.clone().fail_if_transient().is_err() => Err(answer.as_fault().into()),
            status => {
                if matches!(status, 401 | 403) && LOG.allows() {
                    let advice = "--upstream-authorization gives the gateway credentials that may read this";
                    let path = target.split('?').next();
                    tracing::warn!(path, "the cluster answered [{status}], so its pipelines are left to it; {advice}");
                }
                Err(End::Untold)
            }
        }
    }
}
