//! `/_ingest/pipeline/_simulate`, `/_ingest/pipeline/<id>/_simulate` and `/_ingest/_simulate`.

use std::borrow::Cow;
use std::sync::Arc;

use axum::extract::State;
use serde::de::IgnoredAny;
use serde_json::Value as Json;

use super::App;
use super::gateway::Pipelines;
use super::params::{InPath, Params};
use super::payload::{Payload, from_json};
use super::reply::{self, JSON, Reply};
use crate::catalog::{Snapshot, Source, Stored};
use crate::error::Error;
use crate::ingest::bulk::{Defaults, Rehearsal, Substitutions};
use crate::ingest::simulate::{Detail, Envelope, INLINE_PIPELINE_ID, Request, Simulation};
use crate::pipeline::Definition;
use crate::processors::specs;
use crate::text::config_text::without_comments;

pub async fn inline(State(app): State<Arc<App>>, pipelines: Pipelines, params: Params, body: Payload) -> Reply {
    simulate(app, pipelines, None, params, body).await
}

pub async fn stored(
    State(app): State<Arc<App>>,
    InPath(id): InPath<String>,
    pipelines: Pipelines,
    params: Params,
    body: Payload,
) -> Reply {
    simulate(app, pipelines, Some(id), params, body).await
}

/// All the pipelines that `_bulk` would run.
pub async fn journey(
    State(app): State<Arc<App>>,
    InPath(mut names): InPath<Vec<String>>,
    Pipelines(snapshot): Pipelines,
    params: Params,
    body: Payload,
) -> Reply {
    params.only(&["index", "pipeline"])?;
    let param = |name| params.get(name).map(str::to_owned);
    let defaults = Defaults { index: names.pop().or(param("index")), pipeline: param("pipeline"), routing: None };
    let answer = app.work(body.bytes.len(), move |app| {
        let text = body.json_text()?;
        with_request(&text, |request, envelope| {
            let snapshot = &from_json::<Substitutions>(&request.rest)?.applied_to(&snapshot)?;
            Rehearsal { snapshot, defaults: &defaults }.answer(&app.engine, request.docs(&envelope)?)
        })
    });
    Ok(reply::pieces(JSON, answer.await?))
}

async fn simulate(
    app: Arc<App>,
    Pipelines(snapshot): Pipelines,
    id: Option<String>,
    params: Params,
    body: Payload,
) -> Reply {
    params.only(&["verbose", "explain"])?;
    let detail = match (params.flag("verbose")?, params.flag("explain")?) {
        (false, false) => Detail::Result,
        (true, false) => Detail::Verbose,
        (false, true) => Detail::Explain,
        (true, true) => return Err(Error::illegal_argument("[verbose] and [explain] cannot be used together")),
    };
    let (bytes, is_routine) = (body.bytes.len(), id.is_some() && detail == Detail::Result);
    let work = move |app: &App| {
        with_request(&body.json_text()?, |request, mut envelope| {
            let inline = envelope.pipeline.take();
            let stored = match &id {
                Some(id) => snapshot.require(id)?.clone(),
                None => Arc::new(compile(inline, detail, &snapshot)?),
            };
            Simulation { stored: &stored, catalog: &snapshot, detail }.answer(&app.engine, request.docs(&envelope)?)
        })
    };
    let answer = if is_routine { app.run_documents(bytes, work).await } else { app.work(bytes, work).await };
    Ok(reply::pieces(JSON, answer?))
}

/// Gives `answer` the parts of `body`. A mistake in the JSON of any part is reported by its place in the whole.
fn with_request<T>(body: &str, answer: impl Fn(&Request<'_>, Envelope) -> Result<T, Error>) -> Result<T, Error> {
    let request = Request::new(body);
    from_json(&request.rest).and_then(|envelope| answer(&request, envelope)).or_else(|error| {
        // Looking for comments first would cost every batch a pass over its body.
        match without_comments(body) {
            Cow::Owned(plain) => with_request(&plain, answer),
            Cow::Borrowed(_) => Err(from_json::<IgnoredAny>(body).err().unwrap_or(error)),
        }
    })
}

/// The pipeline that comes with a request. For an explanation it may be the text of a file, which has lines.
fn compile(inline: Option<Json>, detail: Detail, snapshot: &Snapshot) -> Result<Stored, Error> {
    match inline {
        Some(Json::String(text)) if detail == Detail::Explain => {
            let source = Source::unnamed(text)?;
            snapshot.compile_from(INLINE_PIPELINE_ID, Definition::new(source.parse()?, specs())?, source)
        }
        Some(inline) => snapshot.compile(INLINE_PIPELINE_ID, Definition::new(inline, specs())?),
        None => Err(Error::in_option("pipeline", "required property is missing")),
    }
}
