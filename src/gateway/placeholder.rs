//! How a cluster keeps a pipeline that it cannot run: as one step that carries the definition and fails any document
//! that has bypassed the gateway. So every replica, and every restart, finds the same version.
//!
//! The definition stands in the step's `description`, because OpenSearch has no `_meta`.

use serde_json::{Map, Value as Json, json};

use crate::pipeline::Definition;

/// Marks the step. The number is the version of this format.
pub const TAG: &str = "ingestd-placeholder-1";
const MESSAGE: &str = "only ingestd can run this pipeline. Send documents through the gateway, and give that \
    credentials with which it may read pipelines and index settings";

/// The placeholder for `definition`.
pub fn carrying(definition: &Definition) -> Definition {
    let step = json!({"fail": {"tag": TAG, "message": MESSAGE, "description": json!(definition).to_string()}});
    let shown =
        ["description", "version"].into_iter().filter_map(|key| Some((key.into(), definition.0.get(key)?.clone())));
    Definition(shown.chain([("processors".into(), json!([step]))]).collect())
}

/// The definition in `placeholder`, if it is one.
pub fn carried_by(placeholder: &Definition) -> Option<Definition> {
    let [step] = placeholder.0.get("processors")?.as_array()?.as_slice() else { return None };
    let text = step["fail"]["description"].as_str().filter(|_| step["fail"]["tag"] == TAG)?;
    let mut fields: Map<String, Json> = serde_json::from_str(text).ok()?;
    // The cluster advances the version after `if_version`.
    fields.extend(placeholder.0.get("version").map(|version| ("version".into(), version.clone())));
    Some(Definition(fields))
}
