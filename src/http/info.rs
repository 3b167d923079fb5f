//! What the server says of itself.

use serde_json::json;

use super::params::Params;
use super::reply::{self, Reply};
use crate::error::Error;
use crate::parse::grok::Library;

/// The version whose ingest API this is. Shippers decide by it what to send.
pub const ELASTICSEARCH_VERSION: &str = "9.3.0";
/// Of the node, and of the cluster that it makes up.
pub const NAME: &str = "ingestd";

pub async fn root() -> Reply {
    Ok(reply::json(&json!({
        "name": NAME,
        "cluster_name": NAME,
        "cluster_uuid": "_na_",
        "version": {"number": ELASTICSEARCH_VERSION, "build_flavor": "default"},
        "ingestd": {"version": env!("CARGO_PKG_VERSION")},
        "tagline": "You Know, for Search",
    })))
}

pub async fn grok_patterns(params: Params) -> Reply {
    // `s` asks for the patterns sorted, which they always are.
    params.only(&["ecs_compatibility", "s"])?;
    let mode = params.get("ecs_compatibility").unwrap_or("disabled");
    let unknown = || Error::illegal_argument(format!("unsupported ECS compatibility mode [{mode}]"));
    Ok(reply::json(&json!({"patterns": Library::for_mode(mode).ok_or_else(unknown)?.definitions()})))
}
