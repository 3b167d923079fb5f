//! A pipeline that the cluster cannot run is stored there all the same, so that replicas and restarts agree.

use serde_json::{Value, json};

use super::upstream::Upstream;
use super::{NONE, batch, each, marking, send};

const PIPELINE: &str = "/_ingest/pipeline/p";

fn masking(name: &str) -> Value {
    let mut definition = marking(name, &[json!({"redact": {"field": "n", "patterns": ["%{IP:ip}"]}})]);
    (definition["version"], definition["_meta"]) = (json!(3), json!({"team": "é"}));
    definition
}

fn cluster() -> Upstream {
    let upstream = Upstream::start();
    upstream.keeps_pipelines();
    upstream
}

#[test]
fn every_replica_runs_the_last_version_and_the_cluster_fails_what_bypasses_them() {
    let upstream = cluster();
    let first = upstream.gateway(&[]);
    first.put_pipeline("p", &marking("plain", &[]));
    let answer = first.request("PUT", PIPELINE).json(&masking("masking")).send().unwrap();
    assert!(answer.status() == 200 && answer.headers()["warning"].to_str().unwrap().contains("placeholder"));
    let stored: Value = serde_json::from_str(&upstream.seen("PUT").pop().unwrap().body).unwrap();
    assert_eq!((stored["processors"].as_array().unwrap().len(), &stored["version"]), (1, &json!(3)));
    assert!(stored["processors"][0]["fail"]["message"].as_str().unwrap().contains("only ingestd can run"));

    for gateway in [first, upstream.gateway(&[])] {
        send(&gateway, "/_bulk?pipeline=p", batch(["from 10.0.0.1"]));
        assert_eq!(upstream.items().pop().unwrap()["source"], json!({"n": "from <ip>", "ran": ["masking"]}));
        assert_eq!(gateway.call("GET", PIPELINE, NONE).1, json!({"p": masking("masking")}));
        assert_eq!(gateway.call("GET", "/_ingest/pipeline?summary", NONE).1, json!({"p": {}}));
    }
}

#[test]
fn a_version_that_the_cluster_takes_replaces_the_placeholder_and_a_delete_removes_it() {
    let upstream = cluster();
    let gateway = upstream.gateway(&[]);
    for definition in [masking("masking"), marking("plain", &[]), masking("again")] {
        gateway.put_pipeline("p", &definition);
        send(&gateway, "/_bulk?pipeline=p", batch(["x"]));
    }
    assert_eq!(each(&upstream.items(), "/source/ran/0"), json!(["masking", "plain", "again"]));
    assert_eq!(gateway.call("DELETE", PIPELINE, NONE).0, 200);
    assert_eq!(gateway.call("GET", PIPELINE, NONE).0, 404);
}

#[test]
fn one_that_runs_in_neither_place_is_refused_with_both_reasons() {
    let upstream = cluster();
    let (status, answer) = upstream.gateway(&[]).call("PUT", PIPELINE, &json!({"processors": [{"redact": {}}]}));
    assert_eq!((status, &answer["error"]["reason"]), (400, &json!("upstream says no")));
    assert!(answer["error"]["in_gateway"]["reason"].as_str().unwrap().contains("required"), "{answer}");
    assert_eq!(upstream.seen("PUT").len(), 1);
}

#[test]
fn a_final_pipeline_and_what_it_calls_cannot_become_a_placeholder() {
    let upstream = cluster();
    let settings = json!({"settings": {"index": {"final_pipeline": "last"}}});
    upstream.set(
        "GET /_component_template",
        200,
        json!({"component_templates": [{"component_template": {"template": settings}}]}),
    );
    let gateway = upstream.gateway(&[]);
    gateway.put_pipeline("last", &json!({"processors": [{"pipeline": {"name": "p"}}]}));
    for (id, says) in [("last", "it is the final pipeline of a component template"), ("p", "it is called by [last]")] {
        let (status, answer) = gateway.call("PUT", &format!("/_ingest/pipeline/{id}"), &masking(id));
        assert!(status == 400 && answer["error"]["reason"].as_str().unwrap().contains(says), "{answer}");
    }
    gateway.put_pipeline("other", &masking("other"));
}

#[test]
fn a_document_is_not_left_to_a_pipeline_that_could_call_a_placeholder() {
    let upstream = cluster();
    let gateway = upstream.gateway(&[]);
    gateway.put_pipeline("mask-a", &masking("mask"));
    for name in ["mask-a", "mask-{{kind}}"] {
        let call = json!({"pipeline": {"name": name, "ignore_failure": true}});
        gateway.put_pipeline("p", &json!({"processors": [{"attachment": {"field": "data"}}, call]}));
        let reason = send(&gateway, "/_bulk?pipeline=p", batch([1])).remove(0)["error"]["reason"].to_string();
        assert!(reason.contains("[mask-a], which only the gateway has"), "{reason}");
    }
    assert!(upstream.items().is_empty());
}
