//! `/_ingest/pipeline/<id>`.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use indexmap::IndexMap;
use serde_json::{Map, Value as Json};

use super::call::Call;
use crate::catalog::Stored;
use crate::document::json;
use crate::protocol::reply::{self, JSON, Reply};

pub fn get(call: &Call) -> Reply {
    call.params.only(&["summary"])?;
    let (summary, human, snapshot) =
        (call.params.flag("summary")?, call.params.flag("human")?, call.app.store.snapshot());
    let matching = call.optional("id").unwrap_or("*").split(',').flat_map(|pattern| snapshot.matching(pattern));
    let found: IndexMap<&str, &Stored> = matching.map(|stored| (stored.pipeline.id(), &**stored)).collect();
    // One at a time, since all of them as trees would take ten times the memory of their text.
    let mut body = b"{".to_vec();
    for (id, stored) in &found {
        json::write_str_and(b':', id, &mut body);
        body.extend(Json::from(if summary { Map::new() } else { describe(stored, human) }).to_string().bytes());
        body.push(b',');
    }
    body.pop_if(|last| *last == b',');
    body.push(b'}');
    let status = if found.is_empty() { StatusCode::NOT_FOUND } else { StatusCode::OK };
    Ok((status, reply::of_type(JSON, body)).into_response())
}

fn describe(stored: &Stored, human: bool) -> Map<String, Json> {
    let mut fields = stored.definition().0;
    for (name, time) in [("created_date", stored.created), ("modified_date", stored.modified)] {
        if human {
            fields.insert(name.into(), format!("{time:.3}").into());
        }
        fields.insert(format!("{name}_millis"), time.as_millisecond().into());
    }
    fields
}

pub fn put(call: &Call) -> Reply {
    call.params.only(&["if_version"])?;
    let (body, required_version) = (call.payload()?, call.params.number("if_version")?);
    let (text, syntax) = body.text()?;
    call.app.store.put_pipeline(call.name("id"), text, syntax, required_version)?;
    Ok(reply::acknowledged())
}

pub fn delete(call: &Call) -> Reply {
    call.params.only(&[])?;
    call.app.store.delete_pipelines(call.name("id"))?;
    Ok(reply::acknowledged())
}
