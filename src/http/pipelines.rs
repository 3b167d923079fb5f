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
use crate::catalog::{Snapshot, Stored};
use crate::error::{Error, Exception};
use crate::pipeline::{Definition, MANAGED_KEYS};
use crate::processors::specs;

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
        let mut definition = Definition::new(body.definition()?, specs())?;
        refuse_managed_keys(&definition)?;
        let prepare = |snapshot: &Snapshot| {
            let old = snapshot.get(&id).map(Arc::as_ref);
            if let Some(required) = required_version {
                advance_version(&id, &mut definition, required, old)?;
            }
            let stored = snapshot.compile(&id, definition)?;
            match &app.persist_in {
                Some(folder) => stored.persist(folder, old),
                None => Ok(stored),
            }
        };
        app.store.update(prepare, Snapshot::insert)
    })
    .await?;
    Ok(reply::acknowledged())
}

fn refuse_managed_keys(definition: &Definition) -> Result<(), Error> {
    match MANAGED_KEYS.into_iter().find(|key| definition.0.contains_key(*key)) {
        Some(key) => {
            Err(Error::illegal_argument(format!("Provided a pipeline property which is managed by the system: {key}.")))
        }
        None => Ok(()),
    }
}

/// Checks `if_version`, and gives a definition that has no version the next one.
fn advance_version(id: &str, definition: &mut Definition, required: i64, old: Option<&Stored>) -> Result<(), Error> {
    let conflict = |state: &str| {
        Err(Error::illegal_argument(format!(
            "version conflict, required version [{required}] for pipeline [{id}] but {state}"
        )))
    };
    match old.map(|old| old.definition.version()) {
        None => conflict("no pipeline was found"),
        Some(current) if current != Some(required) => {
            conflict(&format!("current version is [{}]", Json::from(current)))
        }
        Some(current) if current == definition.version() => {
            Err(Error::illegal_argument(format!("cannot update pipeline [{id}] with the same version [{required}]")))
        }
        Some(_) => {
            definition.0.entry("version").or_insert((required + 1).into());
            Ok(())
        }
    }
}

pub async fn delete(State(app): State<Arc<App>>, InPath(pattern): InPath<String>, params: Params) -> Reply {
    params.only(&[])?;
    app.work(0, move |app| {
        let prepare = |snapshot: &Snapshot| {
            let found = snapshot.matching(&pattern);
            if found.is_empty() && pattern != "*" {
                return Err(Error::new(Exception::RESOURCE_NOT_FOUND, format!("pipeline [{pattern}] is missing")));
            } else if app.persist_in.is_some() {
                Stored::unpersist(&found)?;
            }
            Ok(found.into_iter().cloned().collect::<Vec<_>>())
        };
        app.store
            .update(prepare, |snapshot, found| found.iter().for_each(|stored| snapshot.remove(stored.pipeline.id())))
    })
    .await?;
    Ok(reply::acknowledged())
}
