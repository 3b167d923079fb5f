//! Which pipelines a gateway runs, and which it leaves to the cluster. None runs twice, and none is skipped.

use serde_json::{Value, json};

use super::upstream::{Upstream, created, error};
use super::{NONE, each, letters, marking, ndjson, send};
use crate::server::{Server, eventually};

/// A cluster whose index `logs` has the default pipeline `first` and the final pipeline `last`.
fn cluster() -> Upstream {
    let upstream = Upstream::start();
    ["first", "last", "named"].into_iter().for_each(|id| upstream.has_pipeline(id, marking(id, &[])));
    upstream.has_index("logs", json!({"index.default_pipeline": "first", "index.final_pipeline": "last"}));
    upstream
}

/// A gateway with these pipelines in files.
fn gateway_with(upstream: &Upstream, own: &[(&str, Value)], args: &[&str]) -> Server {
    let folder = tempfile::tempdir().unwrap();
    for (id, definition) in own {
        std::fs::write(folder.path().join(format!("{id}.json")), definition.to_string()).unwrap();
    }
    Server::start_in(folder, &[&["--upstream", &upstream.url, "--pipelines", "."], args].concat())
}

/// The index that a document reaches the cluster with, the pipelines that it has run, and the one that it names.
#[track_caller]
fn forwarded(upstream: &Upstream, gateway: &Server, path: &str) -> Value {
    let items = send(gateway, path, ndjson(&[json!({"index": {}}), json!({})]));
    assert_eq!(items[0]["status"], 201, "{items:?}");
    let request = upstream.batches().pop().unwrap();
    assert!(!request.query.contains("pipeline"));
    let item = request.items().remove(0);
    json!([item["_index"], item["source"]["ran"], item["pipeline"]])
}

fn call(name: &str) -> Value {
    json!({"pipeline": {"name": name, "ignore_missing_pipeline": true}})
}

fn only_in_cluster() -> Value {
    json!({"attachment": {"field": "data"}})
}

#[test]
fn the_named_or_default_pipeline_runs_here_and_the_final_one_there() {
    let upstream = cluster();
    let gateway = upstream.gateway(&[]);
    let forwarded = |path| forwarded(&upstream, &gateway, path);
    assert_eq!(forwarded("/logs/_bulk"), json!(["logs", ["first"], "_none"]));
    assert_eq!(forwarded("/logs/_bulk?pipeline=named"), json!(["logs", ["named"], "_none"]));
    assert_eq!(forwarded("/logs/_bulk?pipeline=_none"), json!(["logs", null, "_none"]));
    assert_eq!(forwarded("/plain/_bulk"), json!(["plain", null, null]));
}

#[test]
fn a_rerouted_document_goes_to_its_last_index() {
    let upstream = cluster();
    upstream.has_pipeline(
        "router",
        marking("router", &[call("named"), call("absent"), json!({"reroute": {"destination": "logs"}})]),
    );
    let ran = ["router", "named", "first"];
    assert_eq!(
        forwarded(&upstream, &upstream.gateway(&[]), "/in/_bulk?pipeline=router"),
        json!(["logs", ran, "_none"])
    );
}

#[test]
fn the_write_index_or_the_template_decides() {
    let upstream = cluster();
    let settings = |id| json!({"settings": {"index.default_pipeline": id}});
    for name in ["alias", "stream"] {
        upstream.has_settings(name, json!({"old": settings("last"), "new": settings("first")}));
    }
    let member = |is_written| json!({"aliases": {"alias": {"is_write_index": is_written}}});
    upstream.set("GET /_alias/alias", 200, json!({"old": member(false), "new": member(true)}));
    let stream = json!({"name": "stream", "indices": [{"index_name": "old"}, {"index_name": "new"}]});
    upstream.set("GET /_data_stream/stream", 200, json!({"data_streams": [stream]}));
    upstream.set("POST /_index_template/_simulate_index/absent", 200, json!({"template": settings("first")}));
    upstream.set(
        "GET /_template",
        200,
        json!({"t": {"index_patterns": ["leg*"], "settings": {"index": {"default_pipeline": "first"}}}}),
    );
    let gateway = upstream.gateway(&[]);
    for name in ["alias", "stream", "absent", "legacy"] {
        assert_eq!(forwarded(&upstream, &gateway, &format!("/{name}/_bulk")), json!([name, ["first"], "_none"]));
    }
}

