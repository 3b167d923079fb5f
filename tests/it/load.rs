//! Memory is bounded under any load, and no client holds up the others.

use std::io::{Cursor, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use reqwest::blocking::{Body, RequestBuilder};
use rustix::process::Signal;
use serde_json::json;

use crate::server::{Server, eventually};

const KIB: usize = 1024;
const PATIENT: [&str; 2] = ["--client-timeout", "10m"];

/// One document for each KiB.
fn batch(kib: usize) -> Vec<u8> {
    format!("{{\"index\":{{}}}}\n{{\"message\":\"{}\"}}\n", "x".repeat(KIB - 28)).repeat(kib).into_bytes()
}

pub fn gzip(plain: &(impl AsRef<[u8]> + ?Sized)) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(plain.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// `plain` in each way that it can be sent.
fn in_every_form(server: &Server, plain: &[u8]) -> [RequestBuilder; 6] {
    let bulk = |encoding| server.request("POST", "/logs/_bulk").header("content-encoding", encoding);
    let chunked = |bytes| Body::new(Cursor::new(bytes));
    let mut deflate = ZlibEncoder::new(Vec::new(), Compression::fast());
    deflate.write_all(plain).unwrap();
    let (most, rest) = plain.split_at(plain.len() - 10);
    [
        bulk("identity").body(plain.to_vec()),
        bulk("identity").body(chunked(plain.to_vec())),
        bulk("gzip").body(gzip(plain)),
        bulk("gzip").body(chunked(gzip(plain))),
        bulk("gzip").body([gzip(most), gzip(rest)].concat()),
        bulk("deflate").body(deflate.finish().unwrap()),
    ]
}

fn connect(server: &Server) -> TcpStream {
    let stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    stream
}

/// Announces a batch of `kib`, and sends `sent` of them.
fn begin(server: &Server, kib: usize, sent: usize) -> TcpStream {
    let mut stream = connect(server);
    let head = format!("POST /logs/_bulk HTTP/1.1\r\nconnection: close\r\ncontent-length: {}\r\n\r\n", kib * KIB);
    stream.write_all(&[head.into_bytes(), batch(sent)].concat()).unwrap();
    stream
}

/// All that arrives until the server closes or resets the connection.
fn rest_of(mut stream: TcpStream) -> String {
    let mut answer = Vec::new();
    if let Err(error) = stream.read_to_end(&mut answer) {
        assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset);
    }
    String::from_utf8(answer).unwrap()
}

fn delivered(server: &Server) -> usize {
    std::fs::read_to_string(server.path("stdout")).unwrap().lines().count()
}

#[test]
fn a_body_may_reach_the_limit_after_decompression_and_not_pass_it() {
    let server = Server::start(&["--max-body", "500KiB"]);
    for (kib, status) in [(1, 200), (500, 200), (501, 413)] {
        for (form, request) in in_every_form(&server, &batch(kib)).into_iter().enumerate() {
            assert_eq!(request.send().unwrap().status(), status, "form {form} of {kib} KiB");
        }
    }
    assert_eq!(delivered(&server), 6 * 501);
    let packed = gzip(&batch(9));
    for (encoding, body, status) in
        [("gzip", &packed[..packed.len() - 9], 400), ("gzip", b"{}", 400), ("br", b"{}", 415)]
    {
        let request = server.request("POST", "/logs/_bulk").header("content-encoding", encoding);
        assert_eq!(request.body(body.to_vec()).send().unwrap().status(), status);
    }
}

#[test]
fn many_more_senders_than_fit_are_all_served_in_turn() {
    let server = Server::start(&["--max-in-flight", "1MiB", "--max-wait", "10m"]);
    let sizes = [100, 200, 300, 1500];
    std::thread::scope(|scope| {
        for request in sizes.iter().flat_map(|kib| in_every_form(&server, &batch(*kib))) {
            scope.spawn(|| assert!(request.send().unwrap().text().unwrap().contains(r#""errors":false"#)));
        }
    });
    assert_eq!(delivered(&server), 6 * sizes.iter().sum::<usize>());
    eventually("the room to be free", || server.metric("in_flight_bytes") == 0.0);
}

#[test]
fn a_full_server_makes_large_requests_try_again_and_serves_small_ones() {
    let (_unread, output) = std::io::pipe().unwrap();
    let args = [&PATIENT[..], &["--max-in-flight", "600KiB", "--max-wait", "50ms"]].concat();
    let server = Server::start_writing_to(output, tempfile::tempdir().unwrap(), &args);
    let _held_up_by_the_output = begin(&server, 300, 300);
    eventually("the room to be taken", || server.metric("in_flight_bytes") > (300 * KIB) as f64);

    for request in in_every_form(&server, &batch(80)) {
        assert!(request.header("accept-encoding", "gzip").send().is_err(), "a status would make a shipper drop it");
    }
    let by_hand = server.request("POST", "/logs/_bulk").header("user-agent", "curl/8").body(batch(80)).send().unwrap();
    assert_eq!(by_hand.headers()["connection"], "close");
    assert!(by_hand.status() == 503 && by_hand.text().unwrap().contains("--max-in-flight"));
    assert_eq!(server.metric("http_requests_turned_away_total"), 7.0);
    server.put_pipeline("large", &json!({"description": "x".repeat(500 * KIB), "processors": []}));
    assert_eq!(server.call("POST", "/_ingest/pipeline/large/_run", &json!({"a": 1})), (200, json!({"doc": {"a": 1}})));
}

#[test]
fn senders_that_stall_make_way_for_those_that_wait() {
    let server = Server::start(&[&PATIENT[..], &["--max-in-flight", "2MiB", "--max-wait", "10m"]].concat());
    let _hold_nothing = [(); 20].map(|()| begin(&server, 100_000, 8));
    let stalled = begin(&server, 100_000, 200);
    eventually("the room to be taken", || server.metric("in_flight_bytes") == (1024 * KIB) as f64);
    assert!(rest_of(begin(&server, 100, 100)).starts_with("HTTP/1.1 200"));
    assert_eq!((rest_of(stalled), delivered(&server)), (String::new(), 100));
}

#[test]
fn clients_that_stall_or_trickle_are_cut_off() {
    let server = Server::start(&["--client-timeout", "300ms"]);
    let (silent, mut in_the_head, in_the_body) = (connect(&server), connect(&server), begin(&server, 2, 1));
    in_the_head.write_all(b"POST /_bulk HTTP/1.1\r\n").unwrap();
    let mut trickle = begin(&server, 1000, 0);
    eventually("the trickle to be cut off", || trickle.write_all(b" ").is_err());
    assert_eq!([silent, in_the_head, in_the_body].map(rest_of), ["", "", ""]);
    assert_eq!(delivered(&server), 0);
}

#[test]
fn a_client_that_does_not_read_its_answer_is_cut_off() {
    let folder = tempfile::tempdir().unwrap();
    let copies = json!([{"set": {"field": "copies", "value": "{{message}}".repeat(20)}}]);
    std::fs::write(folder.path().join("p.json"), copies.to_string()).unwrap();
    let server = Server::start_in(folder, &["--pipelines", ".", "--client-timeout", "1s", "--log", "debug"]);
    let (mut deaf, body) = (connect(&server), batch(2000));
    let head = format!(
        "POST /_ingest/pipeline/p/_run HTTP/1.1\r\ncontent-type: text/plain\r\ncontent-length: {}\r\n\r\n",
        body.len()
    );
    deaf.write_all(&[head.into_bytes(), body].concat()).unwrap();
    eventually("the connection to end", || server.log().contains("a connection ended"));
    let answer = rest_of(deaf);
    assert!(answer.starts_with("HTTP/1.1 200") && answer.len() < 20 * 2000 * KIB);
}

#[test]
fn idle_and_stalled_connections_make_way_for_new_ones() {
    let server = Server::start(&[&PATIENT[..], &["--max-connections", "10"]].concat());
    let mut quiet: Vec<_> =
        (0..300).map(|n| if n % 2 == 0 { connect(&server) } else { begin(&server, 2, 1) }).collect();
    assert_eq!(server.request("GET", "/_health/live").send().unwrap().status(), 200);
    assert!(rest_of(begin(&server, 1, 1)).starts_with("HTTP/1.1 200"));
    assert_eq!(rest_of(quiet.remove(0)), "");
}

#[test]
fn work_ends_when_its_sender_goes_and_holds_up_nobody_meanwhile() {
    let mut server = Server::start(&["--threads", "1", "--document-time", "100ms"]);
    let endless =
        json!({"script": "for (int i = 0; i < 900000; i++) { for (int j = 0; j < 900000; j++) { ctx.j = j } }"});
    server.put_pipeline("slow", &endless);
    // Each batch is hours of work.
    let body = "{\"index\":{}}\n{}\n".repeat(50_000);
    let senders = [(); 6].map(|()| {
        let mut stream = connect(&server);
        write!(stream, "POST /logs/_bulk?pipeline=slow HTTP/1.1\r\ncontent-length: {}\r\n\r\n{body}", body.len())
            .unwrap();
        stream
    });
    eventually("the work to begin", || server.metric(r#"pipeline_documents_total{pipeline="slow"}"#) > 6.0);
    assert!(rest_of(begin(&server, 100, 100)).starts_with("HTTP/1.1 200"));
    assert_eq!(server.call("POST", "/logs/_doc", &json!({})).0, 201);
    server.put_pipeline("other", &endless);

    drop(senders);
    eventually("their memory to be free", || server.metric("in_flight_bytes") == 0.0);
    server.signal(Signal::TERM);
    assert!(server.wait().success());
    assert_eq!(delivered(&server), 101);
}

#[test]
fn sigterm_lets_a_request_finish_and_does_not_wait_for_idle_clients() {
    let mut server = Server::start(&PATIENT);
    let (_idle, mut busy) = (connect(&server), begin(&server, 200, 100));
    eventually("the request to begin", || server.metric("in_flight_bytes") > 0.0);
    server.signal(Signal::TERM);
    eventually("the signal to arrive", || server.log().contains("finishing the requests in flight"));
    busy.write_all(&batch(100)).unwrap();
    assert!(rest_of(busy).starts_with("HTTP/1.1 200"));
    assert!(server.wait().success());
    assert_eq!(delivered(&server), 200);
}
