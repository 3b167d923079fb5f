//! `/_scripts/<id>`: stored scripts.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::json;

use super::call::Call;
use crate::error::Error;
use crate::protocol::reply::{self, Reply};

#[derive(Deserialize)]
struct Request {
    script: StoredScript,
}

#[derive(Deserialize)]
struct StoredScript {
    lang: String,
    source: String,
}

pub fn get(call: &Call) -> Reply {
    let id = call.name("id");
    Ok(match call.app.store.snapshot().script(id) {
        Some(source) => {
            reply::json(&json!({"_id": id, "found": true, "script": {"lang": "painless", "source": source}}))
        }
        None => (StatusCode::NOT_FOUND, reply::json(&json!({"_id": id, "found": false}))).into_response(),
    })
}

pub fn put(call: &Call) -> Reply {
    let Request { script: StoredScript { lang, source } } = call.payload()?.definition()?;
    if lang != "painless" {
        return Err(Error::illegal_argument(format!("unable to put stored script with unsupported lang [{lang}]")));
    }
    call.app.store.put_script(call.name("id"), source)?;
    Ok(reply::acknowledged())
}

pub fn delete(call: &Call) -> Reply {
    call.app.store.delete_script(call.name("id"))?;
    Ok(reply::acknowledged())
}
