//! What a gateway forwards, proxies and answers itself.

use serde_json::{Value, json};

use super::upstream::{Upstream, created, error};
use super::{NONE, batch, each, letters, marking, ndjson, numeric, send};

const PIPELINE: &str = "/_ingest/pipeline/p";

fn acknowledged() -> Value {
    json!({"acknowledged": true})
}

#[test]
fn metadata_updates_and_deletes_reach_the_cluster_in_the_form_that_it_takes() {
    let set = |field, value| json!({"set": {"field": field, "value": value}});
    let lines = [
        json!({"create": {"_type": "_doc", "dynamic_templates": {"a": "b"}, "require_data_stream": true}}),
        json!({"n": 1}),
        json!({"update": {"_id": "2", "retry_on_conflict": 3}}),
        json!({"doc": {"n": 2}}),
        json!({"delete": {"_id": "3", "if_seq_no": 4, "if_primary_term": 5}}),
    ];
    for (upstream, is_elasticsearch) in [(Upstream::start(), false), (Upstream::elasticsearch(), true)] {
        upstream.has_pipeline("p", json!({"processors": [set("_id", "one"), set("_routing", "r")]}));
        send(&upstream.gateway(&[]), "/logs/_bulk?pipeline=p&refresh=true&require_data_stream=true", ndjson(&lines));
        let mut first = json!({"op": "create", "_index": "logs", "_id": "one", "routing": "r", "pipeline": "_none", "source": {"n": 1}});
        let mut query = "refresh=true";
        if is_elasticsearch {
            (first["dynamic_templates"], first["require_data_stream"]) = (json!({"a": "b"}), json!(true));
            query = "refresh=true&require_data_stream=true";
        }
        let expected = [
            first,
            json!({"op": "update", "_index": "logs", "_id": "2", "pipeline": "p", "retry_on_conflict": 3, "source": {"doc": {"n": 2}}}),
            json!({"op": "delete", "_index": "logs", "_id": "3", "pipeline": "p", "if_seq_no": 4, "if_primary_term": 5}),
        ];
        assert_eq!(upstream.items(), expected);
        assert_eq!(upstream.seen("POST /_bulk")[0].query, format!("{query}&timeout=25000ms"));
    }
}

#[test]
fn a_single_document_is_answered_with_the_result_of_the_cluster() {
    let upstream = Upstream::start();
    let gateway = upstream.gateway(&[]);
    let answer = gateway.call("POST", "/logs/_doc", &json!({"n": 1}));
    assert_eq!(answer, (201, json!({"_index": "logs", "_id": "doc-1", "result": "created"})));
    gateway.call("PUT", "/logs/_doc/2", &json!({"n": 2}));
    gateway.call("PUT", "/logs/_doc/3?op_type=CREATE", &json!({"n": 3}));
    assert_eq!(each(&upstream.items(), "/op"), json!(["create", "index", "create"]), "a data stream takes only create");
    assert_eq!(gateway.call("PUT", "/logs/_doc/4?op_type=bogus", &json!({})).0, 400);
    upstream.on("POST /_bulk", |seen| seen.answer_each(|_| error(409, "version_conflict_engine_exception")));
    assert_eq!(gateway.call("PUT", "/logs/_create/1", &json!({"n": 1})).0, 409);
}

