//! `?filter_path` and `?pretty`, which apply to every JSON answer.

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::http::Uri;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::Response;

use super::App;
use super::gateway::Proxied;
use super::params::Params;
use super::reply::{JSON, Reply};
use crate::error::{Error, Exception};
use crate::ingest::filter_path::FilterPath;
use crate::text::json_layout::indent;

/// Marks an answer whose handler has applied `filter_path` itself.
#[derive(Clone, Copy)]
pub struct Filtered;

/// How a request wants its answer.
pub struct Shape {
    pretty: bool,
    filter: Option<FilterPath>,
}

impl Shape {
    pub fn asked_in(uri: &Uri) -> Result<Self, Error> {
        let params = Params::of(uri)?;
        Ok(Self { pretty: params.flag("pretty")?, filter: params.get("filter_path").map(FilterPath::new).transpose()? })
    }

    pub async fn apply(self, app: &Arc<App>, response: Response) -> Reply {
        let Self { pretty, filter } = self;
        let filter =
            filter.filter(|_| response.status().is_success() && response.extensions().get::<Filtered>().is_none());
        let is_done = !pretty && filter.is_none() || response.extensions().get::<Proxied>().is_some();
        if is_done || response.headers().get(CONTENT_TYPE).is_none_or(|media| media != JSON) {
            return Ok(response);
        }
        let (mut parts, body) = response.into_parts();
        let body =
            to_bytes(body, usize::MAX).await.map_err(|error| Error::new(Exception::RUNTIME, error.to_string()))?;
        let shaped = app.work(body.len(), move |_| {
            let body = filter.map_or_else(|| Ok(body.to_vec()), |filter| filter.apply(&body))?;
            Ok(if pretty { indent(&body) } else { body })
        });
        parts.headers.remove(CONTENT_LENGTH);
        Ok(Response::from_parts(parts, Body::from(shaped.await?)))
    }
}
