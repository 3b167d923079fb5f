//! Indices, aliases and data streams. They hold no documents: they exist once a client has created them, and an
//! index's settings can name its pipelines.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::{Map, Value as Json, json};

use crate::catalog::{Entry, Indices, Kind};
use crate::error::Error;
use crate::java::time::ZonedDateTime;
use crate::protocol::index_name;
use crate::protocol::reply::{self, Reply};
use crate::server::call::Call;

/// These share one space of names.
const TARGETS: [Kind; 3] = [Kind::Index, Kind::Alias, Kind::DataStream];

pub fn get(call: &Call) -> Reply {
    let snapshot = call.app.store.snapshot();
    let name = snapshot.indices.behind_alias(call.name("index"));
    let entry =
        TARGETS.into_iter().find_map(|kind| snapshot.indices.get(kind, name)).ok_or_else(|| no_such_index(name))?;
    Ok(reply::json(&json!({name: entry.definition()})))
}

pub fn put(call: &Call) -> Reply {
    let name = new_name(call.name("index"))?;
    change(call, |indices| {
        let definition = Json::Object(if call.body.is_empty() { Map::new() } else { call.payload()?.definition()? });
        refuse_taken(indices, "index", &name)?;
        for alias in definition["aliases"].as_object().into_iter().flat_map(Map::keys) {
            add_alias(indices, alias, &name)?;
        }
        indices.insert(Kind::Index, &name, Entry::new(Kind::Index, &definition)?)
    })?;
    Ok(reply::json(&json!({"acknowledged": true, "shards_acknowledged": true, "index": name})))
}

pub fn delete(call: &Call) -> Reply {
    remove(call, Kind::Index, call.name("index"), no_such_index)
}

pub fn get_aliases(call: &Call) -> Reply {
    let (names, indices, mut found) = (call.name("name"), call.app.store.snapshot().indices.clone(), json!({}));
    for (alias, _) in indices.matching(Kind::Alias, names) {
        found[indices.behind_alias(alias)]["aliases"][alias] = json!({"is_write_index": true});
    }
    if found == json!({}) && !names.contains('*') {
        let missing = json!({"error": format!("alias [{names}] missing"), "status": 404});
        return Ok((StatusCode::NOT_FOUND, reply::json(&missing)).into_response());
    }
    Ok(reply::json(&found))
}

/// The index need not have been created: one that has only been written to is not remembered.
pub fn put_alias(call: &Call) -> Reply {
    let index = new_name(call.name("index"))?;
    change(call, |indices| add_alias(indices, call.name("name"), &index))
}

pub fn get_streams(call: &Call) -> Reply {
    let describe = |(name, _)| json!({"name": name, "timestamp_field": {"name": "@timestamp"}, "indices": []});
    let names = call.name("name");
    let found: Vec<Json> = call.app.store.snapshot().indices.matching(Kind::DataStream, names).map(describe).collect();
    if found.is_empty() && !names.contains('*') {
        return Err(no_such_index(names));
    }
    Ok(reply::json(&json!({"data_streams": found})))
}

pub fn put_stream(call: &Call) -> Reply {
    let name = new_name(call.name("name"))?;
    change(call, |indices| {
        refuse_taken(indices, "data_stream", &name)?;
        indices.insert(Kind::DataStream, &name, Entry::new(Kind::DataStream, &json!({}))?)
    })
}

pub fn delete_stream(call: &Call) -> Reply {
    remove(call, Kind::DataStream, call.name("name"), no_such_index)
}

fn new_name(given: &str) -> Result<String, Error> {
    let name = index_name::resolve(given, ZonedDateTime::now_utc())?;
    index_name::check(&name).map(|()| name)
}

fn add_alias(indices: &mut Indices, alias: &str, index: &str) -> Result<(), Error> {
    indices.insert(Kind::Alias, alias, Entry::new(Kind::Alias, &json!({"index": index}))?)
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

pub(super) fn remove(call: &Call, kind: Kind, name: &str, missing: fn(&str) -> Error) -> Reply {
    change(call, |indices| {
        indices.get(kind, name).ok_or_else(|| missing(name))?;
        indices.remove(kind, name);
        Ok(())
    })
}

/// Makes all of a change, or none of it.
pub(super) fn change(call: &Call, edit: impl FnOnce(&mut Indices) -> Result<(), Error>) -> Reply {
    call.app.store.change_indices(edit)?;
    Ok(reply::acknowledged())
}
