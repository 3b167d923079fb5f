//! Indices, aliases and data streams. They hold no documents: they exist once a client has created them, and an
//! index's settings can name its pipelines.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{Method, StatusCode, Uri};
use axum::response::IntoResponse;
use serde_json::{Map, Value as Json, json};

use crate::catalog::{Entry, Indices, Kind};
use crate::error::Error;
use crate::http::params::InPath;
use crate::http::payload::Payload;
use crate::http::reply::{self, Reply};
use crate::http::{App, no_such_path};
use crate::ingest::resolve_index;
use crate::java::time::ZonedDateTime;

/// These share one space of names.
const TARGETS: [Kind; 3] = [Kind::Index, Kind::Alias, Kind::DataStream];

/// `/<index>`, which is also where every unknown path of one segment ends up.
pub async fn index(
    State(app): State<Arc<App>>,
    InPath(name): InPath<String>,
    method: Method,
    uri: Uri,
    body: Payload,
) -> Reply {
    match method {
        _ if name.starts_with('_') => Err(no_such_path(method, uri).await),
        Method::GET | Method::HEAD => describe(&app.store.snapshot().indices, &name),
        Method::PUT => create(&app, &name, &body).await,
        Method::DELETE => remove(&app, Kind::Index, name, no_such_index).await,
        _ => Err(no_such_path(method, uri).await),
    }
}

fn describe(indices: &Indices, name: &str) -> Reply {
    let name = indices.behind_alias(name);
    let entry = TARGETS.into_iter().find_map(|kind| indices.get(kind, name)).ok_or_else(|| no_such_index(name))?;
    Ok(reply::json(&json!({name: entry.definition()})))
}

async fn create(app: &Arc<App>, name: &str, body: &Payload) -> Reply {
    let name = resolve_index(name, ZonedDateTime::now_utc())?;
    let definition = Json::Object(if body.bytes.is_empty() { Map::new() } else { body.definition()? });
    let answer = json!({"acknowledged": true, "shards_acknowledged": true, "index": name});
    change(app, move |indices| {
        refuse_taken(indices, "index", &name)?;
        for alias in definition["aliases"].as_object().into_iter().flat_map(Map::keys) {
            indices.insert(Kind::Alias, alias, Entry::new(Kind::Alias, &json!({"index": name}))?)?;
        }
        indices.insert(Kind::Index, &name, Entry::new(Kind::Index, &definition)?)
    })
    .await?;
    Ok(reply::json(&answer))
}

pub async fn get_aliases(State(app): State<Arc<App>>, InPath(names): InPath<String>) -> Reply {
    let (indices, mut found) = (app.store.snapshot().indices.clone(), json!({}));
    for (alias, _) in indices.matching(Kind::Alias, &names) {
        found[indices.behind_alias(alias)]["aliases"][alias] = json!({"is_write_index": true});
    }
    if found == json!({}) && !names.contains('*') {
        let missing = json!({"error": format!("alias [{names}] missing"), "status": 404});
        return Ok((StatusCode::NOT_FOUND, reply::json(&missing)).into_response());
    }
    Ok(reply::json(&found))
}

pub async fn get_streams(State(app): State<Arc<App>>, InPath(names): InPath<String>) -> Reply {
    let describe = |(name, _)| json!({"name": name, "timestamp_field": {"name": "@timestamp"}, "indices": []});
    let found: Vec<Json> = app.store.snapshot().indices.matching(Kind::DataStream, &names).map(describe).collect();
    if found.is_empty() && !names.contains('*') {
        return Err(no_such_index(&names));
    }
    Ok(reply::json(&json!({"data_streams": found})))
}

pub async fn put_stream(State(app): State<Arc<App>>, InPath(name): InPath<String>) -> Reply {
    let name = resolve_index(&name, ZonedDateTime::now_utc())?;
    change(&app, move |indices| {
        refuse_taken(indices, "data_stream", &name)?;
        indices.insert(Kind::DataStream, &name, Entry::new(Kind::DataStream, &json!({}))?)
    })
    .await
}

pub async fn delete_stream(State(app): State<Arc<App>>, InPath(name): InPath<String>) -> Reply {
    remove(&app, Kind::DataStream, name, no_such_index).await
}

fn refuse_taken(indices: &Indices, what: &str, name: &str) -> Result<(), Error> {
    if TARGETS.into_iter().any(|kind| indices.get(kind, name).is_some()) {
        return Err(Error::of_type(
            "resource_already_exists_exception",
            400,
            format!("{what} [{name}] already exists"),
        ));
    }
    Ok(())
}

fn no_such_index(name: &str) -> Error {
    Error::of_type("index_not_found_exception", 404, format!("no such index [{name}]")).with("index", name)
}

pub async fn remove(app: &Arc<App>, kind: Kind, name: String, missing: fn(&str) -> Error) -> Reply {
    change(app, move |indices| {
        indices.get(kind, &name).ok_or_else(|| missing(&name))?;
        indices.remove(kind, &name);
        Ok(())
    })
    .await
}

/// Makes all of a change, or none of it.
pub async fn change(app: &Arc<App>, edit: impl FnOnce(&mut Indices) -> Result<(), Error> + Send + 'static) -> Reply {
    app.work(0, |app| app.store.change_indices(edit)).await?;
    Ok(reply::acknowledged())
}
