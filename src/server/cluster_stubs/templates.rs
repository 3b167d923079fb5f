//! Index templates, component templates and legacy templates. Of all in them, only the pipelines have an effect.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::{Map, Value as Json, json};

use super::indices::{change, remove};
use crate::catalog::{Entry, Kind};
use crate::error::{Error, Exception};
use crate::protocol::reply::{self, JSON, Reply};
use crate::server::call::Call;

/// The kind of template that `call` is about, and what the API calls it.
fn kind_of(call: &Call) -> (Kind, &'static str) {
    match call.head.uri.path().split('/').nth(1) {
        Some("_index_template") => (Kind::IndexTemplate, "index_template"),
        Some("_component_template") => (Kind::ComponentTemplate, "component_template"),
        _ => (Kind::LegacyTemplate, "template"),
    }
}

pub fn get(call: &Call) -> Reply {
    let ((kind, noun), names, snapshot) =
        (kind_of(call), call.optional("name").unwrap_or("*"), call.app.store.snapshot());
    // As text, since all of them as one tree would take many times the memory.
    let shown = |(name, entry): (&str, &Entry)| match kind {
        Kind::LegacyTemplate => format!("{}:{}", json!(name), entry.definition()),
        _ => json!({"name": name, noun: entry.definition()}).to_string(),
    };
    let found = snapshot.indices.matching(kind, names).map(shown).collect::<Vec<_>>().join(",");
    let status = if found.is_empty() && names != "*" { StatusCode::NOT_FOUND } else { StatusCode::OK };
    let answer =
        if kind == Kind::LegacyTemplate { format!("{{{found}}}") } else { format!(r#"{{"{noun}s":[{found}]}}"#) };
    Ok((status, reply::of_type(JSON, answer)).into_response())
}

pub fn put(call: &Call) -> Reply {
    call.params.only(&["create", "cause", "order"])?;
    let ((kind, noun), name, must_be_new) = (kind_of(call), call.name("name"), call.params.flag("create")?);
    change(call, |indices| {
        let mut definition: Map<String, Json> = call.payload()?.definition()?;
        if let Some(order) = call.params.number("order")? {
            definition.entry("order").or_insert(order.into());
        }
        let entry = Entry::new(kind, &definition.into())?;
        if must_be_new && indices.get(kind, name).is_some() {
            return Err(Error::illegal_argument(format!("{} [{name}] already exists", noun.replace('_', " "))));
        }
        indices.insert(kind, name, entry)
    })
}

pub fn delete(call: &Call) -> Reply {
    let missing = |name: &str| Error::new(Exception::RESOURCE_NOT_FOUND, format!("template [{name}] missing"));
    remove(call, kind_of(call).0, call.name("name"), missing)
}
