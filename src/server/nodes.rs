//! `/_nodes`. It names this server alone, in front of a cluster too, or shippers that discover nodes would bypass it.

use std::time::Duration;

use axum::http::HeaderMap;
use axum::http::header::HOST;
use axum::http::uri::Authority;
use rustix::time::{ClockId, clock_gettime};
use serde_json::{Value as Json, json};

use super::call::Call;
use super::info::NAME;
use crate::pipeline::{Pipeline, Step, Totals};
use crate::processors::specs;
use crate::protocol::ELASTICSEARCH_VERSION;
use crate::protocol::reply::{self, Reply};

/// Says which scheme the client used. The listener sets it on TLS, as a proxy in front does.
pub const FORWARDED_PROTO: &str = "x-forwarded-proto";

pub fn info(call: &Call) -> Reply {
    let mut names: Vec<&str> = specs().iter().map(|spec| spec.name).collect();
    names.sort_unstable();
    let processors: Json = names.into_iter().map(|name| json!({"type": name})).collect();
    one_node(&[
        ("version", json!(ELASTICSEARCH_VERSION).to_string()),
        ("http", json!({"publish_address": address_used(&call.head.headers)}).to_string()),
        ("ingest", json!({"processors": processors}).to_string()),
    ])
}

/// The address by which the client came, which may be a load balancer's.
fn address_used(headers: &HeaderMap) -> Option<String> {
    let authority = Authority::try_from(headers.get(HOST)?.as_bytes()).ok()?;
    let usual_port = if headers.get(FORWARDED_PROTO).is_some_and(|scheme| scheme == "https") { 443 } else { 80 };
    Some(format!("{}:{}", authority.host(), authority.port_u16().unwrap_or(usual_port)))
}

pub fn stats(call: &Call) -> Reply {
    let snapshot = call.app.pipelines_in_use();
    let all = || snapshot.matching("*").into_iter().map(|stored| &stored.pipeline);
    // Each as text, since the figures of all steps as one tree would take twenty times the memory.
    let as_text = |pipeline: &Pipeline| format!("{}:{}", json!(pipeline.id()), of_pipeline(pipeline));
    let (pipelines, total) =
        (all().map(as_text).collect::<Vec<_>>().join(","), figures(all().map(Pipeline::outermost_totals).sum()));
    one_node(&[
        ("timestamp", jiff::Timestamp::now().as_millisecond().to_string()),
        ("ingest", format!(r#"{{"total":{total},"pipelines":{{{pipelines}}}}}"#)),
    ])
}

pub fn process(_: &Call) -> Reply {
    one_node(&[("process", json!({"cpu": {"total_in_millis": cpu_time().as_millis() as u64}}).to_string())])
}

/// What the process has used since it started.
pub fn cpu_time() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap_or_default()
}

fn of_pipeline(pipeline: &Pipeline) -> Json {
    let of_step = |step: &Step| {
        let info = step.info();
        let name = info.tag.as_ref().map_or_else(|| info.kind.to_owned(), |tag| format!("{}:{tag}", info.kind));
        let kind = if info.condition.is_some() { "conditional" } else { info.kind };
        json!({name: {"type": kind, "stats": figures(pipeline.step_totals(step))}})
    };
    let mut stats = figures(pipeline.totals());
    stats["processors"] = pipeline.steps().iter().map(of_step).collect();
    stats
}

fn figures(Totals { count, failed, time }: Totals) -> Json {
    json!({"count": count, "time_in_millis": time.as_millis() as u64, "current": 0, "failed": failed})
}

/// The answer of a cluster whose only node has `fields`, whose values are JSON text.
fn one_node(fields: &[(&str, String)]) -> Reply {
    let fields: String = fields.iter().map(|(name, value)| format!(r#","{name}":{value}"#)).collect();
    let (counts, node) =
        (json!({"total": 1, "successful": 1, "failed": 0}), format!(r#""name":"{NAME}","roles":["ingest"]"#));
    Ok(reply::of_type(
        reply::JSON,
        format!(r#"{{"_nodes":{counts},"cluster_name":"{NAME}","nodes":{{"{NAME}":{{{node}{fields}}}}}}}"#),
    ))
}
