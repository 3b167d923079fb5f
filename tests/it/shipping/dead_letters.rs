//! Documents that can never succeed get status 400, and are kept.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{LETTERS, batch, each, fails_whole, letters, numeric, output, parse_lines, send};
use crate::server::Server;

#[test]
fn a_letter_has_the_original_the_error_and_the_tag_and_is_private() {
    let server = Server::start(&[]);
    server.put_pipeline("p", &json!([{"remove": {"field": "n"}}, {"fail": {"message": "no", "tag": "gate"}}]));
    send(&server, "/_bulk", batch([1]));
    assert!(!server.path("data").exists());
    let items = send(&server, "/logs/_bulk?pipeline=p&routing=r", "{\"create\":{\"_id\":\"7\"}}\n{\"n\": 1.50}\n");
    assert_eq!((&items[0]["status"], &items[0]["error"]["type"]), (&json!(400), &json!("fail_processor_exception")));
    let letter = letters(&server).remove(0);
    assert_eq!(letter["action"], json!({"create": {"_index": "logs", "_id": "7", "pipeline": "p", "routing": "r"}}));
    assert_eq!(letter["source"], r#"{"n": 1.50}"#);
    assert_eq!((&letter["error"]["reason"], &letter["error"]["processor_tag"]), (&json!("no"), &json!("gate")));
    let mode = |name| server.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("data"), mode(LETTERS)), (0o700, 0o600));
    assert_eq!(server.metric("dead_letters_total"), 1.0);
}

#[test]
fn a_document_whose_pipeline_is_missing_is_kept() {
    let server = Server::start(&[]);
    let items = send(&server, "/_bulk?pipeline=gone", batch([1]));
    assert_eq!(
        (&items[0]["status"], &items[0]["error"]["reason"]),
        (&json!(400), &json!("pipeline with id [gone] does not exist"))
    );
    assert_eq!(each(&letters(&server), "/source"), json!([r#"{"n":1}"#]));
}

#[test]
fn a_bad_line_does_not_harm_its_neighbours() {
    let server = Server::start(&[]);
    server.put_pipeline("p", &numeric());
    let bad: [&[u8]; 6] = [b"{\"n\":", b"", b"[1]", br#"{"n":1,"n":2}"#, br#"{"n":1}{"n":2}"#, b"{\"n\":\"\xff\"}"];
    let between_good = |line: &[u8]| [b"{\"index\":{}}\n", line, b"\n{\"index\":{}}\n{\"n\":1}\n".as_slice()].concat();
    for path in ["/logs/_bulk", "/logs/_bulk?pipeline=p"] {
        let items = send(&server, path, bad.map(between_good).concat());
        assert_eq!(each(&items, "/status"), json!([400, 201].repeat(bad.len())));
    }
    assert_eq!(output(&server), vec![json!({"n": 1}); 2 * bad.len()]);
    let letters = letters(&server);
    assert_eq!(
        each(&letters[..5], "/source"),
        json!(bad[..5].iter().map(|line| str::from_utf8(line).unwrap()).collect::<Vec<_>>())
    );
    assert_eq!(letters[5]["source_base64"], "eyJuIjoi/yJ9");
}

#[test]
fn bytes_that_are_not_utf8_are_replaced_in_a_log_line() {
    let server = Server::start(&[]);
    server.put_pipeline("p", &json!({"processors": []}));
    let answer = server.send("POST", "/_ingest/pipeline/p/_run", "text/plain", *b"caf\xe9\n");
    assert_eq!(parse_lines(&answer.1), [json!({"doc": {"message": "caf\u{fffd}"}})]);
}

#[test]
fn a_full_file_fails_the_request_before_any_of_it_is_delivered() {
    let server = Server::start(&["--dead-letter-size", "300B"]);
    server.put_pipeline("p", &numeric());
    send(&server, "/_bulk?pipeline=p", batch(["x"]));
    assert!(fails_whole(&server, "/_bulk?pipeline=p", &batch(["1", "y"])).contains("it is full"));
    assert_eq!((output(&server).len(), letters(&server).len()), (0, 1));
    send(&server, "/_bulk?pipeline=p", batch(["2"]));
    std::fs::remove_file(server.path(LETTERS)).unwrap();
    send(&server, "/_bulk?pipeline=p", batch(["1", "y"]));
    assert_eq!((each(&output(&server), "/n"), letters(&server).len()), (json!([2, 1]), 1));
}

#[test]
fn a_file_that_cannot_be_written_fails_the_request() {
    let server = Server::start(&["--data-dir", "stdout/data"]);
    assert!(fails_whole(&server, "/_bulk?pipeline=gone", &batch([1])).contains("cannot keep dead letters"));
}

#[test]
fn a_size_of_zero_keeps_none() {
    let server = Server::start(&["--dead-letter-size", "0"]);
    assert_eq!(send(&server, "/_bulk?pipeline=gone", batch([1]))[0]["status"], 400);
    assert!(!server.path("data").exists());
}
