//! A request fails whole only if none of it is stored. Otherwise each item has its own fate, as its client needs it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::{Value, json};

use super::upstream::{HANG_UP, Upstream, created, error};
use super::{LETTERS, NONE, batch, each, fails_whole, letters, ndjson, send, send_as};
use crate::server::{Server, eventually};

const QUICK: [&str; 2] = ["--output-deadline", "400ms"];

/// A cluster whose index `full` is blocked for as long as the flag is set, and whose index `strict` takes nothing.
fn cluster() -> (Upstream, Arc<AtomicBool>) {
    let (upstream, is_blocked) = (Upstream::start(), Arc::new(AtomicBool::new(true)));
    let flag = is_blocked.clone();
    upstream.on("POST /_bulk", move |seen| {
        seen.answer_each(|item| match item["_index"].as_str().unwrap() {
            "full" if flag.load(Relaxed) => error(429, "cluster_block_exception"),
            "red" => error(503, "unavailable_shards_exception"),
            "strict" => error(400, "mapper_parsing_exception"),
            _ => created(item),
        })
    });
    (upstream, is_blocked)
}

fn to(indices: &[&str]) -> String {
    indices.iter().map(|index| ndjson(&[json!({"index": {"_index": index}}), json!({"n": 1})])).collect()
}

fn sent_to(upstream: &Upstream, index: &str) -> usize {
    upstream.items().iter().filter(|item| item["_index"] == index).count()
}

fn lettered(gateway: &Server) -> Value {
    each(&letters(gateway), "/action/index/_index")
}

#[test]
fn each_kind_of_client_is_told_what_makes_it_lose_nothing_and_repeat_nothing() {
    for (client, statuses, kept) in [
        ("Elastic-filebeat/9.1.0 (linux; amd64)", [201, 429, 400], json!(["strict"])),
        ("Logstash/9.1.0", [201, 429, 400], json!(["strict"])),
        ("Fluent-Bit", [201, 201, 201], json!(["red", "strict"])),
        ("OpenTelemetry Collector Contrib/0.146.0", [201, 201, 201], json!(["red", "strict"])),
        ("anything else", [201, 503, 400], json!(["red", "strict"])),
    ] {
        let (upstream, _) = cluster();
        let gateway = upstream.gateway(&QUICK);
        let items = send_as(client, &gateway, "/_bulk", to(&["logs", "red", "strict"]));
        assert_eq!((each(&items, "/status"), lettered(&gateway)), (json!(statuses), kept), "{client}");
        let is_put_aside = |item: &Value| (item["failure_store"] == "used") == (item["status"] == 201);
        assert!(items[1..].iter().all(is_put_aside), "{items:?}");
        assert!(sent_to(&upstream, "logs") == 1 && sent_to(&upstream, "red") > 1);
    }
}

#[test]
fn winston_is_known_by_its_action_lines() {
    let (upstream, _) = cluster();
    let (gateway, client) = (upstream.gateway(&[]), "elasticsearch-js/8.19.2");
    let lines = [json!({"index": {"_index": "strict"}, "attempts": 0}), json!({})];
    assert_eq!(send_as(client, &gateway, "/_bulk", ndjson(&lines))[0]["failure_store"], "used");
    assert_eq!(send_as(client, &gateway, "/_bulk", to(&["strict"]))[0]["status"], 400);
}

#[test]
fn there_is_no_201_without_the_document_or_its_letter() {
    for args in [["--dead-letter-size", "0"], ["--data-dir", "stdout/data"]] {
        let (upstream, _) = cluster();
        let gateway = upstream.gateway(&[&QUICK[..], &args].concat());
        let items = send_as("Fluent-Bit", &gateway, "/_bulk", to(&["logs", "red", "strict"]));
        assert_eq!(each(&items, "/status"), json!([201, 503, 400]), "{args:?}");
    }
}

#[test]
fn one_indexs_trouble_is_named_and_is_not_the_servers() {
    let (upstream, is_blocked) = cluster();
    let gateway = upstream.gateway(&QUICK);
    for _ in 0..2 {
        send_as("Logstash", &gateway, "/_bulk", to(&["logs", "full"]));
    }
    assert_eq!(gateway.call("GET", "/_health/ready", NONE).0, 200);
    let (sample, attempts) =
        (r#"index_deferrals{index="full",reason="cluster_block_exception"}"#, sent_to(&upstream, "full"));
    assert_eq!(gateway.metric(sample), attempts as f64);
    eventually("the log line", || {
        gateway.log().contains(r#"index="full" error="cluster_block_exception" reason="upstream says no""#)
    });

    assert_eq!(send_as("Logstash", &gateway, "/_bulk", to(&["full"]))[0]["status"], 429);
    assert_eq!(sent_to(&upstream, "full"), attempts + 1, "an index that has been failing for long is not waited for");
    is_blocked.store(false, Relaxed);
    send(&gateway, "/_bulk", to(&["full"]));
    assert!(!gateway.request("GET", "/metrics").send().unwrap().text().unwrap().contains(sample));
}

#[test]
fn an_item_that_is_sent_again_has_one_letter_which_goes_once_it_is_stored() {
    let (upstream, is_blocked) = cluster();
    let gateway = upstream.gateway(&QUICK);
    for _ in 0..3 {
        send(&gateway, "/_bulk", to(&["logs", "full", "full"]));
    }
    send(&gateway, "/_bulk", to(&["strict"]));
    assert_eq!(lettered(&gateway), json!(["full", "full", "strict"]), "equal items of one batch are two documents");
    is_blocked.store(false, Relaxed);
    send(&gateway, "/_bulk", to(&["full"]));
    assert_eq!(lettered(&gateway), json!(["full", "strict"]));
}

#[test]
fn an_outage_in_the_middle_of_a_large_batch_does_not_make_its_sender_repeat_the_start() {
    let upstream = Upstream::start();
    let mut is_first = true;
    upstream.on("POST /_bulk", move |seen| {
        if std::mem::take(&mut is_first) { seen.answer_each(created) } else { (HANG_UP, json!({})) }
    });
    let gateway = upstream.gateway(&QUICK);
    let items = send_as("Elastic-filebeat/9", &gateway, "/_bulk", batch(vec!["x".repeat(1000); 5000]));
    let stored = upstream.batches()[0].items().len();
    assert!(stored < 5000 && each(&items, "/status") == json!([vec![201; stored], vec![429; 5000 - stored]].concat()));
}

#[test]
fn once_the_letters_are_full_nothing_is_stored_and_the_log_has_warned() {
    let (upstream, _) = cluster();
    let gateway = upstream.gateway(&["--dead-letter-size", "1KiB"]);
    assert_eq!(send(&gateway, "/_bulk", to(&["strict"; 20])).len(), 20);
    assert_eq!(letters(&gateway).len(), 20, "a batch that has been admitted may overshoot");
    eventually("the warning", || gateway.log().contains("is full at [1.0 KiB]"));
    assert!(fails_whole(&gateway, "/_bulk", &to(&["logs", "strict"])).contains("it is full"));
    assert_eq!(sent_to(&upstream, "logs"), 0);
    std::fs::remove_file(gateway.path(LETTERS)).unwrap();
    assert_eq!(each(&send(&gateway, "/_bulk", to(&["logs", "strict"])), "/status"), json!([201, 400]));
}
