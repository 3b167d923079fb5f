//! A request as its handler sees it.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::RawPathParams;
use axum::http::request::Parts;

use super::App;
use crate::error::Error;
use crate::protocol::params::Params;
use crate::protocol::payload::Payload;

/// A request that has been let in, with its body.
pub struct Call {
    pub app: Arc<App>,
    pub head: Parts,
    pub params: Params,
    pub body: Bytes,
    /// Whether its sender may read the source of scripts.
    pub may_read_scripts: bool,
    pub(super) names: Option<RawPathParams>,
}

impl Call {
    /// What stands for `{name}` in its route's path, if that has one.
    pub fn optional(&self, name: &str) -> Option<&str> {
        self.names.iter().flatten().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    /// What stands for `{name}` in its route's path.
    pub fn name(&self, name: &str) -> &str {
        self.optional(name).unwrap_or_default()
    }

    /// Its body with its media type.
    pub fn payload(&self) -> Result<Payload, Error> {
        Payload::new(&self.head.headers, self.body.clone())
    }
}
