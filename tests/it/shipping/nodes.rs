//! A cluster of several nodes, and the gateway's own credentials for it.

use rustix::process::Signal;
use serde_json::json;

use super::upstream::Upstream;
use super::{batch, each, send};
use crate::server::{Server, eventually};

#[test]
fn batches_spread_over_the_nodes_and_pass_over_one_that_is_down_until_it_is_back() {
    let [a, b, gone] = [(); 3].map(|()| Upstream::start());
    let nodes = format!("{},{}, {}", a.url, gone.url, b.url);
    let up = |node: &Upstream| format!(r#"upstream_node_up{{node="{}"}}"#, &node.url["http://".len()..]);
    let (gone_is_up, b_is_up) = (up(&gone), up(&b));
    drop(gone);
    let gateway = Server::start(&["--upstream", &nodes]);
    let send_some = || {
        (0..8).for_each(|n| {
            assert_eq!(each(&send(&gateway, "/_bulk?pipeline=_none", batch([n])), "/status"), json!([201]))
        })
    };
    send_some();
    assert_eq!((a.items().len(), b.items().len()), (4, 4));
    assert_eq!((gateway.metric(&gone_is_up), gateway.metric("output_retries_total")), (0.0, 0.0));

    b.rule(|_| Some((503, json!({}))));
    send_some();
    assert_eq!((a.items().len(), b.items().len(), gateway.metric(&b_is_up)), (12, 5, 0.0));
    b.set("GET /", 200, json!({}));
    eventually("the node to be back", || gateway.metric(&b_is_up) == 1.0);
}

#[test]
fn the_gateways_own_credentials_are_renewed_on_sighup() {
    let (upstream, folder) = (Upstream::start(), tempfile::tempdir().unwrap());
    let settings = |key| format!("upstream: [{}]\nupstream_authorization: ApiKey {key}", upstream.url);
    std::fs::write(folder.path().join("settings.yaml"), settings("old")).unwrap();
    let gateway = Server::start_in(folder, &["--config", "settings.yaml"]);
    std::fs::write(gateway.path("settings.yaml"), settings("new")).unwrap();
    gateway.signal(Signal::HUP);
    eventually("the reload", || gateway.log().contains("reloaded"));
    send(&gateway, "/_bulk?pipeline=p", batch([1]));
    assert_eq!(upstream.seen("GET /_ingest")[0].header("authorization"), "ApiKey new");
}
