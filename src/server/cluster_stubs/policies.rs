//! `/_ilm/policy/<name>`. A policy is remembered so that its shipper finds it again; there is no index to apply it to.

use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use super::indices::{change, remove};
use crate::catalog::{Entry, Kind};
use crate::error::{Error, Exception};
use crate::protocol::reply::{self, Reply};
use crate::server::call::Call;

#[derive(Deserialize)]
struct Request {
    policy: Map<String, Json>,
}

pub fn get(call: &Call) -> Reply {
    let (name, snapshot) = (call.name("name"), call.app.store.snapshot());
    let policy = snapshot.indices.get(Kind::LifecyclePolicy, name).ok_or_else(|| missing(name))?;
    Ok(reply::json(&json!({name: policy.definition()})))
}

pub fn put(call: &Call) -> Reply {
    change(call, |indices| {
        let Request { policy } = call.payload()?.definition()?;
        let entry = Entry::new(Kind::LifecyclePolicy, &json!({"policy": policy}))?;
        indices.insert(Kind::LifecyclePolicy, call.name("name"), entry)
    })
}

pub fn delete(call: &Call) -> Reply {
    remove(call, Kind::LifecyclePolicy, call.name("name"), missing)
}

fn missing(name: &str) -> Error {
    Error::new(Exception::RESOURCE_NOT_FOUND, format!("Lifecycle policy not found: {name}"))
}
