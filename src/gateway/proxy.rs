//! Requests that go to the cluster as they are.

use axum::Extension;
use axum::body::Body;
use axum::http::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderValue, Method};
use axum::response::{IntoResponse, Response};
use futures_util::TryStreamExt;

use super::requests::Call;
use crate::outputs::{Fault, end_to_end};
use crate::protocol::reply::Proxied;

/// What Elastic's clients put in front of `json` and `x-ndjson`.
const VENDOR: &str = "application/vnd.elasticsearch+";
/// The calls that can change which pipelines an index has, besides those that create or delete one.
const ABOUT_INDICES: [&str; 11] = [
    "_alias",
    "_aliases",
    "_clone",
    "_component_template",
    "_data_stream",
    "_index_template",
    "_restore",
    "_rollover",
    "_settings",
    "_streams",
    "_template",
];

impl Call<'_> {
    pub(super) async fn proxy(&self) -> Result<Response, Fault> {
        let (cluster, head) = (&self.gateway.cluster, self.request.head);
        let mut headers = HeaderMap::new();
        for (name, value) in &head.headers {
            let is_about_bodies = ["accept", "content-"].iter().any(|start| name.as_str().starts_with(start));
            match without_vendor(value).filter(|_| [ACCEPT, CONTENT_TYPE].contains(name)) {
                Some(plain) if !cluster.is_elasticsearch(&self.caller).await? => _ = headers.append(name, plain),
                _ if is_about_bodies && name != CONTENT_LENGTH => _ = headers.append(name, value.clone()),
                _ => {}
            }
        }
        let (target, body) =
            (head.uri.path_and_query().map_or("/", |target| target.as_str()), self.request.body.clone());
        let mut response = cluster.request(head.method.clone(), target, &self.caller, headers, vec![body]).await?;
        if response.status().is_success() && can_change_indices(&head.method, head.uri.path()) {
            self.gateway.cache.expire();
        }
        let (status, headers) = (response.status(), end_to_end(std::mem::take(response.headers_mut())));
        let body = Body::from_stream(response.bytes_stream().map_err(reqwest::Error::without_url));
        Ok((status, headers, Extension(Proxied), body).into_response())
    }
}

/// The media type as OpenSearch takes it.
fn without_vendor(media: &HeaderValue) -> Option<HeaderValue> {
    let subtype = media.to_str().ok()?.strip_prefix(VENDOR)?.split([';', ',']).next()?;
    format!("application/{}", subtype.trim()).try_into().ok()
}

fn can_change_indices(method: &Method, path: &str) -> bool {
    let mut segments = path.split_terminator('/').skip(1);
    let is_about_one_index = segments.clone().count() == 1 && !path.starts_with("/_");
    !method.is_safe() && (is_about_one_index || segments.any(|segment| ABOUT_INDICES.contains(&segment)))
}
