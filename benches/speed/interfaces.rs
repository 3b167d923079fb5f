//! Each way into the real server, and input that goes wrong.

use std::process::Stdio;

use reqwest::blocking::RequestBuilder;
use serde_json::json;

use crate::inputs::{access_line, bulk, documents, gzipped, lines, minimal_pipeline, syslog_line, worked_pipeline};
use crate::remote::{BATCH, NDJSON, Remote, TIME};
use crate::server::Server;

fn start(args: &[&str]) -> Server {
    let server = Server::start_writing_to(Stdio::null(), tempfile::tempdir().unwrap(), args);
    let ignored = json!({"rename": {"field": "no.such.field", "target_field": "b", "ignore_failure": true}});
    let alert = json!({"set": {"if": "ctx.log.syslog.severity.code <= 3", "field": "event.kind", "value": "alert"}});
    server.put_pipeline("access", &worked_pipeline("access"));
    server.put_pipeline("minimal", &minimal_pipeline());
    server.put_pipeline("ignored", &vec![ignored; 10].into());
    server.put_pipeline("syslog", &json!([{"syslog": {"field": "message"}}, alert]));
    server
}

pub fn report() {
    let (server, to_file) = (start(&[]), start(&["--output", "file:out.ndjson"]));
    let to_http = start(&["--output", &format!("{}/_ingest/pipeline/minimal/_run", server.url)]);
    let (ours, access) = (Remote::of(&server), lines(BATCH, access_line));
    let batch = documents(&access);
    let bulk = bulk(&batch, |_| json!({"index": {}}));
    let bulk_to = |server: &Server, body: Vec<u8>| Remote::of(server).post("/logs/_bulk?pipeline=access", NDJSON, body);
    let simulate = |query: &str| ours.simulate(&format!("/_ingest/pipeline/access/_simulate{query}"), &batch);
    let run =
        |id: &str, lines: &[String]| ours.post(&format!("/_ingest/pipeline/{id}/_run"), "text/plain", lines.join("\n"));
    let changed = |from: &str, to: &str| access.iter().map(|line| line.replace(from, to)).collect::<Vec<_>>();
    let cases: [(&str, &Server, RequestBuilder); 15] = [
        ("_simulate", &server, simulate("")),
        ("_simulate?verbose", &server, simulate("?verbose")),
        ("_simulate?explain", &server, simulate("?explain")),
        ("_simulate, answer in gzip", &server, simulate("").header("accept-encoding", "gzip")),
        ("_run, NDJSON", &server, ours.post("/_ingest/pipeline/access/_run", NDJSON, batch.join("\n"))),
        ("_run, lines", &server, run("access", &access)),
        ("_bulk to standard output", &server, bulk_to(&server, bulk.clone().into())),
        ("_bulk to a file", &to_file, bulk_to(&to_file, bulk.clone().into())),
        ("_bulk to HTTP", &to_http, bulk_to(&to_http, bulk.clone().into())),
        ("_bulk in gzip", &server, bulk_to(&server, gzipped(&bulk)).header("content-encoding", "gzip")),
        ("lines that match no pattern", &server, run("access", &changed("HTTP/", "HTTP "))),
        ("lines beyond ASCII", &server, run("access", &changed("shop", "магазин"))),
        ("ten ignored failures", &server, run("ignored", &access)),
        ("one set", &server, run("minimal", &access)),
        ("syslog and a conditional set", &server, run("syslog", &lines(BATCH, syslog_line))),
    ];
    println!("{:32}{:>30}", "", "documents for each CPU second");
    for (name, server, request) in cases {
        let rate = Remote::of(server).rate(&[request], BATCH, TIME);
        println!("{name:32}{rate:30.0}");
    }
    [to_http, to_file, server].into_iter().for_each(Server::stop);
}
