//! A page of another site must not drive the API through a user's browser.

use std::net::IpAddr;

use axum::http::HeaderMap;
use axum::http::header::{HOST, ORIGIN};

use super::forbidden;
use crate::error::Error;
use crate::text::wildcard;

/// Names that nobody can register in the public DNS, as is any name without a dot.
const PRIVATE_NAMES: &[&str] = &["*.localhost", "*.internal", "*.svc", "*.cluster.local"];

/// Refuses a request that says that it comes from another site.
pub fn check_origin(headers: &HeaderMap) -> Result<(), Error> {
    let Some(origin) = headers.get(ORIGIN) else { return Ok(()) };
    let authority = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
    match (authority, headers.get(HOST)) {
        (Some((_, authority)), Some(host)) if host == authority => Ok(()),
        _ => Err(forbidden("requests from another site's page are refused")),
    }
}

/// A site can point its own name at this server (DNS rebinding), and is then no other site to the browser. Only the
/// `Host` gives it away.
pub fn check_host(headers: &HeaderMap, allowed: &[String]) -> Result<(), Error> {
    let Some(host) = headers.get(HOST) else { return Ok(()) };
    let host = String::from_utf8_lossy(host.as_bytes());
    let name = host.split(':').next().unwrap_or_default();
    if host.starts_with('[') || !name.contains('.') || name.parse::<IpAddr>().is_ok() {
        return Ok(());
    }
    let name = name.trim_end_matches('.').to_ascii_lowercase();
    let mut patterns = allowed.iter().map(String::as_str).chain(PRIVATE_NAMES.iter().copied());
    if patterns.any(|pattern| wildcard::matches(pattern, &name)) {
        return Ok(());
    }
    Err(forbidden(format!("a server without credentials does not answer to the name [{name}]"))
        .with("hint", "list the name in --allowed-hosts, or set --credentials"))
}
