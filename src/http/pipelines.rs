//! `/_ingest/pipeline/<id>`.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::{Map, Value as Json};

use super::App;
use super::params::{InPath, Params};
use super::payload::Payload;
use super::reply::{self, Reply};
use crate::catalog::Stored;

pub async fn get_all(app: State<Arc<App>>, params: Params) -> Reply {
    get(app, InPath("*".into()), params).await
}

pub async fn get(State(app): State<Arc<App>>, InPath(ids): InPath<String>, params: Params) -> Reply {
    params.only(&["summary"])?;
    let (summary, human, snapshot) = (params.flag("summary")?, params.flag("human")?, app.store.snapshot());
    let shown = |stored: &Arc<Stored>| {
        (stored.pipeline.id().to_owned(), Json::from(if summary { Map::new() } else { describe(stored, human) }))
    };
    let found: Map<String, Json> = ids.split(',').flat_map(|pattern| snapshot.matching(pattern)).map(shown).collect();
    let status = if found.is_empty() { StatusCode::NOT_FOUND } else { StatusCode::OK };
    Ok((status, reply::json(&found.into())).into_response())
}

fn describe(stored: &Stored, human: bool) -> Map<String, Json> {
    let mut fields = stored.definition.0.clone();
    for (name, time) in [("created_date", stored.created), ("modified_date", stored.modified)] {
        if human {
            fields.insert(name.into(), format!("{time:.3}").into());
        }
        fields.insert(format!("{name}_millis"), time.as_millisecond().into());
    }
    fields
}

pub async fn put(State(app): State<Arc<App>>, InPath(id): InPath<String>, params: Params, body: Payload) -> Reply {
    params.only(&["if_version"])?;
    let required_version = params.number("if_version")?;
    app.work(body.bytes.len(), move |app| {
        let (text, syntax) = body.definition_text()?;
        app.store.put_pipeline(&id, text, syntax, required_version)
    })
    .await?;
    Ok(reply::acknowledged())
}

pub async fn delete(State(app): State<Arc<App>>, InPath(pattern): InPath<String>, params: Params) -> Reply {
    params.only(&[])?;
    app.work(0, move |app| app.store.delete_pipelines(&pattern)).await?;
    Ok(reply::acknowledged())
}
