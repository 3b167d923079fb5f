//! `/_ilm/policy/<name>`. A policy is remembered so that its shipper finds it again; there is no index to apply it to.

use std::sync::Arc;

use axum::extract::State;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use super::indices::{change, remove};
use crate::catalog::{Entry, Kind};
use crate::error::{Error, Exception};
use crate::http::App;
use crate::http::params::InPath;
use crate::http::payload::Payload;
use crate::http::reply::{self, Reply};

#[derive(Deserialize)]
struct Request {
    policy: Map<String, Json>,
}

pub async fn get(State(app): State<Arc<App>>, InPath(name): InPath<String>) -> Reply {
    let snapshot = app.store.snapshot();
    let policy = snapshot.indices.get(Kind::LifecyclePolicy, &name).ok_or_else(|| missing(&name))?;
    Ok(reply::json(&json!({name: policy.definition()})))
}

pub async fn put(State(app): State<Arc<App>>, InPath(name): InPath<String>, body: Payload) -> Reply {
    let Request { policy } = body.definition()?;
    let entry = Entry::new(Kind::LifecyclePolicy, &json!({"policy": policy}))?;
    change(&app, move |indices| indices.insert(Kind::LifecyclePolicy, &name, entry)).await
}

pub async fn delete(State(app): State<Arc<App>>, InPath(name): InPath<String>) -> Reply {
    remove(&app, Kind::LifecyclePolicy, name, missing).await
}

fn missing(name: &str) -> Error {
    Error::new(Exception::RESOURCE_NOT_FOUND, format!("Lifecycle policy not found: {name}"))
}
