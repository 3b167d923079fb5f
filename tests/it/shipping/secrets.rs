//! A gateway gives no client more than its own credentials allow, and tells nobody a secret.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use super::upstream::{Upstream, error};
use super::{NONE, batch, each, fails_whole, letters, numeric, output, send};
use crate::server::Server;
use crate::tls::Authority;

#[test]
fn documents_go_with_the_credentials_of_the_client_and_those_of_the_gateway_only_read() {
    let upstream = Upstream::start();
    upstream.has_pipeline("p", numeric());
    let gateway = upstream.gateway(&["--upstream-authorization", "ApiKey gateway"]);
    let request = gateway.request("POST", "/_bulk?pipeline=p").header("authorization", "ApiKey client");
    assert_eq!(request.body(batch([1])).send().unwrap().status(), 200);
    send(&gateway, "/_bulk?pipeline=p", batch([2]));
    gateway.call("GET", "/logs/_search", NONE);
    let credentials =
        |call| upstream.seen(call).iter().map(|seen| seen.header("authorization").to_owned()).collect::<Vec<_>>();
    assert_eq!(credentials("POST /_bulk"), ["ApiKey client", ""]);
    assert_eq!(credentials("GET /logs/_search"), [""]);
    assert_eq!(credentials("GET /_ingest/pipeline/p")[0], "ApiKey gateway");
}

#[test]
fn a_client_that_the_cluster_refuses_gets_nothing_and_leaves_nothing() {
    let upstream = Upstream::start();
    upstream.has_pipeline("p", numeric());
    upstream.keeps_pipelines();
    let gateway = upstream.gateway(&["--upstream-authorization", "ApiKey gateway"]);
    let own = json!({"processors": [{"redact": {"field": "n", "patterns": ["%{IP:ip}"]}}, numeric()["processors"][0]]});
    gateway.put_pipeline("own", &own);
    send(&gateway, "/_bulk?pipeline=p", batch([1]));
    for status in [401, 403] {
        upstream.rule(move |seen| {
            (seen.header("authorization") == "ApiKey stranger").then(|| (status, error(status, "security_exception")))
        });
        let docs = json!({"docs": [{"_source": {}}]}).to_string();
        for (method, path, body) in [
            ("POST", "/_bulk?pipeline=p", batch(["1", "x"])),
            ("POST", "/_bulk?pipeline=own", batch(["x"])),
            ("GET", "/_gateway/pipelines", String::new()),
            ("GET", "/_ingest/pipeline/own", String::new()),
            ("PUT", "/_ingest/pipeline/own", json!({"processors": []}).to_string()),
            ("DELETE", "/_ingest/pipeline/own", String::new()),
            ("POST", "/_ingest/pipeline/p/_simulate?explain", docs.clone()),
            ("POST", "/_ingest/pipeline/own/_run", "{}".into()),
            ("POST", "/_ingest/logs/_simulate", docs),
            ("GET", "/_nodes/stats/ingest", String::new()),
        ] {
            let answer = gateway.request(method, path).header("authorization", "ApiKey stranger").body(body).send();
            assert_eq!(answer.unwrap().status(), status, "{method} {path}");
        }
    }
    assert!(letters(&gateway).is_empty());
    assert_eq!(gateway.call("GET", "/_ingest/pipeline/own", NONE).1["own"]["processors"], own["processors"]);
}

