//! `_bulk` as it comes from shippers, through pipelines of the size that integrations have.

use std::process::Stdio;

use reqwest::Certificate;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};

use crate::inputs::{
    access_line, audit_event, bulk, documents, firewall_line, gzipped, in_envelope, lines, unique_access_line,
    varied_access_line,
};
use crate::remote::{BATCH, NDJSON, Remote, TIME};
use crate::server::Server;

const PIPELINES: [&str; 3] = ["web", "firewall", "audit"];
/// Enough documents for a case to outlast the caches, the processor's too.
const POOL: usize = 20_000;
/// More user agents than the cache holds.
const AGENTS: usize = 100_000;

/// A server with a database of 4,096 places. With `--tls-cert`, its client trusts it.
fn start(args: &[&str]) -> Server {
    let folder = tempfile::tempdir().unwrap();
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let places: Vec<Value> = (0..4096).map(place).collect();
    for (name, bytes) in [
        ("GeoLite2-City.mmdb", crate::maxmind::database("GeoLite2-City", &places)),
        ("cert.pem", identity.cert.pem().into()),
        ("key.pem", identity.signing_key.serialize_pem().into()),
    ] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let files = ["--geoip-dir", ".", "--pipelines", concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed/pipelines")];
    let mut server = Server::start_writing_to(Stdio::null(), folder, &[&files, args].concat());
    let trusted = Certificate::from_der(identity.cert.der()).unwrap();
    server.client = Client::builder().no_proxy().tls_certs_only([trusted]).build().unwrap();
    server
}

fn place(number: u32) -> Value {
    let names = |name: String| json!({"de": name, "en": name, "es": name, "fr": name, "ja": name, "ru": name});
    json!({
        "city": {"names": names(format!("Town {number}"))},
        "continent": {"code": "EU", "names": names("Europe".into())},
        "country": {"iso_code": "GB", "names": names("United Kingdom".into())},
        "location": {"latitude": f64::from(number) / 64.0 + 0.01, "longitude": -1.5, "time_zone": "Europe/London"},
        "subdivisions": [{"iso_code": "ENG", "names": names("England".into())}],
    })
}

/// What is sent: `documents` in requests of `batch`, where the nth has the nth `action`.
#[derive(Clone, Copy)]
struct Case<'c> {
    server: &'c Server,
    documents: &'c [String],
    action: fn(usize) -> Value,
    batch: usize,
    is_gzipped: bool,
}

impl Case<'_> {
    fn rate(self) -> f64 {
        let requests: Vec<_> = self.documents.chunks_exact(self.batch).map(|batch| self.request(batch)).collect();
        Remote::of(self.server).rate(&requests, self.batch, TIME)
    }

    fn request(self, documents: &[String]) -> RequestBuilder {
        let (remote, body) = (Remote::of(self.server), bulk(documents, self.action));
        if self.is_gzipped {
            let request = remote.post("/logs/_bulk", NDJSON, gzipped(&body));
            request.header("content-encoding", "gzip").header("accept-encoding", "gzip")
        } else {
            remote.post("/logs/_bulk", NDJSON, body)
        }
    }
}

fn through(pipeline: &str) -> Value {
    json!({"index": {"pipeline": pipeline}})
}

pub fn report() {
    let server = start(&[]);
    let tls = start(&["--tls-cert", "cert.pem", "--tls-key", "key.pem"]);
    let gateway = start(&["--upstream", &crate::cluster::start()]);
    let [web, firewall, audit] = [varied_access_line, firewall_line, audit_event].map(|line| lines(POOL, line));
    for (pipeline, lines) in PIPELINES.into_iter().zip([&web, &firewall, &audit]) {
        let path = format!("/_ingest/pipeline/{pipeline}/_run");
        let (_, answer) = server.send("POST", &path, "text/plain", lines[..BATCH].join("\n"));
        assert_eq!(answer.lines().find(|line| line.contains(r#""error":"#)), None, "a failing pipeline would be timed");
    }
    let wrapped = |lines: &[String]| lines.iter().map(|line| in_envelope(line)).collect::<Vec<_>>();
    let cut: Vec<String> = web.iter().enumerate().map(|(at, line)| line[..at % line.len()].into()).collect();
    let mixed: Vec<String> = (0..POOL).map(|at| [&web, &firewall, &audit][at % BATCH % 3][at].clone()).collect();
    let usual = Case {
        server: &server,
        documents: &documents(&web),
        action: |_| through("web"),
        batch: BATCH,
        is_gzipped: false,
    };
    let with_id = |at: usize| json!({"index": {"pipeline": "web", "_id": format!("{at:020}")}});
    println!("{:32}{:>30}", "", "documents for each CPU second");
    for (name, case) in [
        ("web", usual),
        ("  thirty user agents", Case { documents: &documents(&lines(POOL, access_line)), ..usual }),
        ("  every user agent new", Case { documents: &documents(&lines(AGENTS, unique_access_line)), ..usual }),
        ("  in a shipper's envelope", Case { documents: &wrapped(&web), ..usual }),
        ("  an _id in each action", Case { action: with_id, ..usual }),
        ("  lines that are cut short", Case { documents: &documents(&cut), ..usual }),
        ("  gzip both ways", Case { is_gzipped: true, ..usual }),
        ("  TLS", Case { server: &tls, ..usual }),
        ("  through the gateway", Case { server: &gateway, ..usual }),
        ("  batches of 1", Case { batch: 1, ..usual }),
        ("  batches of 50", Case { batch: 50, ..usual }),
        ("  batches of 5,000", Case { batch: 5000, ..usual }),
        ("firewall", Case { documents: &documents(&firewall), action: |_| through("firewall"), ..usual }),
        (
            "  in a shipper's envelope",
            Case { documents: &wrapped(&firewall), action: |_| through("firewall"), ..usual },
        ),
        ("audit", Case { documents: &documents(&audit), action: |_| through("audit"), ..usual }),
        ("all three in turn", Case { documents: &documents(&mixed), action: |at| through(PIPELINES[at % 3]), ..usual }),
    ] {
        println!("{name:32}{:30.0}", case.rate());
    }
    [gateway, tls, server].into_iter().for_each(Server::stop);
}
