//! A cluster's transient faults are waited out inside, and each item's result belongs to that item.

use serde_json::{Value, json};

use super::upstream::{HANG_UP, Upstream, created, error};
use super::{NONE, batch, each, fails_whole, letters, ndjson, numeric, send};

/// The `n` of each document, by request.
fn requests(upstream: &Upstream) -> Value {
    upstream.batches().iter().map(|seen| each(&seen.items(), "/source/n")).collect()
}

#[test]
fn a_request_that_fails_whole_is_repeated_and_its_pipeline_is_not() {
    let upstream = Upstream::start();
    upstream.has_pipeline("p", numeric());
    let mut faults = [429, 500, HANG_UP, 503].into_iter();
    upstream
        .on("POST /_bulk", move |seen| faults.next().map_or(seen.answer_each(created), |status| (status, json!({}))));
    let gateway = upstream.gateway(&[]);
    assert_eq!(each(&send(&gateway, "/_bulk?pipeline=p", batch(["1", "2"])), "/status"), json!([201, 201]));
    assert_eq!(requests(&upstream), json!(vec![[1, 2]; 5]));
    assert_eq!(gateway.metric("output_retries_total"), 4.0);
    assert_eq!(gateway.metric(r#"pipeline_documents_total{pipeline="p"}"#), 2.0);
}

#[test]
fn only_the_items_that_failed_for_now_are_sent_again() {
    let upstream = Upstream::start();
    let mut results = [201, 429, 400, 503, 409, 201, 500, 201].into_iter();
    upstream.on("POST /_bulk", move |seen| {
        seen.answer_each(|item| match results.next().unwrap() {
            201 => created(item),
            status => error(status, &format!("error_{status}")),
        })
    });
    let gateway = upstream.gateway(&[]);
    let items = send(&gateway, "/_bulk", batch(0..5));
    assert_eq!(requests(&upstream), json!([[0, 1, 2, 3, 4], [1, 3], [3]]));
    assert_eq!(each(&items, "/status"), json!([201, 201, 400, 201, 409]));
    assert_eq!(each(&items, "/_id"), json!(["doc-0", "doc-1", "auto-generated", "doc-3", "auto-generated"]));
    assert_eq!(each(&letters(&gateway), "/source"), json!([r#"{"n":2}"#]));
}

#[test]
fn what_is_kept_has_status_400_and_an_answer_to_the_sender_keeps_its_own() {
    let upstream = Upstream::start();
    let errors = [(400, "index_closed"), (404, "index_not_found"), (403, "security"), (404, "document_missing")]
        .map(|(status, kind)| error(status, &format!("{kind}_exception")));
    upstream.on("POST /_bulk", move |seen| {
        seen.answer_each(|item| errors[item["source"]["n"].as_u64().unwrap_or(0) as usize].clone())
    });
    let gateway = upstream.gateway(&[]);
    assert_eq!(each(&send(&gateway, "/_bulk", batch(0..4)), "/status"), json!([400, 400, 403, 404]));
    assert_eq!(each(&letters(&gateway), "/source"), json!([r#"{"n":0}"#, r#"{"n":1}"#]));
}

#[test]
fn past_the_deadline_a_request_of_which_nothing_is_stored_fails_whole() {
    let upstream = Upstream::start();
    let gateway = upstream.gateway(&["--output-deadline", "300ms"]);
    upstream.on("POST /_bulk", move |seen| seen.answer_each(|_| error(429, "rejected")));
    assert!(fails_whole(&gateway, "/_bulk", &batch([1, 2])).contains("[429] and [rejected] for index [logs]"));
    assert_eq!(gateway.call("GET", "/_health/ready", NONE).0, 200);
    drop(upstream);
    assert!(fails_whole(&gateway, "/_bulk", &batch([1])).contains("gave up after [300ms]: no answer from upstream"));
    assert_eq!(gateway.call("GET", "/_health/ready", NONE).0, 503);
    assert!(letters(&gateway).is_empty());
}

#[test]
fn an_answer_that_is_not_one_for_the_batch_acknowledges_nothing() {
    let upstream = Upstream::start();
    let gateway = upstream.gateway(&[]);
    for (status, body) in
        [(200, json!({"errors": false, "items": []})), (200, json!("OK")), (302, json!({})), (404, json!({}))]
    {
        upstream.set("POST /_bulk", status, body);
        fails_whole(&gateway, "/_bulk", &batch([1]));
    }
}

#[test]
fn a_fault_while_asking_for_a_pipeline_is_waited_out_too() {
    let upstream = Upstream::start();
    let mut statuses = [503, HANG_UP].into_iter();
    upstream.on("GET /_ingest/pipeline/p", move |_| (statuses.next().unwrap_or(200), json!({"p": numeric()})));
    send(&upstream.gateway(&[]), "/_bulk?pipeline=p", batch(["1"]));
    assert_eq!(requests(&upstream), json!([[1]]));
}

#[test]
fn a_request_that_is_too_large_is_halved_until_only_what_is_too_large_fails() {
    let upstream = Upstream::start();
    upstream.rule(|seen| (seen.body.len() > 200).then(|| (413, json!({}))));
    let gateway = upstream.gateway(&[]);
    let items = send(&gateway, "/_bulk", batch([json!(0), json!("x".repeat(200)), json!(2), json!(3)]));
    assert_eq!(each(&items, "/status"), json!([201, 400, 201, 201]));
    assert_eq!((&items[3]["_id"], letters(&gateway).len()), (&json!("doc-3"), 1));
}

#[test]
fn the_results_of_the_cluster_go_between_those_of_the_gateway() {
    let upstream = Upstream::start();
    upstream.has_pipeline("p", json!({"processors": [{"drop": {"if": "ctx.n == 1"}}]}));
    let result =
        |item: &Value| if item["source"]["n"] == 3 { error(400, "mapper_parsing_exception") } else { created(item) };
    upstream.on("POST /_bulk", move |seen| seen.answer_each(result));
    let items = send(
        &upstream.gateway(&[]),
        "/_bulk?pipeline=p",
        batch(0..5) + &ndjson(&[json!({"index": {"_index": "logs"}}), json!(5)]),
    );
    assert_eq!(each(&items, "/status"), json!([201, 200, 201, 400, 201, 400]));
    assert_eq!(json!([items[0]["_id"], items[2]["_id"], items[4]["_id"]]), json!(["doc-0", "doc-2", "doc-4"]));
    assert_eq!(requests(&upstream), json!([[0, 2, 3, 4]]));
}

#[test]
fn results_that_the_cluster_shuffles_find_their_items() {
    let upstream = Upstream::start();
    upstream.on("POST /_bulk", |seen| {
        let is_stored = |item: &Value| item["source"]["n"] == 0;
        let mut ended: Vec<Value> = seen.items().into_iter().filter(|item| !is_stored(item)).collect();
        let (status, mut answer) = seen.answer_each(|item| match (!is_stored(item)).then(|| ended.pop().unwrap()) {
            None => created(item),
            Some(other) if other["source"]["n"] == 1 => json!({"_id": other["_id"], "result": "noop", "status": 200}),
            Some(other) => {
                let error = json!({"type": "fail_processor_exception", "reason": other["source"]["n"].to_string()});
                json!({"_id": other["_id"], "status": 500, "error": error})
            }
        });
        answer["ingest_took"] = 1.into();
        (status, answer)
    });
    let gateway = upstream.gateway(&[]);
    let items = send(&gateway, "/_bulk?pipeline=theirs", batch([1, 0, 2, 3]));
    assert_eq!(each(&items, "/status"), json!([200, 201, 400, 400]));
    assert_eq!(each(&items, "/error/reason"), json!([null, null, "2", "3"]));
    assert_eq!(each(&letters(&gateway), "/source"), json!([r#"{"n":2}"#, r#"{"n":3}"#]));
    assert_eq!(requests(&upstream), json!([[1, 0, 2, 3], [1, 2, 3]]));
}
