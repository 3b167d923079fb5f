//! `/_scripts/<id>`: stored scripts.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::json;

use super::App;
use super::params::InPath;
use super::payload::Payload;
use super::reply::{self, Reply};
use crate::error::Error;

#[derive(Deserialize)]
struct Request {
    script: StoredScript,
}

#[derive(Deserialize)]
struct StoredScript {
    lang: String,
    source: String,
}

pub async fn get(State(app): State<Arc<App>>, InPath(id): InPath<String>) -> Reply {
    Ok(match app.store.snapshot().script(&id) {
        Some(source) => {
            reply::json(&json!({"_id": id, "found": true, "script": {"lang": "painless", "source": source}}))
        }
        None => (StatusCode::NOT_FOUND, reply::json(&json!({"_id": id, "found": false}))).into_response(),
    })
}

pub async fn put(State(app): State<Arc<App>>, InPath(id): InPath<String>, body: Payload) -> Reply {
    let Request { script: StoredScript { lang, source } } = body.definition()?;
    if lang != "painless" {
        return Err(Error::illegal_argument(format!("unable to put stored script with unsupported lang [{lang}]")));
    }
    app.work(0, move |app| app.store.put_script(&id, source)).await?;
    Ok(reply::acknowledged())
}

pub async fn delete(State(app): State<Arc<App>>, InPath(id): InPath<String>) -> Reply {
    app.work(0, move |app| app.store.delete_script(&id)).await?;
    Ok(reply::acknowledged())
}
