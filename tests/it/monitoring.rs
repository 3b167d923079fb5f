//! Figures, liveness and readiness.

use serde_json::{Value, json};

use crate::server::Server;

const NONE: &Value = &Value::Null;

/// Has run four documents: one was dropped, one failed in `inner`, and two were delivered.
fn after_four_documents() -> Server {
    let server = Server::start(&[]);
    server.put_pipeline("inner", &json!([{"convert": {"field": "n", "type": "long", "tag": "number"}}]));
    server.put_pipeline("outer", &json!([{"drop": {"if": "ctx.n == 'skip'"}}, {"pipeline": {"name": "inner"}}]));
    let batch = ["1", "skip", "x", "2"].map(|n| format!("{{\"index\":{{}}}}\n{{\"n\":\"{n}\"}}\n")).concat();
    assert_eq!(server.send("POST", "/logs/_bulk?pipeline=outer", "application/x-ndjson", batch).0, 200);
    server
}

#[test]
fn node_stats_count_each_pipeline_and_processor() {
    let server = after_four_documents();
    let (_, stats) = server.call("GET", "/_nodes/stats/ingest?filter_path=-**.time_in_millis,-**.current", NONE);
    let expected = json!({
        "total": {"count": 4, "failed": 1},
        "pipelines": {
            "inner": {"count": 3, "failed": 1, "processors": [
                {"convert:number": {"type": "convert", "stats": {"count": 3, "failed": 1}}},
            ]},
            "outer": {"count": 4, "failed": 1, "processors": [
                {"drop": {"type": "conditional", "stats": {"count": 1, "failed": 0}}},
                {"pipeline": {"type": "pipeline", "stats": {"count": 3, "failed": 1}}},
            ]},
        },
    });
    assert_eq!(stats["nodes"]["ingestd"]["ingest"], expected);
}

#[test]
fn node_stats_tell_the_cpu_time_used() {
    let (_, stats) = after_four_documents().call("GET", "/_nodes/_local/stats/process", NONE);
    assert!(stats["nodes"]["ingestd"]["process"]["cpu"]["total_in_millis"].is_u64(), "{stats}");
}

#[test]
fn metrics_count_documents_and_requests() {
    let server = after_four_documents();
    server.put_pipeline("a%22%5C%0Ab", &json!([]));
    assert_eq!(server.call("GET", "/_ingest/pipeline/absent", NONE).0, 404);
    for (sample, value) in [
        (r#"http_request_duration_seconds_bucket{le="+Inf"}"#, 5),
        ("http_request_duration_seconds_count", 6),
        (r#"http_requests_total{status="404"}"#, 1),
        (r#"documents_total{outcome="delivered"}"#, 2),
        (r#"documents_total{outcome="dropped"}"#, 1),
        (r#"documents_total{outcome="failed"}"#, 1),
        ("dead_letters_total", 1),
        (r#"pipeline_documents_total{pipeline="inner"}"#, 3),
        (r#"pipeline_failures_total{pipeline="outer"}"#, 1),
        (r#"pipeline_documents_total{pipeline="a\"\\\nb"}"#, 0),
    ] {
        assert_eq!(server.metric(sample), f64::from(value), "{sample}");
    }
    assert!(server.metric("cpu_seconds_total") > 0.0);
}

#[test]
fn a_server_whose_output_fails_is_live_but_not_ready() {
    let server = Server::start(&["--output", "file:out/logs.ndjson"]);
    let write = || server.request("POST", "/logs/_doc").body("{}").send().is_ok();
    let state = || {
        let colour = server.call("GET", "/_cluster/health", NONE).1["status"].take();
        (server.call("GET", "/_health/live", NONE).0, server.call("GET", "/_health/ready", NONE).0, colour)
    };
    assert_eq!(state(), (200, 200, json!("green")));
    std::fs::rename(server.path("out"), server.path("away")).unwrap();
    std::fs::write(server.path("out"), "").unwrap();
    crate::server::eventually("the fault to show", || !write() && state() == (200, 503, json!("red")));
    std::fs::remove_file(server.path("out")).unwrap();
    std::fs::rename(server.path("away"), server.path("out")).unwrap();
    assert!(write());
    assert_eq!(state(), (200, 200, json!("green")));
}
