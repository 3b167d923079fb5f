//! An answer of another server.

use axum::response::IntoResponse;
use bytes::Bytes;
use reqwest::header::{CONTENT_LENGTH, HeaderMap};
use reqwest::{Response, StatusCode};
use serde_json::Value as Json;

use super::Fault;
use super::remote::unreachable;
use crate::error::Error;
use crate::protocol::HOP_BY_HOP;

const MOST_QUOTED_BYTES: usize = 500;

/// An answer that has been read.
#[derive(Clone, Debug)]
pub struct Answered {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
}

/// Whether a request or an item that got `status` may well succeed later.
pub fn is_transient(status: u16) -> bool {
    matches!(status, 408 | 429 | 500 | 502..)
}

/// `headers` without those that are about one connection.
pub fn end_to_end(mut headers: HeaderMap) -> HeaderMap {
    for name in HOP_BY_HOP {
        headers.remove(name);
    }
    headers
}

impl Answered {
    /// Reads `response`, and stops once it has `most_bytes` of the body.
    pub async fn read(mut response: Response, most_bytes: usize) -> Result<Self, Fault> {
        let mut body = Vec::with_capacity(most_bytes.min(response.content_length().unwrap_or(0) as usize));
        while body.len() < most_bytes
            && let Some(chunk) = response.chunk().await.map_err(unreachable)?
        {
            body.extend_from_slice(&chunk);
        }
        Ok(Self { status: response.status(), headers: std::mem::take(response.headers_mut()), body: body.into() })
    }

    /// Its body, or null if that is not JSON.
    pub fn json(&self) -> Json {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// Its error in Elasticsearch's shape, whatever shape it came in.
    pub fn error(&self) -> Error {
        let status = self.status.as_u16();
        match self.json().get_mut("error") {
            Some(error) if error["type"].is_string() => Error::from_json(status, error.take()),
            _ => {
                let text = String::from_utf8_lossy(&self.body[..self.body.len().min(MOST_QUOTED_BYTES)]);
                Error::of_type("upstream_exception", status, format!("[{}] {}", self.status, text.trim()))
            }
        }
    }

    /// Its status and the type of its error, as the reason to try again. The rest can quote documents.
    pub fn as_fault(&self) -> Fault {
        let kind = self.json()["error"]["type"].as_str().map(|kind| format!(" and [{kind}]"));
        Fault::Unavailable(format!("upstream answered [{}]{}", self.status, kind.unwrap_or_default()))
    }

    /// Fails if the answer is that the sender may not ask.
    pub fn fail_if_denied(self) -> Result<Self, Fault> {
        if matches!(self.status.as_u16(), 401 | 403) { Err(self.into()) } else { Ok(self) }
    }

    /// Fails if the answer is that the request may succeed later.
    pub fn fail_if_transient(self) -> Result<Self, Fault> {
        if is_transient(self.status.as_u16()) { Err(self.as_fault()) } else { Ok(self) }
    }
}

impl IntoResponse for Answered {
    fn into_response(self) -> axum::response::Response {
        let mut headers = end_to_end(self.headers);
        headers.remove(CONTENT_LENGTH);
        (self.status, headers, self.body).into_response()
    }
}