#[test]
fn its_own_pipelines_and_rules_come_first() {
    let upstream = cluster();
    let own = [("named", marking("own", &[])), ("finish", marking("finish", &[]))];
    let gateway = gateway_with(
        &upstream,
        &own,
        &["--index-pipelines", "{pattern: logs, default_pipeline: named, final_pipeline: finish}"],
    );
    assert_eq!(forwarded(&upstream, &gateway, "/logs/_bulk"), json!(["logs", ["own", "finish"], "_none"]));
}

#[test]
fn a_change_in_the_cluster_is_followed() {
    let upstream = cluster();
    let gateway = upstream.gateway(&["--upstream-refresh", "50ms"]);
    let ran = || forwarded(&upstream, &gateway, "/logs/_bulk")[1].take();
    assert_eq!(ran(), json!(["first"]));
    upstream.has_pipeline("first", marking("changed", &[]));
    eventually("the new version", || ran() == json!(["changed"]));
    upstream.has_index("logs", json!({"index.default_pipeline": "named"}));
    eventually("the new setting", || ran() == json!(["named"]));
}

#[test]
fn answers_are_remembered_until_a_change_goes_through_the_gateway() {
    let upstream = cluster();
    let gateway = upstream.gateway(&["--upstream-refresh", "1h"]);
    let ran = || forwarded(&upstream, &gateway, "/logs/_bulk")[1].take();
    assert_eq!([ran(), ran()], [json!(["first"]), json!(["first"])]);
    assert_eq!((upstream.seen("GET /_ingest").len(), upstream.seen("GET /logs").len()), (1, 1));

    upstream.rule(|seen| seen.call.starts_with("PUT").then(|| (200, json!({"acknowledged": true}))));
    upstream.has_pipeline("first", marking("changed", &[]));
    gateway.put_pipeline("first", &marking("changed", &[]));
    assert_eq!(ran(), json!(["changed"]));
    upstream.has_index("logs", json!({"index.default_pipeline": "named"}));
    gateway.call("PUT", "/logs/_settings", &json!({"default_pipeline": "named"}));
    assert_eq!(ran(), json!(["named"]));
}

#[test]
fn what_cannot_run_or_be_read_here_is_left_to_the_cluster_untouched() {
    let upstream = cluster();
    upstream.has_pipeline("first", marking("first", &[only_in_cluster()]));
    upstream.has_pipeline("caller", marking("caller", &[call("first")]));
    upstream.has_pipeline("by-template", marking("by-template", &[call("first{{nothing}}")]));
    upstream.has_pipeline("geo", marking("geo", &[json!({"geoip": {"field": "ip", "ignore_missing": true}})]));
    upstream.set("GET /_ingest/pipeline/hidden", 403, error(403, "security_exception"));
    let gateway = upstream.gateway(&[]);
    assert_eq!(forwarded(&upstream, &gateway, "/logs/_bulk"), json!(["logs", null, "first"]));
    for id in ["caller", "by-template", "geo", "hidden", "absent"] {
        assert_eq!(forwarded(&upstream, &gateway, &format!("/logs/_bulk?pipeline={id}")), json!(["logs", null, id]));
    }
}

#[test]
fn a_pipeline_that_can_run_wholly_in_neither_place_fails_and_skips_nothing() {
    let upstream = cluster();
    upstream.has_pipeline("theirs", marking("theirs", &[only_in_cluster()]));
    upstream.has_pipeline("calls-own", marking("calls-own", &[only_in_cluster(), call("own")]));
    upstream.has_pipeline("calls-both", marking("calls-both", &[call("own"), call("theirs")]));
    upstream.has_pipeline("calls-copy", marking("calls-copy", &[only_in_cluster(), call("named")]));
    let own = [
        ("own", marking("own", &[])),
        ("calls-theirs", marking("", &[call("theirs")])),
        ("named", marking("named", &[])),
    ];
    let gateway = gateway_with(&upstream, &own, &[]);
    let lines = ["calls-own", "calls-both", "calls-theirs"].map(|id| [json!({"index": {"pipeline": id}}), json!({})]);
    let items = send(&gateway, "/logs/_bulk", ndjson(lines.as_flattened()));
    assert_eq!(each(&items, "/status"), json!([400, 400, 400]));
    assert!(items.iter().all(|item| item["error"]["reason"].as_str().unwrap().contains("only the gateway has")));
    assert_eq!((letters(&gateway).len(), upstream.items().len()), (3, 0));
    assert_eq!(forwarded(&upstream, &gateway, "/logs/_bulk?pipeline=calls-copy"), json!(["logs", null, "calls-copy"]));
}

