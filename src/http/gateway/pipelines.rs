//! `/_ingest/pipeline/<id>` on a gateway. The cluster is always asked first, so it alone decides who may do what.

use axum::extract::FromRequest;
use axum::http::header::WARNING;
use axum::http::{HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::{Value as Json, json};

use super::{Attempt, Call, json_of};
use crate::http::params::Params;
use crate::http::payload::Payload;
use crate::http::reply;
use crate::output::{Answered, segment};
use crate::pipeline::Definition;
use crate::processors::specs;

const KEPT_HERE: &str = "the cluster cannot run this pipeline, so only this replica of ingestd has it; other replicas \
    need it as a file in --pipelines, and so does this one after a restart unless it has --persist";
const SHADOWED: &str =
    "the cluster has stored this pipeline, but ingestd runs the file with the same id in --pipelines";

impl Call<'_> {
    pub(super) async fn pipelines(&self, id: String) -> Attempt {
        let (params, path) = (Params::of(&self.head.uri)?, format!("/_ingest/pipeline/{}", segment(&id)));
        let attempt = match self.head.method {
            Method::GET => return self.get(&path, &params).await,
            Method::PUT => self.put(id, &path, &params).await,
            _ => self.delete(&path, &params).await,
        };
        self.follower.forget();
        attempt
    }

    async fn get(&self, path: &str, params: &Params) -> Attempt {
        params.only(&["summary"])?;
        let query = if params.flag("human")? { "?human" } else { "" };
        let answer = self.ask(Method::GET, &format!("{path}{query}"), String::new()).await?;
        let mut found = match (answer.status, answer.json()) {
            (StatusCode::OK, Json::Object(found)) => found,
            (StatusCode::NOT_FOUND, _) => serde_json::Map::new(),
            _ => return Err(answer.into()),
        };
        if params.flag("summary")? {
            found.values_mut().for_each(|definition| *definition = json!({}));
        }
        let own = self.here().await;
        if own.status().is_success()
            && let Json::Object(own) = json_of(own).await
        {
            found.extend(own);
        }
        let status = if found.is_empty() { StatusCode::NOT_FOUND } else { StatusCode::OK };
        Ok((status, reply::json(&found.into())).into_response())
    }

    /// The request is written anew, so that the cluster finds no fault with it before it has checked the client.
    async fn put(&self, id: String, path: &str, params: &Params) -> Attempt {
        params.only(&["if_version"])?;
        let query = params.number("if_version")?.map(|version| format!("?if_version={version}")).unwrap_or_default();
        let body = Payload::from_request(self.request(), &()).await?;
        let definition = self.app.work(body.bytes.len(), move |_| Definition::new(body.definition()?, specs())).await?;
        let answer = self.ask(Method::PUT, &format!("{path}{query}"), json!(definition).to_string()).await?;
        if answer.status.is_success() {
            return Ok(if self.make_way_for(id).await? { answer.into_response() } else { warn(SHADOWED) });
        } else if !cannot_run(&answer) {
            return Err(answer.into());
        }
        let kept = self.here().await;
        if kept.status().is_success() {
            tracing::warn!(pipeline = id, "{KEPT_HERE}");
            return Ok(warn(KEPT_HERE));
        }
        let mut error = answer.error();
        error["in_gateway"] = json_of(kept).await["error"].take();
        Ok((answer.status, reply::json(&json!({"error": error, "status": answer.status.as_u16()}))).into_response())
    }

    /// Removes an earlier version that was kept here. One that an operator has put in a file stays, and gives false.
    async fn make_way_for(&self, id: String) -> Result<bool, crate::error::Error> {
        let removed = self.app.work(0, move |app| match app.store.snapshot().get(&id) {
            Some(old) if old.file().is_some() && app.store.persist_in().is_none() => Ok(false),
            Some(_) => Ok(app.store.delete_pipeline(&id).is_ok()),
            None => Ok(true),
        });
        removed.await
    }

    async fn delete(&self, path: &str, params: &Params) -> Attempt {
        params.only(&[])?;
        let answer = self.ask(Method::DELETE, path, String::new()).await?;
        if !answer.status.is_success() && answer.status != StatusCode::NOT_FOUND {
            return Err(answer.into());
        }
        let own = self.here().await;
        Ok(if own.status() == StatusCode::NOT_FOUND { answer.into_response() } else { own })
    }
}

/// Whether the cluster has refused a definition for what is in it, and not for who sent it or when.
fn cannot_run(answer: &Answered) -> bool {
    let error = answer.error();
    let is_about_definition = error.get("processor_type").is_some()
        || ["parse_exception", "script_exception"].iter().any(|kind| error["type"] == *kind);
    matches!(answer.status.as_u16(), 400 | 500)
        && is_about_definition
        && !error.to_string().contains("circuit_breaking")
}

/// An acknowledgement with a warning, which Elastic's clients log.
fn warn(warning: &str) -> Response {
    let mut response = reply::json(&json!({"acknowledged": true, "warning": warning}));
    response
        .headers_mut()
        .extend(HeaderValue::try_from(format!(r#"299 ingestd "{warning}""#)).map(|value| (WARNING, value)));
    response
}
