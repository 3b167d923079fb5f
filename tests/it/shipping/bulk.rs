//! The forms of `_bulk`, `_doc` and `_create`, and of their answers.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::{NDJSON, NONE, batch, each, letters, ndjson, numeric, output, send, with_envelopes};
use crate::server::Server;

#[test]
fn every_path_method_and_media_type_of_the_shippers_is_taken() {
    let server = with_envelopes(&[]);
    let requests = [
        ("POST", "/_bulk", "application/json; charset=UTF-8"),
        ("POST", "/_bulk/?timeout=60s", NDJSON),
        ("PUT", "/_bulk?refresh=wait_for", "application/vnd.elasticsearch+x-ndjson; compatible-with=9"),
        ("POST", "/other/_bulk?require_data_stream=true&include_source_on_error=true", "application/json"),
        ("POST", "/other/_doc/_bulk", "application/json"),
    ];
    for (n, (method, path, media)) in requests.into_iter().enumerate() {
        let action = json!({"create": {"_index": "logs", "_type": "_doc", "dynamic_templates": {"a": "b"}}});
        let (status, answer) = server.send(method, path, media, ndjson(&[action, json!({"n": n})]));
        assert!(status == 200 && answer.contains(r#","errors":false,"items":[{"create":{"#), "{path}: {answer}");
    }
    send(&server, "/other/_bulk", "{\"index\":{}}\n{\"n\":5}\n");
    assert_eq!(each(&output(&server), "/_source/n"), json!([0, 1, 2, 3, 4, 5]));
    assert_eq!(each(&output(&server), "/_index"), json!(["logs", "logs", "logs", "logs", "logs", "other"]));
}

#[test]
fn a_client_that_waits_to_be_asked_for_its_body_is_asked() {
    let (server, body) = (Server::start(&[]), batch([1]));
    let mut socket = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    let mut lines = BufReader::new(socket.try_clone().unwrap()).lines().map(Result::unwrap);
    let head = "POST /_bulk HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue";
    write!(socket, "{head}\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
    assert_eq!(lines.next().unwrap(), "HTTP/1.1 100 Continue");
    socket.write_all(body.as_bytes()).unwrap();
    assert_eq!(lines.nth(1).unwrap(), "HTTP/1.1 200 OK");
}

#[test]
fn each_action_has_its_item_in_order_across_all_cores() {
    let server = with_envelopes(&["--threads", "4"]);
    let steps = json!([{"drop": {"if": "ctx.n % 3 == 1"}}, {"fail": {"if": "ctx.n % 3 == 2", "message": "{{n}}"}}]);
    server.put_pipeline("p", &steps);
    let lines = (0..900).flat_map(|n| [json!({"create": {"_id": n.to_string()}}), json!({"n": n})]);
    let items = send(&server, "/logs/_bulk?pipeline=p", ndjson(&lines.collect::<Vec<_>>()));
    assert_eq!(items.len(), 900);
    for (n, item) in items.iter().enumerate() {
        let expected = [json!([201, "created", null]), json!([200, "noop", null]), json!([400, null, n.to_string()])];
        assert_eq!(json!([item["status"], item["result"], item["error"]["reason"]]), expected[n % 3]);
        assert_eq!(item["_id"], n.to_string());
    }
    assert_eq!(each(&output(&server), "/_source/n"), (0..900).step_by(3).collect::<Value>());
}

#[test]
fn generated_ids_differ_and_are_those_in_the_output() {
    let server = with_envelopes(&[]);
    let ids = each(&send(&server, "/_bulk", batch(0..500)), "/_id");
    assert_eq!(each(&output(&server), "/_id"), ids);
    assert_eq!(ids.as_array().unwrap().iter().collect::<std::collections::HashSet<_>>().len(), 500);
}

#[test]
fn the_filters_of_filebeat_and_opentelemetry_leave_what_they_read() {
    let server = Server::start(&[]);
    server.put_pipeline("p", &numeric());
    let answer = |filter| {
        let path = format!("/_bulk?pipeline=p&filter_path={filter}");
        server.send("POST", &path, NDJSON, batch(["1", "x"])).1
    };
    assert_eq!(
        answer("errors,items.*.status"),
        r#"{"errors":true,"items":[{"index":{"status":201}},{"index":{"status":400}}]}"#
    );
    assert_eq!(
        answer("items.*._index,items.*.failure_store,items.*.error.type"),
        r#"{"items":[{"index":{"_index":"logs"}},{"index":{"_index":"logs","failure_store":"used"}}]}"#
    );
    assert_eq!(
        answer("items.*.error.type"),
        r#"{"items":[{"index":{"error":{"type":"illegal_argument_exception"}}}]}"#
    );
    assert_eq!(answer("nothing"), "{}");
}

#[test]
fn a_malformed_request_is_refused_whole_and_nothing_of_it_is_written() {
    let server = Server::start(&[]);
    let (far_down, too_long) =
        (batch(vec!["x".repeat(1 << 20); 3]) + "[]", json!({"index": {"_id": "x".repeat(1 << 20)}}).to_string());
    for (action, says) in [
        ("{\"index\":", "Malformed action/metadata line [3]"),
        (r#"{"upsert":{}}"#, "but found [upsert]"),
        (&far_down, "Malformed action/metadata line [9]"),
        (&too_long, "it is longer than [1048576] bytes"),
    ] {
        let (status, answer) = server.send("POST", "/_bulk", NDJSON, format!("{}{action}\n{{}}\n", batch([1])));
        assert!(status == 400 && answer.contains(says), "{action}: {answer}");
    }
    for (body, says) in [(batch([1]).trim_end(), "terminated by a newline"), ("", "no requests added")] {
        let (status, answer) = server.send("POST", "/_bulk", NDJSON, body);
        assert!(status == 400 && answer.contains(says), "{answer}");
    }
    assert_eq!((output(&server).len(), letters(&server).len()), (0, 0));
}

#[test]
fn an_item_that_cannot_be_stored_fails_alone() {
    let server = Server::start(&[]);
    let lines = [
        json!({"index": {"_index": "Logs"}}),
        json!({}),
        json!({"index": {"_id": ""}}),
        json!({}),
        json!({"delete": {"_id": "1"}}),
        json!({"update": {"_id": "1"}}),
        json!({"doc": {}}),
        json!({"index": {}}),
        json!({"n": 1}),
    ];
    let items = send(&server, "/logs/_bulk", ndjson(&lines));
    assert_eq!(each(&items, "/status"), json!([400, 400, 400, 400, 201]));
    assert_eq!(items[0]["error"]["type"], "invalid_index_name_exception");
    assert_eq!(items[2]["error"]["reason"], "this output only appends, so it cannot carry out [delete]");
    assert_eq!(output(&server), [json!({"n": 1})]);
}

#[test]
fn a_mistake_in_an_action_fails_its_item_alone() {
    let server = Server::start(&[]);
    let mistakes = [
        (json!({"index": {"_index": "a", "colour": 1}}), "unknown parameter [colour]"),
        (json!({"index": {}}), "index is missing"),
        (json!({"update": {"_index": "a"}}), "id is missing"),
        (json!({"index": {"_index": "a", "pipeline": ""}}), "pipeline cannot be an empty string"),
        (json!({"index": {"_index": "a", "version": "x"}}), "expected a number for field [version]"),
        (json!({"index": {"_index": "a", "_id": "x".repeat(513)}}), "is too long"),
    ];
    for (action, says) in &mistakes {
        let items = send(&server, "/_bulk", format!("{}{action}\n{{}}\n{}", batch([1]), batch([2])));
        assert_eq!(each(&items, "/status"), json!([201, 400, 201]), "{action}");
        assert!(items[1]["error"]["reason"].as_str().unwrap().contains(says), "{items:?}");
    }
    assert_eq!((output(&server).len(), letters(&server).len()), (2 * mistakes.len(), mistakes.len()));
}

#[test]
fn what_elasticsearch_takes_is_taken() {
    let server = with_envelopes(&["--index-pipelines", "{pattern: '*', final_pipeline: last}"]);
    ["p", "last"].into_iter().for_each(|id| server.put_pipeline(id, &numeric()));
    assert_eq!(server.call("PUT", "/logs/_aliases/Current", NONE).0, 200);
    let action =
        json!({"index": {"_index": "Current", "pipeline": null, "dynamic_template_params": {}}, "attempts": 0});
    let items =
        send(&server, "/_bulk?pipeline=p&list_executed_pipelines=true&format=json", ndjson(&[action, json!({"n": 1})]));
    assert_eq!([&items[0]["status"], &items[0]["executed_pipelines"]], [&json!(201), &json!(["p", "last"])]);
    for (method, path) in
        [("POST", "/_refresh"), ("GET", "/logs,b/_refresh"), ("POST", "/logs/_flush"), ("GET", "/_cluster/health/logs")]
    {
        assert_eq!(server.call(method, path, NONE).0, 200, "{path}");
    }
    let created = server.request("PUT", "/logs/_doc/a%2Fb").json(&json!({"n": 1})).send().unwrap();
    assert_eq!(created.headers()["location"], "/logs/_doc/a%2Fb");
}

#[test]
fn a_batch_of_several_pipelines_keeps_its_order_in_the_answer_and_the_output() {
    let server = Server::start(&["--threads", "4"]);
    (0..5).for_each(|id| server.put_pipeline(&id.to_string(), &json!([{"set": {"field": "by", "value": id}}])));
    let lines = (0..20_000).flat_map(|n| [json!({"index": {"_id": n, "pipeline": n * 7 % 5}}), json!({"n": n})]);
    let items = send(&server, "/logs/_bulk", ndjson(&lines.collect::<Vec<_>>()));
    assert!(each(&items, "/_id") == (0..20_000).map(|n| n.to_string()).collect::<Value>());
    assert!(output(&server) == (0..20_000).map(|n| json!({"n": n, "by": n * 7 % 5})).collect::<Vec<_>>());
}

#[test]
fn a_batch_as_people_save_it_is_the_same_as_a_clean_one() {
    let (server, clean) = (Server::start(&[]), batch([1, 2]));
    let spaced = format!("\n \r\n{}\n\n{}\n ", batch([1]), batch([2]));
    let last_action_alone = format!("{clean}{{\"index\":{{\"_index\":\"logs\"}}}}\n");
    for body in [clean.replace('\n', "\r\n"), format!("\u{feff}{clean}"), spaced, last_action_alone] {
        assert_eq!(each(&send(&server, "/_bulk", body), "/status"), json!([201, 201]));
    }
    assert_eq!(std::fs::read_to_string(server.path("stdout")).unwrap(), "{\"n\":1}\n{\"n\":2}\n".repeat(4));
}

#[test]
fn a_source_that_no_pipeline_touches_keeps_its_text_and_is_one_line_of_json() {
    let (server, exact) = (Server::start(&[]), r#"{"a": 1.50, "b": 123456789012345678901234567890, "c": "\u00e9/"}"#);
    for source in [exact, "{\r\n  \"n\": 1\r\n}\r\n", "{\"n\": 2 /* two */}", "\u{feff}{\"n\":3}"] {
        assert_eq!(server.send("POST", "/logs/_doc", "application/json", source).0, 201, "{source}");
    }
    let written = std::fs::read_to_string(server.path("stdout")).unwrap();
    assert_eq!(written, format!("{exact}\n{{\"n\":1}}\n{{\"n\":2}}\n{{\"n\":3}}\n"));
}

#[test]
fn a_single_document_is_answered_as_one() {
    let server = with_envelopes(&[]);
    server.put_pipeline("p", &numeric());
    for (method, path) in
        [("POST", "/logs/_doc"), ("POST", "/logs/events"), ("PUT", "/logs/_doc/a%2Fb"), ("PUT", "/logs/_create/c")]
    {
        let (status, answer) = server.call(method, &format!("{path}?pipeline=p"), &json!({"n": "1"}));
        assert_eq!((status, &answer["result"], &answer["_index"]), (201, &json!("created"), &json!("logs")));
        let written = output(&server).pop().unwrap();
        assert_eq!(written, json!({"_index": "logs", "_id": answer["_id"], "_source": {"n": 1}}));
    }
    assert_eq!(output(&server)[2]["_id"], "a/b");
    let (status, answer) = server.call("POST", "/logs/_doc?pipeline=p", &json!({"n": "x"}));
    assert_eq!((status, &answer["error"]["root_cause"][0]["processor_tag"]), (400, &json!("number")));
    assert_eq!(letters(&server).len(), 1);
}