#[test]
fn a_file_that_is_a_copy_of_the_clusters_pipeline_can_be_left_to_the_cluster() {
    let (upstream, copy) = (cluster(), marking("copy", &[call("theirs")]));
    upstream.has_pipeline("theirs", marking("theirs", &[only_in_cluster()]));
    upstream.has_pipeline("copy", copy.clone());
    let gateway = gateway_with(&upstream, &[("copy", copy)], &[]);
    assert_eq!(forwarded(&upstream, &gateway, "/logs/_bulk?pipeline=copy"), json!(["logs", null, "copy"]));
}

#[test]
fn a_pipeline_that_the_cluster_cannot_take_over_runs_here_without_a_database() {
    let (upstream, geoip) = (cluster(), json!({"geoip": {"field": "ip", "ignore_missing": true}}));
    upstream.has_pipeline("geo", marking("geo", std::slice::from_ref(&geoip)));
    upstream.has_pipeline("outer", marking("outer", &[geoip, call("own")]));
    upstream.has_pipeline("theirs", marking("theirs", &[call("geo")]));
    let gateway = gateway_with(&upstream, &[("own", marking("own", &[call("geo")]))], &[]);
    let forwarded = |id| forwarded(&upstream, &gateway, &format!("/logs/_bulk?pipeline={id}"));
    assert_eq!(forwarded("own"), json!(["logs", ["own", "geo"], "_none"]));
    assert_eq!(forwarded("outer"), json!(["logs", ["outer", "own", "geo"], "_none"]));
    assert_eq!(forwarded("theirs"), json!(["logs", null, "theirs"]));
}

fn fail() -> Value {
    json!({"fail": {"message": "no"}})
}

#[test]
fn where_the_clusters_pipeline_fails_here_the_cluster_gets_the_original() {
    let upstream = cluster();
    let lacking = json!({"script": {"source": "def m = /a/.matcher('a'); m.region(0, 1)", "ignore_failure": true}});
    upstream.has_pipeline("first", marking("first", &[fail()]));
    upstream.has_pipeline("lacking", marking("lacking", &[lacking]));
    upstream.has_pipeline("router", marking("router", &[json!({"reroute": {"destination": "logs"}})]));
    let gateway = upstream.gateway(&[]);
    assert_eq!(forwarded(&upstream, &gateway, "/logs/_bulk"), json!(["logs", null, "first"]));
    for id in ["lacking", "router"] {
        assert_eq!(forwarded(&upstream, &gateway, &format!("/in/_bulk?pipeline={id}")), json!(["in", null, id]));
    }
    assert_eq!((gateway.metric("gateway_fallbacks_total"), letters(&gateway).len()), (3.0, 0));
}

#[test]
fn a_failed_document_never_goes_past_a_pipeline_that_only_the_gateway_has() {
    let upstream = cluster();
    let moves = json!({"set": {"field": "_index", "value": "masked"}});
    upstream.has_pipeline("first", marking("first", &[fail()]));
    upstream.has_pipeline("calls-mask", marking("", &[fail(), call("mask")]));
    upstream.has_pipeline("may-call-mask", marking("", &[fail(), call("ma{{rest}}")]));
    upstream.has_pipeline("moves", marking("", &[fail(), moves]));
    let router = marking("router", &[json!({"reroute": {"destination": "logs"}})]);
    let own = [("mask", marking("mask", &[])), ("own", marking("own", &[fail()])), ("router", router)];
    let gateway = gateway_with(&upstream, &own, &["--index-pipelines", "{pattern: masked, final_pipeline: mask}"]);
    for path in ["calls-mask", "may-call-mask", "moves", "own"].map(|id| format!("/in/_bulk?pipeline={id}")) {
        assert_eq!(send(&gateway, &path, "{\"index\":{}}\n{}\n")[0]["error"]["reason"], "no", "{path}");
    }
    assert_eq!(send(&gateway, "/masked/_bulk?pipeline=first", "{\"index\":{}}\n{}\n")[0]["status"], 400);
    assert_eq!((letters(&gateway).len(), upstream.items().len()), (5, 0));
    assert_eq!(forwarded(&upstream, &gateway, "/in/_bulk?pipeline=router"), json!(["logs", ["router"], "first"]));
}

#[test]
fn a_wired_stream_is_named_no_pipeline() {
    let upstream = Upstream::elasticsearch();
    upstream.has_pipeline("first", marking("first", &[]));
    upstream.set("GET /_streams/status", 200, json!({"logs.ecs": {"enabled": true}, "logs.otel": {"enabled": false}}));
    ["logs.ecs", "logs.otel"]
        .iter()
        .for_each(|name| upstream.has_index(name, json!({"index.default_pipeline": "first"})));
    let gateway = upstream.gateway(&[]);
    assert_eq!(forwarded(&upstream, &gateway, "/logs.ecs/_bulk"), json!(["logs.ecs", null, null]));
    assert_eq!(forwarded(&upstream, &gateway, "/logs.otel/_bulk"), json!(["logs.otel", ["first"], "_none"]));
}

