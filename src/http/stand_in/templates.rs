//! Index templates, component templates and legacy templates. Of all in them, only the pipelines have an effect.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::get;
use serde_json::{Map, Value as Json, json};

use super::indices::{change, remove};
use crate::catalog::{Entry, Kind};
use crate::error::{Error, Exception};
use crate::http::App;
use crate::http::params::{InPath, Params};
use crate::http::payload::Payload;
use crate::http::reply::{self, Reply};

/// One kind of template, and what the API calls it.
#[derive(Clone, Copy)]
struct Templates(Kind, &'static str);

pub fn routes() -> Router<Arc<App>> {
    let kinds = [
        Templates(Kind::IndexTemplate, "index_template"),
        Templates(Kind::ComponentTemplate, "component_template"),
        Templates(Kind::LegacyTemplate, "template"),
    ];
    kinds.into_iter().fold(Router::new(), |router, templates @ Templates(_, noun)| {
        let put = move |State(app), InPath(name), params, body| templates.put(app, name, params, body);
        let one = get(move |State(app), InPath(names)| templates.get(app, names))
            .put(put)
            .post(put)
            .delete(move |State(app), InPath(name)| templates.delete(app, name));
        router
            .route(&format!("/_{noun}"), get(move |State(app)| templates.get(app, "*".into())))
            .route(&format!("/_{noun}/{{name}}"), one)
    })
}

impl Templates {
    async fn get(self, app: Arc<App>, names: String) -> Reply {
        let (Self(kind, noun), snapshot) = (self, app.store.snapshot());
        let found: Map<String, Json> =
            snapshot.indices.matching(kind, &names).map(|(name, entry)| (name.into(), entry.definition())).collect();
        let status = if found.is_empty() && names != "*" { StatusCode::NOT_FOUND } else { StatusCode::OK };
        let answer = if kind == Kind::LegacyTemplate {
            found.into()
        } else {
            let listed = found.into_iter().map(|(name, definition)| json!({"name": name, noun: definition}));
            json!({format!("{noun}s"): listed.collect::<Json>()})
        };
        Ok((status, reply::json(&answer)).into_response())
    }

    async fn put(self, app: Arc<App>, name: String, params: Params, body: Payload) -> Reply {
        params.only(&["create", "cause", "order"])?;
        let (Self(kind, noun), must_be_new) = (self, params.flag("create")?);
        let mut definition: Map<String, Json> = body.definition()?;
        if let Some(order) = params.number("order")? {
            definition.entry("order").or_insert(order.into());
        }
        let entry = Entry::new(kind, &definition.into())?;
        change(&app, move |indices| match indices.get(kind, &name) {
            Some(_) if must_be_new => {
                Err(Error::illegal_argument(format!("{} [{name}] already exists", noun.replace('_', " "))))
            }
            _ => indices.insert(kind, &name, entry),
        })
        .await
    }

    async fn delete(self, app: Arc<App>, name: String) -> Reply {
        let missing = |name: &str| Error::new(Exception::RESOURCE_NOT_FOUND, format!("template [{name}] missing"));
        remove(&app, self.0, name, missing).await
    }
}
