//! The tables and policies in `config/`, which the examples of `lookup` and `enrich` use.

use ingestd::ResourceSettings;
use serde_json::{Value, json};

pub fn samples() -> ResourceSettings {
    serde_json::from_value(settings()).unwrap()
}

/// The same, as the settings file has them.
pub fn settings() -> Value {
    let policies = json!([
        {"name": "users", "type": "match", "file": "users.csv", "match_field": "email", "enrich_fields": ["name", "team.name"]},
        {"name": "networks", "type": "range", "file": "networks.csv", "match_field": "network", "enrich_fields": ["zone"]},
    ]);
    json!({"tables_dir": concat!(env!("CARGO_MANIFEST_DIR"), "/config/tables"), "enrich_policies": policies})
}
