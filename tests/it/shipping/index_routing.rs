//! Which pipelines run on a server that stands alone, in `_bulk` and in `/_ingest/_simulate`.

use serde_json::{Value, json};

use super::{NONE, each, marking, ndjson, output, send, with_envelopes};
use crate::server::Server;

/// The indices `a` and `b` each have a default and a final pipeline.
fn with_two_indices() -> Server {
    let rules = ["a", "b"].map(|index| {
        json!({"pattern": format!("{index}*"), "default_pipeline": format!("{index}-default"), "final_pipeline": format!("{index}-final")})
    });
    let server = with_envelopes(&["--index-pipelines", &json!(rules).to_string()]);
    for id in ["a-default", "a-final", "b-default", "b-final", "action", "url"] {
        server.put_pipeline(id, &marking(id, &[]));
    }
    server
}

/// The index that a document ends in and the pipelines that it ran, or else its error.
fn journey(server: &Server, path: &str, action: Value) -> Value {
    let item = send(server, path, ndjson(&[json!({"index": action}), json!({})])).remove(0);
    if let Some(error) = item.get("error") {
        assert_eq!(item["status"], 400);
        return error["reason"].clone();
    }
    let written = output(server).pop().unwrap();
    assert_eq!(written["_index"], item["_index"]);
    json!([written["_index"], written["_source"]["ran"]])
}

#[test]
fn the_action_comes_before_the_url_and_that_before_the_default_and_the_final_always_runs() {
    let server = with_two_indices();
    for (query, pipeline, ran) in [
        ("", json!(null), json!(["a-default", "a-final"])),
        ("?pipeline=url", json!(null), json!(["url", "a-final"])),
        ("?pipeline=url", json!("action"), json!(["action", "a-final"])),
        ("?pipeline=_none", json!(null), json!(["a-final"])),
        ("?pipeline=_none", json!("action"), json!(["action", "a-final"])),
        ("?pipeline=url", json!("_none"), json!(["a-final"])),
        ("", json!("a-final"), json!(["a-final", "a-final"])),
    ] {
        assert_eq!(journey(&server, &format!("/a/_bulk{query}"), json!({"pipeline": pipeline})), json!(["a", ran]));
    }
    assert_eq!(journey(&server, "/c/_bulk", json!({})), json!(["c", null]));
}

#[test]
fn only_reroute_brings_in_the_default_pipeline_of_the_new_index() {
    let server = with_two_indices();
    let set_index = || json!({"set": {"field": "_index", "value": "b"}});
    let reroute = |index| json!({"reroute": {"destination": index}});
    let after = |id, step| {
        server.put_pipeline(id, &marking(id, &[step]));
        journey(&server, "/a/_bulk", json!({"_id": "1"}))
    };
    assert_eq!(after("a-default", set_index()), json!(["b", ["a-default", "b-final"]]));
    assert_eq!(after("a-default", reroute("b")), json!(["b", ["a-default", "b-default", "b-final"]]));
    assert_eq!(
        after("b-default", reroute("a")),
        "index cycle detected while processing pipeline [b-default] for document [1]: [a, b, a]"
    );
    server.put_pipeline("a-default", &marking("a-default", &[]));
    assert_eq!(
        after("a-final", set_index()),
        "final pipeline [a-final] can't change the target index (from [a] to [b]) for document [1]"
    );
}

#[test]
fn templates_name_the_pipelines_of_the_indices_that_they_cover() {
    let server = with_two_indices();
    let put = |path: &str, definition: Value| assert_eq!(server.call("PUT", path, &definition).0, 200, "{path}");
    let ran = |index: &str| journey(&server, "/_bulk", json!({"_index": index}))[1].take();
    put("/_template/old", json!({"index_patterns": "*", "settings": {"index": {"default_pipeline": "url"}}}));
    assert_eq!(ran("logs-1"), json!(["url"]));

    put("/_component_template/last", json!({"template": {"settings": {"index.final_pipeline": "b-final"}}}));
    let template = |pattern, priority, pipeline| {
        let settings = json!({"default_pipeline": pipeline});
        json!({"index_patterns": [pattern], "priority": priority, "composed_of": ["last"], "template": {"settings": settings}})
    };
    put("/_index_template/narrow", template("logs-1*", 2, "action"));
    put("/_index_template/wide", template("logs-*", 1, "b-default"));
    assert_eq!((ran("logs-1"), ran("logs-2")), (json!(["action", "b-final"]), json!(["b-default", "b-final"])));
    assert_eq!(ran("a"), json!(["a-default", "a-final"]), "the settings come before any template");

    let listed = json!({"index_templates": [{"name": "wide", "index_template": template("logs-*", 1, "b-default")}]});
    assert_eq!(server.call("GET", "/_index_template/w*", NONE), (200, listed));
    assert_eq!(server.call("PUT", "/_index_template/wide?create=true", &template("x", 1, "y")).0, 400);
    let exists = || server.request("HEAD", "/_index_template/narrow").send().unwrap().status();
    assert_eq!(exists(), 200);
    assert_eq!(server.call("DELETE", "/_index_template/narrow", NONE).0, 200);
    assert_eq!((exists().as_u16(), ran("logs-1")), (404, json!(["b-default", "b-final"])));
}

#[test]
fn a_simulation_takes_the_same_way_with_substitutes_and_leaves_no_trace() {
    let server = with_two_indices();
    let steps = [
        json!({"drop": {"if": "ctx.n == 2"}}),
        json!({"fail": {"if": "ctx.n == 3", "message": "three"}}),
        json!({"pipeline": {"name": "inner"}}),
    ];
    let request = json!({
        "docs": [
            {"_id": "1", "_source": {"n": 1}}, {"_source": {"n": 2}}, {"_id": "3", "_source": {"n": 3}},
            {"_index": "c", "_source": {}},
        ],
        "pipeline_substitutions": {
            "a-default": marking("new", &steps),
            "inner": {"processors": [{"reroute": {"destination": "b"}}]},
        },
        "index_template_substitutions": {
            "t": {"index_patterns": ["c"], "template": {"settings": {"default_pipeline": "url"}}},
        },
    });
    let (status, answer) = server.call("POST", "/_ingest/a/_simulate", &request);
    assert_eq!(status, 200, "{answer}");
    let docs = answer["docs"].as_array().unwrap();
    let (source, executed) =
        (json!({"n": 1, "ran": ["new", "b-default", "b-final"]}), ["a-default", "b-default", "b-final"]);
    assert_eq!(
        docs[0]["doc"],
        json!({"_id": "1", "_index": "b", "_version": -3, "_source": source, "executed_pipelines": executed})
    );
    assert_eq!(each(docs, "/doc/result"), json!([null, "noop", null, null]));
    assert_eq!(each(docs, "/doc/error/reason"), json!([null, null, "three", null]));
    assert_eq!(docs[3]["doc"]["executed_pipelines"], json!(["url"]));

    assert!(output(&server).is_empty() && !server.path("data").exists());
    assert_eq!(journey(&server, "/a/_bulk", json!({})), json!(["a", ["a-default", "a-final"]]));
    let (status, answer) = server.call("POST", "/_ingest/_simulate", &request);
    assert_eq!((status, &answer["error"]["reason"]), (400, &json!("Validation Failed: 1: index is missing;")));
}
