//! What the server says of itself.

use serde_json::json;

use super::call::Call;
use crate::error::Error;
use crate::parse::grok::Library;
use crate::protocol::ELASTICSEARCH_VERSION;
use crate::protocol::reply::{self, Reply};

/// Of the node, and of the cluster that it makes up.
pub const NAME: &str = "ingestd";

pub fn root(_: &Call) -> Reply {
    Ok(reply::json(&json!({
        "name": NAME,
        "cluster_name": NAME,
        "cluster_uuid": "_na_",
        "version": {"number": ELASTICSEARCH_VERSION, "build_flavor": "default"},
        "ingestd": {"version": env!("CARGO_PKG_VERSION")},
        "tagline": "You Know, for Search",
    })))
}

pub fn grok_patterns(Call { params, .. }: &Call) -> Reply {
    // `s` asks for the patterns sorted, which they always are.
    params.only(&["ecs_compatibility", "s"])?;
    let mode = params.get("ecs_compatibility").unwrap_or("disabled");
    let unknown = || Error::illegal_argument(format!("unsupported ECS compatibility mode [{mode}]"));
    Ok(reply::json(&json!({"patterns": Library::for_mode(mode).ok_or_else(unknown)?.definitions()})))
}