#[test]
fn no_secret_reaches_the_log_an_error_or_a_dead_letter() {
    let upstream = Upstream::start();
    upstream.has_pipeline("p", numeric());
    upstream.rule(|seen| {
        seen.body.contains(r#""x""#).then(|| seen.answer_each(|_| error(400, "mapper_parsing_exception")))
    });
    let url = upstream.url.replace("//", "//me:hunter2@");
    let args = ["--log", "trace", "--output-deadline", "2s"];
    let gateway = Server::start(&[&["--upstream", &url], &args[..]].concat());
    let poster = Server::start(&[&["--output", &format!("{url}/hunter2?key=hunter2")], &args[..]].concat());
    let request = gateway.request("POST", "/_bulk?pipeline=p").basic_auth("me", Some("hunter2"));
    assert_eq!(request.body(batch(["x"])).send().unwrap().status(), 200);
    assert_eq!(each(&letters(&gateway), "/sender"), json!(["user:me"]));
    drop(upstream);
    let told = std::thread::scope(|scope| {
        let failing = [&gateway, &poster]
            .map(|server| scope.spawn(|| fails_whole(server, "/_bulk", &batch([1])) + &server.log()));
        failing.map(|told| told.join().unwrap()).concat()
    });
    let told = format!("{told}{}{:?}", gateway.call("GET", "/_search", NONE).1, letters(&gateway));
    assert!(told.contains("a batch failed") && !told.contains("hunter2") && !told.contains("bWU6aHVudGVyMg"), "{told}");
}

#[test]
fn no_name_or_path_leaves_its_place_in_the_url() {
    let upstream = Upstream::start();
    let gateway = Server::start(&["--upstream", &format!("{}/base/", upstream.url), "--output-deadline", "5s"]);
    upstream.on("POST /base/_bulk", |seen| seen.answer_each(super::upstream::created));
    for id in ["..", "..%2F..%2F_all%3Fx"] {
        send(&gateway, &format!("/_bulk?pipeline={id}"), batch([1]));
    }
    for path in ["/../_search", "/a/%2e%2E/%2e./_search", r"/a\..\..\_search"] {
        // An HTTP client would tidy these paths.
        let (mut socket, mut answer) = (TcpStream::connect(&gateway.url["http://".len()..]).unwrap(), String::new());
        write!(socket, "GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").unwrap();
        socket.read_to_string(&mut answer).unwrap();
        assert!(answer.starts_with("HTTP/1.1 400"), "{path}: {answer}");
    }
    let asked: Vec<String> =
        upstream.seen("GET").into_iter().map(|seen| seen.call).filter(|call| call != "GET /base/").collect();
    assert_eq!(asked, ["GET /base/_ingest/pipeline/..%2F..%2F_all%3Fx"]);
}

#[test]
fn the_cluster_is_reached_over_tls_only_if_its_certificate_is_trusted() {
    let [ours, other] = ["ours", "other"].map(|name| {
        let folder = tempfile::tempdir().unwrap();
        Authority::named(name).equip(folder.path());
        folder
    });
    let untrusting = other.path().join("ca.pem").display().to_string();
    let cluster =
        Server::start_in(ours, &["--tls-cert", "cert.pem", "--tls-key", "key.pem", "--tls-client-ca", "ca.pem"]);
    let [ca, certificate, key] = ["ca.pem", "cert.pem", "key.pem"].map(|name| cluster.path(name).display().to_string());
    let common = ["--upstream", &cluster.url, "--upstream-cert", &certificate, "--upstream-key", &key];
    let status = |gateway: &Server, method, path| {
        gateway.request(method, path).basic_auth("me", Some("secret")).body(batch([1])).send().unwrap().status()
    };
    let gateway = Server::start(&[&common[..], &["--upstream-ca", &ca]].concat());
    assert_eq!(status(&gateway, "POST", "/_bulk"), 200);
    assert_eq!(gateway.call("GET", "/", NONE).0, 401, "its certificate is no user for others");
    assert_eq!(status(&Server::start(&[&common[..], &["--upstream-ca", &untrusting]].concat()), "GET", "/"), 503);
    assert_eq!(output(&cluster), [json!({"n": 1})]);
}

#[test]
fn only_the_role_manage_reads_a_script_in_an_error() {
    let credentials = "[{user: shipper, password: p}, {user: admin, password: p, role: manage}]";
    let server = Server::start(&["--credentials", credentials, "--log", "trace"]);
    let call = |user, method, path: &str, body: String| {
        server.request(method, path).basic_auth(user, Some("p")).body(body).send().unwrap().text().unwrap()
    };
    for step in [json!({"script": "ctx.h = 'hunter2' + ctx.a.b"}), json!({"drop": {"if": "ctx.a.b != 'hunter2'"}})] {
        call("admin", "PUT", "/_ingest/pipeline/p", step.to_string());
        for (path, body) in [("/_bulk?pipeline=p", batch([1])), ("/logs/_doc?pipeline=p", "{}".into())] {
            let answer = call("shipper", "POST", path, body.clone());
            assert!(answer.contains("null_pointer_exception") && !answer.contains("hunter2"), "{answer}");
            assert!(call("admin", "POST", path, body).contains("hunter2"));
        }
    }
    let kept = format!("{:?}{}", letters(&server), server.log());
    assert!(letters(&server).len() == 8 && !kept.contains("hunter2"), "{kept}");
}

#[test]
fn a_gateway_without_credentials_shows_nobody_a_script_in_an_error() {
    let upstream = Upstream::start();
    let theirs = json!({"type": "script_exception", "reason": "r", "caused_by": {"script": "hunter2", "script_stack": ["hunter2"]}});
    upstream.on("POST /_bulk", move |seen| seen.answer_each(|_| json!({"status": 400, "error": theirs})));
    let gateway = upstream.gateway(&[]);
    let told = format!("{:?}{:?}", send(&gateway, "/_bulk", batch([1])), letters(&gateway));
    assert!(told.matches("script_exception").count() == 2 && !told.contains("hunter2"), "{told}");
}