#[test]
fn look_ups_come_before_the_run_so_that_no_step_runs_twice() {
    let upstream = cluster();
    upstream.has_pipeline("outer", marking("outer", &[call("inner")]));
    upstream.has_pipeline("inner", marking("inner", &[call("named"), call("absent")]));
    let gateway = upstream.gateway(&[]);
    assert_eq!(forwarded(&upstream, &gateway, "/in/_bulk?pipeline=outer")[1], json!(["outer", "inner", "named"]));
    let stats = gateway.call("GET", "/_nodes/stats/ingest", NONE).1["nodes"]["ingestd"]["ingest"]["pipelines"].take();
    assert_eq!(stats["outer"]["processors"][0]["append"]["stats"]["count"], 1);
}

#[test]
fn a_batch_for_many_new_indices_outlasts_the_deadline_and_asks_once_for_what_they_share() {
    let upstream = Upstream::start();
    upstream.rule(|seen| {
        std::thread::sleep(std::time::Duration::from_millis(seen.call.contains("_settings").into()));
        (seen.call == "POST /_bulk").then(|| seen.answer_each(created))
    });
    let gateway = upstream.gateway(&["--output-deadline", "1s", "--upstream-refresh", "1h"]);
    let lines: Vec<_> = (0..1500).flat_map(|n| [json!({"index": {"_index": format!("new-{n}")}}), json!({})]).collect();
    assert_eq!(each(&send(&gateway, "/_bulk", ndjson(&lines)), "/status"), json!(vec![201; 1500]));
    assert_eq!((upstream.items().len(), upstream.seen("GET /_template").len()), (1500, 1));
}

#[test]
fn a_refusal_is_remembered_for_each_credential_and_answers_are_renewed_without_traffic() {
    let upstream = cluster();
    let is_reader = |seen: &super::upstream::Seen| seen.header("authorization") == "ApiKey reader";
    upstream.rule(move |seen| (seen.call.starts_with("GET /_ingest") && !is_reader(seen)).then(|| (403, json!({}))));
    let gateway = upstream.gateway(&["--upstream-refresh", "2s"]);
    let send_with = |key: &str| {
        let request =
            gateway.request("POST", "/in/_bulk?pipeline=named").header("authorization", format!("ApiKey {key}"));
        assert_eq!(request.body("{\"index\":{}}\n{}\n").send().unwrap().status(), 200);
    };
    ["a", "b", "c", "a", "b", "c", "a"].into_iter().for_each(send_with);
    assert_eq!(upstream.seen("GET /_ingest").len(), 3);
    send_with("reader");
    eventually("renewals", || upstream.seen("GET /_ingest").iter().filter(|seen| is_reader(seen)).count() >= 3);
}

#[test]
fn each_pipelines_place_and_reason_is_in_the_metrics_and_at_an_endpoint() {
    let upstream = cluster();
    upstream.has_pipeline("theirs", marking("theirs", &[only_in_cluster()]));
    upstream.has_pipeline("geo", marking("geo", &[json!({"geoip": {"field": "ip"}})]));
    upstream.has_pipeline("caller", marking("caller", &[call("theirs")]));
    let gateway = gateway_with(&upstream, &[("own", marking("own", &[]))], &["--upstream-refresh", "1h"]);
    forwarded(&upstream, &gateway, "/logs/_bulk");
    forwarded(&upstream, &gateway, "/logs/_bulk?pipeline=caller");
    assert_eq!(gateway.call("GET", "/_gateway/pipelines/geo", NONE).1["geo"]["reason"], "missing_database");
    let places = gateway.call("GET", "/_gateway/pipelines", NONE).1;
    for (id, runs_in, reason) in [
        ("own", "gateway", "file"),
        ("first", "gateway", "same_results"),
        ("caller", "gateway", "calls_cluster_pipeline"),
        ("theirs", "cluster", "unsupported"),
        ("last", "cluster", "final_pipeline"),
    ] {
        assert_eq!([&places[id]["runs_in"], &places[id]["reason"]], [runs_in, reason], "{id}");
        let sample = format!(r#"gateway_pipeline_info{{pipeline="{id}",runs_in="{runs_in}",reason="{reason}"}}"#);
        assert_eq!(gateway.metric(&sample), 1.0);
    }
}
