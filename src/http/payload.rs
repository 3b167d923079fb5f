//! A request's body, which [`load`](super::load) has read, with its media type.

use std::borrow::Cow;

use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;
use bytesize::ByteSize;
use http_body_util::BodyExt;
use serde::Deserialize;

use super::load::too_large;
use crate::catalog::parse_request;
use crate::error::{Error, Exception};
use crate::text::config_text::{Syntax, without_bom, without_comments};

/// A definition takes many times its size once it is compiled.
const MAX_DEFINITION: ByteSize = ByteSize::mib(8);

/// What a body is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Media {
    Json,
    Ndjson,
    Yaml,
    Text,
}

impl Media {
    fn of(headers: &HeaderMap) -> Result<Self, Error> {
        let given =
            headers.get(CONTENT_TYPE).map(|value| String::from_utf8_lossy(value.as_bytes())).unwrap_or_default();
        let essence = given.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        let subtype = essence.strip_prefix("application/").unwrap_or(&essence);
        match subtype.strip_prefix("vnd.elasticsearch+").unwrap_or(subtype) {
            // The form type is what curl sends unless it is told otherwise.
            "" | "json" | "x-www-form-urlencoded" => Ok(Self::Json),
            "x-ndjson" | "ndjson" | "jsonl" => Ok(Self::Ndjson),
            "yaml" | "x-yaml" | "text/yaml" | "text/x-yaml" => Ok(Self::Yaml),
            "text/plain" => Ok(Self::Text),
            _ => Err(unsupported_media(format!("Content-Type header [{given}] is not supported"))),
        }
    }
}

fn unsupported_media(reason: String) -> Error {
    let hint =
        "use application/json or application/yaml; _bulk and _run take application/x-ndjson, and _run text/plain";
    Error::of_type("media_type_header_exception", 406, reason).with("hint", hint)
}

/// The body of a request.
pub struct Payload {
    pub bytes: Bytes,
    pub media: Media,
}

impl<S: Sync> FromRequest<S> for Payload {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self, Error> {
        let media = Media::of(request.headers())?;
        let body = request.into_body().collect().await.map_err(|error| Error::parse(error.to_string()))?;
        Ok(Self { bytes: body.to_bytes(), media })
    }
}

fn check_size(len: u64, limit: ByteSize) -> Result<(), Error> {
    if len <= limit.as_u64() { Ok(()) } else { Err(too_large(limit)) }
}

impl Payload {
    fn text(&self) -> Result<(&str, Syntax), Error> {
        let text = simdutf8::compat::from_utf8(&self.bytes).map(without_bom);
        let text = text.map_err(|error| {
            Error::parse(format!("the request body is not UTF-8 at byte [{}]", error.valid_up_to()))
        })?;
        match self.media {
            _ if text.trim_ascii_start().is_empty() => Err(Error::parse("request body is required")),
            Media::Json | Media::Ndjson => Ok((text, Syntax::Json)),
            Media::Yaml => check_size(text.len() as u64, MAX_DEFINITION).map(|()| (text, Syntax::Yaml)),
            Media::Text => Err(unsupported_media("Content-Type header [text/plain] is not supported here".into())),
        }
    }

    /// The body as JSON text. YAML is translated.
    pub fn json_text(&self) -> Result<Cow<'_, str>, Error> {
        match self.text()? {
            (text, Syntax::Json) => Ok(text.into()),
            (text, Syntax::Yaml) => Ok(parse_request(text, Syntax::Yaml)?.to_string().into()),
        }
    }

    /// The body as the text of a definition.
    pub fn definition_text(&self) -> Result<(&str, Syntax), Error> {
        check_size(self.bytes.len() as u64, MAX_DEFINITION).and_then(|()| self.text())
    }

    /// The body as the definition of a pipeline, a script or a template.
    pub fn definition<T: serde::de::DeserializeOwned>(&self) -> Result<T, Error> {
        check_size(self.bytes.len() as u64, MAX_DEFINITION)?;
        from_json(&without_comments(&self.json_text()?))
    }
}

/// Reads the [`Payload::json_text`] of a request.
pub fn from_json<'t, T: Deserialize<'t>>(text: &'t str) -> Result<T, Error> {
    serde_json::from_str(text).map_err(|error| {
        let hint =
            error.is_syntax().then_some("the body was read as JSON; for YAML, send Content-Type: application/yaml");
        Error::new(Exception::X_CONTENT_PARSE, error.to_string()).with_some("hint", hint)
    })
}
