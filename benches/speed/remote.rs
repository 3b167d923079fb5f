//! Timing a server over HTTP, by the CPU time that it reports.

use std::time::{Duration, Instant};

use reqwest::blocking::{Client, RequestBuilder};
use serde_json::Value;

use crate::server::Server;

/// The documents in each request, unless a case says otherwise.
pub const BATCH: usize = 500;
pub const NDJSON: &str = "application/x-ndjson";
/// How long a case of ours is timed.
pub const TIME: Duration = Duration::from_millis(800);

/// Sends a copy of `request`, and reads the answer.
pub fn send(request: &RequestBuilder) {
    let mut answer = request.try_clone().unwrap().send().unwrap().error_for_status().unwrap();
    answer.copy_to(&mut std::io::sink()).unwrap();
}

/// ingestd, or a cluster.
pub struct Remote<'r> {
    client: &'r Client,
    url: &'r str,
    server: Option<&'r Server>,
}

impl<'r> Remote<'r> {
    pub fn of(server: &'r Server) -> Self {
        Self { client: &server.client, url: &server.url, server: Some(server) }
    }

    pub fn cluster(client: &'r Client, url: &'r str) -> Self {
        Self { client, url, server: None }
    }

    pub fn request(&self, method: &str, path: &str) -> RequestBuilder {
        self.client.request(method.parse().unwrap(), format!("{}{path}", self.url.trim_end_matches('/')))
    }

    pub fn post(&self, path: &str, content_type: &str, body: impl Into<Vec<u8>>) -> RequestBuilder {
        self.request("POST", path).header("content-type", content_type).body(body.into())
    }

    /// `_simulate` with `documents`, at `path`.
    pub fn simulate(&self, path: &str, documents: &[String]) -> RequestBuilder {
        let entries: Vec<String> = documents.iter().map(|source| format!(r#"{{"_source":{source}}}"#)).collect();
        self.post(path, "application/json", format!(r#"{{"docs":[{}]}}"#, entries.join(",")))
    }

    /// Documents for each second of CPU time, while `requests` with `batch` documents each take turns for `time`.
    /// A quarter as long goes before, to warm up.
    pub fn rate(&self, requests: &[RequestBuilder], batch: usize, time: Duration) -> f64 {
        let mut turns = requests.iter().cycle();
        let [_warm_up, rate] = [time / 4, time].map(|time| {
            let (started, used, mut documents) = (Instant::now(), self.cpu_seconds(), 0);
            while let Some(request) = turns.next().filter(|_| started.elapsed() < time) {
                send(request);
                documents += batch;
            }
            documents as f64 / (self.cpu_seconds() - used)
        });
        rate
    }

    fn cpu_seconds(&self) -> f64 {
        if let Some(server) = self.server {
            return server.metric("cpu_seconds_total");
        }
        // A cluster works out this figure once a second at most.
        let stats: Value = self.request("GET", "/_nodes/_local/stats/process").send().unwrap().json().unwrap();
        let node = stats["nodes"].as_object().and_then(|nodes| nodes.values().next());
        let millis = node.and_then(|node| node["process"]["cpu"]["total_in_millis"].as_f64());
        millis.unwrap_or_else(|| panic!("no CPU time in {stats}")) / 1e3
    }
}
