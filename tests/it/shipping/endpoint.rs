//! An output that is a URL.

use serde_json::{Value, json};

use super::upstream::{HANG_UP, Upstream};
use super::{NDJSON, batch, each, fails_whole, letters, numeric, parse_lines, send};
use crate::server::Server;

const POST: &str = "POST /intake";

fn in_front_of(endpoint: &Upstream, args: &[&str]) -> Server {
    let url = format!("{}/intake?stream=1", endpoint.url.replace("//", "//me:p%40ss@"));
    let server = Server::start(&[&["--output", &url], args].concat());
    server.put_pipeline("p", &numeric());
    server
}

#[test]
fn documents_are_posted_as_lines_with_the_credentials_in_the_url_until_they_are_taken() {
    let endpoint = Upstream::start();
    let mut statuses = [503, HANG_UP, 429].into_iter();
    endpoint.on(POST, move |_| (statuses.next().unwrap_or(202), Value::Null));
    let server = in_front_of(&endpoint, &["--output-format", "envelope"]);
    let items = send(&server, "/_bulk?pipeline=p", batch(["1", "x", "3"]));
    assert_eq!(each(&items, "/status"), json!([201, 400, 201]));
    let [.., last] = <[_; 4]>::try_from(endpoint.seen(POST)).unwrap();
    assert_eq!(
        [&last.query, last.header("content-type"), last.header("authorization")],
        ["stream=1", NDJSON, "Basic bWU6cEBzcw=="]
    );
    let line = |item: &Value, n| json!({"_index": "logs", "_id": item["_id"], "_source": {"n": n}});
    assert_eq!(parse_lines(&last.body), [line(&items[0], 1), line(&items[2], 3)]);
}

#[test]
fn a_line_that_the_endpoint_refuses_is_found_and_kept() {
    let endpoint = Upstream::start();
    endpoint.on(POST, |seen| (if seen.body.contains('2') { 400 } else { 200 }, json!("no twos")));
    let server = in_front_of(&endpoint, &[]);
    assert_eq!(each(&send(&server, "/_bulk", batch(0..5)), "/status"), json!([201, 201, 400, 201, 201]));
    let taken: String =
        endpoint.seen(POST).into_iter().map(|seen| seen.body).filter(|body| !body.contains('2')).collect();
    assert_eq!(each(&parse_lines(&taken), "/n"), json!([0, 1, 3, 4]));
    assert_eq!(each(&letters(&server), "/error/reason"), json!([r#"[400 Bad Request] "no twos""#]));
}

#[test]
fn a_wrong_address_or_password_leaves_the_batch_with_the_shipper() {
    let endpoint = Upstream::start();
    let server = in_front_of(&endpoint, &[]);
    for status in [401, 404] {
        endpoint.set(POST, status, Value::Null);
        assert!(fails_whole(&server, "/_bulk", &batch([1])).contains(&status.to_string()));
    }
    assert!(letters(&server).is_empty());
}

#[test]
fn a_batch_with_many_bad_lines_takes_as_long_as_it_needs_and_each_good_line_arrives_once() {
    let endpoint = Upstream::start();
    endpoint.on(POST, |seen| {
        std::thread::sleep(std::time::Duration::from_millis(4));
        (if seen.body.contains("7}") { 400 } else { 200 }, Value::Null)
    });
    let server = in_front_of(&endpoint, &["--output-deadline", "1s"]);
    let statuses = each(&send(&server, "/_bulk", batch(0..600)), "/status");
    assert_eq!(statuses, (0..600).map(|n| if n % 10 == 7 { 400 } else { 201 }).collect::<Value>());
    let taken: String =
        endpoint.seen(POST).into_iter().map(|seen| seen.body).filter(|body| !body.contains("7}")).collect();
    assert_eq!((taken.lines().count(), letters(&server).len()), (540, 60));
}

#[test]
fn time_in_pipelines_does_not_count_against_the_deadline() {
    let endpoint = Upstream::start();
    endpoint.set(POST, 200, Value::Null);
    let server = in_front_of(&endpoint, &["--output-deadline", "500ms", "--document-time", "200ms", "--threads", "1"]);
    server.put_pipeline(
        "slow",
        &json!({"script": "for (int i = 0; i < ctx.n; i++) { for (int j = 0; j < ctx.n; j++) { ctx.j = j } }"}),
    );
    let statuses =
        each(&send(&server, "/_bulk?pipeline=slow", batch([1, 900_000, 900_000, 900_000, 900_000])), "/status");
    assert_eq!((statuses, endpoint.seen(POST).len()), (json!([201, 400, 400, 400, 400]), 1));
}
