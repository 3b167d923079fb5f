//! ingestd beside the cluster at `INGESTD_PEER`. Only `_simulate` is called, so nothing is indexed there.

use std::time::Duration;

use serde_json::{Value, json};

use crate::inputs::{access_line, documents, lines, minimal_pipeline, worked_pipeline};
use crate::remote::{BATCH, Remote};
use crate::server::Server;

const PATH: &str = "/_ingest/pipeline/ingestd-benchmark";
/// A JVM needs a quarter of this to reach its speed.
const TIME: Duration = Duration::from_secs(60);

pub fn report() {
    let Ok(url) = std::env::var("INGESTD_PEER") else {
        return println!("set INGESTD_PEER to the URL of an idle Elasticsearch or OpenSearch node to compare with it");
    };
    let server = Server::start(&[]);
    let remotes = [Remote::of(&server), Remote::cluster(&server.client, &url)];
    let batch = documents(&lines(BATCH, access_line));
    println!("{:32}{:>12}{:>12}{:>8}", "documents for each CPU second", "ingestd", "peer", "ratio");
    // The other worked pipelines use processors that no cluster has.
    for (name, pipeline) in [("one set", minimal_pipeline()), ("access.yaml", worked_pipeline("access"))] {
        let [ours, theirs] = remotes.each_ref().map(|remote| rate(remote, &pipeline, &batch));
        println!("{name:32}{ours:12.0}{theirs:12.0}{:8.1}", ours / theirs);
    }
}

fn rate(remote: &Remote<'_>, pipeline: &Value, batch: &[String]) -> f64 {
    let stored: Value = remote.request("PUT", PATH).json(pipeline).send().unwrap().json().unwrap();
    assert_eq!(stored, json!({"acknowledged": true}));
    let request = remote.simulate(&format!("{PATH}/_simulate"), batch);
    let rate = remote.rate(&[request], BATCH, TIME);
    remote.request("DELETE", PATH).send().unwrap();
    rate
}