#[test]
fn every_other_request_is_proxied() {
    let upstream = Upstream::start();
    upstream.set("POST /a%2Fb/_search", 418, json!({"hits": 1}));
    let gateway = upstream.gateway(&[]);
    let request = gateway.request("POST", "/a%2Fb/_search?q=a%20b&filter_path=x").body("{\"size\":1}");
    let request = request.header("content-type", "application/vnd.elasticsearch+json; compatible-with=9");
    let answer = request.header("x-forwarded-for", "10.0.0.1").send().unwrap();
    assert_eq!(
        (answer.status().as_u16(), answer.headers()["x-elastic-product"].as_bytes()),
        (418, b"Elasticsearch".as_slice())
    );
    assert_eq!(answer.text().unwrap(), r#"{"hits":1}"#);
    let seen = upstream.seen("POST").remove(0);
    assert_eq!([&seen.query, &seen.body], ["q=a%20b&filter_path=x", "{\"size\":1}"]);
    assert_eq!([seen.header("content-type"), seen.header("x-forwarded-for")], ["application/json", ""]);
}

#[test]
fn elastics_shippers_can_start_against_opensearch_and_do_not_discover_its_nodes() {
    let upstream = Upstream::start();
    let gateway = upstream.gateway(&[]);
    let get = |path| gateway.call("GET", path, NONE).1;
    assert!(get("/")["version"]["number"].as_str().unwrap().starts_with("9."));
    assert_eq!(get("/_license")["license"]["status"], "active");
    assert_eq!(gateway.call("PUT", "/_ilm/policy/filebeat", &json!({"policy": {}})), (200, acknowledged()));
    assert_eq!(get("/_nodes/http")["nodes"]["ingestd"]["http"]["publish_address"], gateway.url["http://".len()..]);

    let upstream = Upstream::elasticsearch();
    upstream.set("GET /_license", 200, json!({"license": {"type": "gold"}}));
    let gateway = upstream.gateway(&[]);
    assert_eq!(gateway.call("GET", "/", NONE).1["version"]["number"], "8.19.0");
    assert_eq!(gateway.call("GET", "/_license", NONE).1["license"]["type"], "gold");
}

#[test]
fn a_pipeline_is_stored_and_deleted_upstream_with_the_credentials_of_the_client() {
    let upstream = Upstream::start();
    let gateway = upstream.gateway(&["--upstream-authorization", "ApiKey gateway"]);
    for method in ["PUT", "DELETE"] {
        upstream.set(&format!("{method} {PIPELINE}"), 200, acknowledged());
        let answer = gateway.request(method, PIPELINE).header("authorization", "ApiKey client").json(&numeric()).send();
        assert_eq!(answer.unwrap().json::<Value>().unwrap(), acknowledged());
        assert_eq!(upstream.seen(method)[0].header("authorization"), "ApiKey client");
        assert_eq!(gateway.metric("pipelines"), 0.0);
    }
    assert_eq!(upstream.seen("PUT")[0].body, numeric().to_string());
}

#[test]
fn a_pipeline_that_is_refused_for_another_reason_is_not_kept() {
    let upstream = Upstream::start();
    let gateway = upstream.gateway(&[]);
    for (status, kind) in [
        (401, "security_exception"),
        (403, "security_exception"),
        (400, "illegal_argument_exception"),
        (503, "master_not_discovered_exception"),
    ] {
        upstream.set(&format!("PUT {PIPELINE}"), status, error(status, kind));
        assert_eq!(gateway.call("PUT", PIPELINE, &numeric()), (status, error(status, kind)));
    }
    assert_eq!(gateway.metric("pipelines"), 0.0);
}

#[test]
fn a_simulation_runs_here_unless_only_the_cluster_can_run_it() {
    let upstream = Upstream::start();
    upstream.has_pipeline("p", marking("p", &[]));
    upstream.has_pipeline("theirs", json!({"processors": [{"attachment": {"field": "data"}}]}));
    upstream.has_index("logs", json!({"index.final_pipeline": "p"}));
    upstream.set("POST /_ingest/pipeline/theirs/_simulate", 200, json!({"docs": "from the cluster"}));
    let gateway = upstream.gateway(&[]);
    let docs = |path| gateway.call("POST", path, &json!({"docs": [{"_source": {}}]})).1["docs"].take();
    assert_eq!(docs("/_ingest/pipeline/p/_simulate")[0]["doc"]["_source"], json!({"ran": ["p"]}));
    assert_eq!(docs("/_ingest/logs/_simulate")[0]["doc"]["executed_pipelines"], json!(["p"]));
    assert_eq!(docs("/_ingest/pipeline/theirs/_simulate"), "from the cluster");
}

#[test]
fn what_the_gateway_does_not_know_is_passed_on_for_the_cluster_to_judge() {
    let upstream = Upstream::elasticsearch();
    let gateway = upstream.gateway(&[]);
    let lines = [json!({"index": {"_index": "Current-Alias", "novel": {"a": 1}}, "attempts": 0}), json!({"n": 1})];
    let request = gateway.request("POST", "/_bulk?novel=a%26b&timeout=2s&format=json").body(ndjson(&lines));
    let request = request.header("es-client-authentication", "SharedSecret s").header("x-novel", "1");
    assert_eq!(request.header("x-proxy-user", "admin").send().unwrap().status(), 200);
    let seen = upstream.batches().remove(0);
    assert_eq!(
        seen.items(),
        [json!({"op": "index", "_index": "Current-Alias", "novel": {"a": 1}, "source": {"n": 1}})]
    );
    assert_eq!(seen.query, "novel=a%26b&timeout=2s");
    assert_eq!(
        ["es-client-authentication", "x-novel", "x-proxy-user"].map(|name| seen.header(name)),
        ["SharedSecret s", "1", ""]
    );

    gateway.request("POST", "/_prometheus/write").header("content-encoding", "snappy").body("packed").send().unwrap();
    let seen = upstream.seen("POST /_prometheus").remove(0);
    assert_eq!([seen.header("content-encoding"), &seen.body], ["snappy", "packed"]);
}

#[test]
fn an_action_that_the_cluster_refuses_a_request_for_fails_alone_and_a_parameter_fails_the_request() {
    let upstream = Upstream::start();
    upstream.on("POST /_bulk", |seen| match seen.body.contains("colour") || seen.query.contains("colour") {
        true => (400, error(400, "illegal_argument_exception")),
        false => seen.answer_each(created),
    });
    let gateway = upstream.gateway(&[]);
    let bad = ndjson(&[json!({"index": {"_index": "logs", "colour": 1}}), json!({})]);
    assert_eq!(each(&send(&gateway, "/_bulk", batch([1]) + &bad + &batch([2])), "/status"), json!([201, 400, 201]));
    assert_eq!(gateway.send("POST", "/_bulk?colour=1", super::NDJSON, batch([1, 2])).0, 400);
    assert_eq!(letters(&gateway).len(), 1);
    crate::server::eventually("the refusal to be logged", || gateway.log().contains("a batch was refused"));
}

#[test]
fn executed_pipelines_and_dynamic_templates_join_those_of_the_cluster_and_the_action() {
    let upstream = Upstream::elasticsearch();
    upstream.has_pipeline("p", json!({"processors": [{"set": {"field": "_dynamic_templates", "value": {"b": "tb"}}}]}));
    upstream.on("POST /_bulk", |seen| seen.answer_each(|_| json!({"status": 201, "executed_pipelines": ["final"]})));
    let lines = [json!({"index": {"dynamic_templates": {"a": "ta"}}}), json!({})];
    let items = send(&upstream.gateway(&[]), "/logs/_bulk?pipeline=p&list_executed_pipelines=true", ndjson(&lines));
    assert_eq!(items[0]["executed_pipelines"], json!(["p", "final"]));
    assert_eq!(upstream.items()[0]["dynamic_templates"], json!({"a": "ta", "b": "tb"}));
}
