//! Made-up input, and the pipelines for it.

use std::io::Write;

use fastrand::Rng;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

/// One of the worked pipelines in `config/pipelines`.
pub fn worked_pipeline(name: &str) -> Value {
    serde_yaml::from_str(&std::fs::read_to_string(format!("config/pipelines/{name}.yaml")).unwrap()).unwrap()
}

/// A pipeline that costs next to nothing.
pub fn minimal_pipeline() -> Value {
    json!({"processors": [{"set": {"field": "event.kind", "value": "event"}}]})
}

/// `count` lines that `line` makes, the same in every run.
pub fn lines(count: usize, line: impl Fn(&mut Rng) -> String) -> Vec<String> {
    let mut rng = Rng::with_seed(1);
    (0..count).map(|_| line(&mut rng)).collect()
}

/// Each line as the `message` of a document.
pub fn documents(lines: &[String]) -> Vec<String> {
    lines.iter().map(|line| json!({"message": line}).to_string()).collect()
}

fn address(rng: &mut Rng) -> String {
    format!("{}.{}.{}.{}", rng.u8(1..224), rng.u8(..), rng.u8(..), rng.u8(1..255))
}

fn time(rng: &mut Rng) -> String {
    format!("{:02}:{:02}:{:02}", rng.u8(..24), rng.u8(..60), rng.u8(..60))
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// A line in the combined log format, from one of thirty browsers.
pub fn access_line(rng: &mut Rng) -> String {
    let version = rng.u8(110..140);
    let agent = format!("Mozilla/5.0 (X11; Linux x86_64; rv:{version}.0) Gecko/20100101 Firefox/{version}.0");
    line_from(rng, &agent)
}

/// The same, where one user agent in ten has not been seen before.
pub fn varied_access_line(rng: &mut Rng) -> String {
    let agent = if rng.u8(..10) == 0 { user_agent(rng) } else { user_agent(&mut Rng::with_seed(rng.u64(..200))) };
    line_from(rng, &agent)
}

/// The same, where none has.
pub fn unique_access_line(rng: &mut Rng) -> String {
    let agent = user_agent(rng);
    line_from(rng, &agent)
}

fn user_agent(rng: &mut Rng) -> String {
    let (version, system) = (format!("{}.0.{}.{}", rng.u8(100..140), rng.u16(..7000), rng.u8(..)), rng.u8(10..18));
    let chrome = format!("AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{version}");
    match rng.u8(..8) {
        0..3 => format!("Mozilla/5.0 (Windows NT 10.0; Win64; x64) {chrome} Safari/537.36"),
        3..5 => {
            format!("Mozilla/5.0 (Linux; Android {system}; SM-A{}F) {chrome} Mobile Safari/537.36", rng.u16(100..999))
        }
        5 => format!(
            "Mozilla/5.0 (iPhone; CPU iPhone OS {system}_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) \
             CriOS/{version} Mobile/15E148 Safari/604.1"
        ),
        6 => format!("Mozilla/5.0 (compatible; examplebot/{version}; +https://example.org/bot)"),
        _ => format!("python-requests/{version}"),
    }
}

fn line_from(rng: &mut Rng, agent: &str) -> String {
    let (client, day, time) = (address(rng), rng.u8(10..29), time(rng));
    let (item, status, bytes) = (rng.u32(..100_000), pick(rng, &[200, 200, 304, 404]), rng.u32(100..90_000));
    format!(
        "{client} - - [{day}/Mar/2026:{time} +0100] \"GET /shop/item/{item} HTTP/1.1\" {status} {bytes} \
         \"https://example.org/\" \"{agent}\""
    )
}

/// A line of RFC 3164.
pub fn syslog_line(rng: &mut Rng) -> String {
    let (priority, day, time, pid) = (32 + rng.u8(..7), rng.u8(10..29), time(rng), rng.u16(..));
    format!(
        "<{priority}>Mar {day} {time} gate sshd[{pid}]: Accepted publickey for ada from {} port 50022",
        address(rng)
    )
}

/// A line for `pipelines/firewall.yaml`.
pub fn firewall_line(rng: &mut Rng) -> String {
    let (from, to, time) = (format!("10.{}.{}.7", rng.u8(..), rng.u8(..)), address(rng), time(rng));
    let (port, service, transport) = (rng.u16(1024..), pick(rng, &[53, 443, 8080]), pick(rng, &["TCP", "UDP"]));
    let (kind, text) = match rng.u8(..8) {
        0..4 => {
            let (sent, received, seconds, nat) =
                (rng.u16(..), rng.u32(..1 << 24), rng.u8(..), pick(rng, &["", "none", &to]));
            let flow = format!("2026/03/14 {time},{from},{port},{to},{service},{transport},Allow,\"out, all \"");
            (
                "FLOW",
                format!(
                    "{flow},{sent},{received},{seconds}.25,{nat},office,internet,SYN|ACK,00:1b:44:11:3a:{:02x}",
                    rng.u8(..)
                ),
            )
        }
        4 => (
            "THREAT",
            format!(r#"src={to} dst={from} proto={transport} act=block name="Made-up worm" file="C:\tmp\{port}.exe""#),
        ),
        5..7 => ("DENY", format!("Deny {transport} from internet:{to}/{port} to office:{from}/{service} by default")),
        _ => ("LOGIN", format!("User u{port}@example.org connected from {to}")),
    };
    let stamp = if rng.bool() { format!("2026-03-14T{time}.120+01:00") } else { format!("Mar 14 {time}") };
    format!("<134>{stamp} edge-{} {kind}-{}: {text}", rng.u8(..9), rng.u8(1..7))
}

/// An event for `pipelines/audit.yaml`.
pub fn audit_event(rng: &mut Rng) -> String {
    let target = |rng: &mut Rng| json!({"resourceId": format!("r-{:x}", rng.u64(..)), "resourceType": pick(rng, &["bucket", "key"])});
    let event = json!({
        "eventId": format!("{:032x}", rng.u128(..)),
        "eventTime": format!("2026-03-14T{}.{:03}Z", time(rng), rng.u16(..1000)),
        "receivedAt": 1_773_446_400_000 + rng.u64(..86_400_000),
        "eventName": pick(rng, &["CreateKey", "DeleteBucket", "ListKeys", "GetObject", "FinishUpload"]),
        "actor": {"userName": format!("u{}@example.org", rng.u16(..)), "accountId": rng.u32(..), "sessionName": null},
        "client": {"address": address(rng), "userAgent": user_agent(&mut Rng::with_seed(rng.u64(..50)))},
        "requestPath": format!("/v2/projects/{}/items", rng.u16(..)),
        "readOnly": pick(rng, &["true", "false"]),
        "latency": f64::from(rng.u16(..)) / 1000.0,
        "labels": {"team.name": pick(rng, &["billing", "Zürich \"north\""]), "note": ""},
        "targets": (0..rng.u8(1..4)).map(|_| target(rng)).collect::<Value>(),
    });
    event.to_string()
}

/// A line as the `message` of a document, among the kilobyte of fields that a shipper adds.
pub fn in_envelope(line: &str) -> String {
    let id = "6f1c1b0e-52a7-4d0c-9a35-0c1d6e0a7b42";
    let os = json!({
        "type": "linux", "platform": "debian", "version": "12 (bookworm)", "family": "debian", "name": "Debian GNU/Linux",
        "kernel": "6.1.0-31-amd64", "codename": "bookworm",
    });
    let document = json!({
        "@timestamp": "2026-03-14T09:26:53.589Z",
        "agent": {"id": id, "ephemeral_id": id, "name": "web-7", "type": "filebeat", "version": "8.19.0"},
        "cloud": {"provider": "example", "region": "north-1", "availability_zone": "north-1a", "instance": {"id": id}},
        "data_stream": {"type": "logs", "dataset": "example.access", "namespace": "default"},
        "ecs": {"version": "8.0.0"},
        "host": {
            "id": id, "name": "web-7", "hostname": "web-7", "architecture": "x86_64", "containerized": false, "os": os,
            "ip": ["10.1.4.7", "fe80::21b:44ff:fe11:3ab7"], "mac": ["00-1B-44-11-3A-B7"],
        },
        "input": {"type": "filestream"},
        "log": {"file": {"path": "/var/log/example/access.log", "device_id": "2049", "inode": "131"}, "offset": line.len()},
        "message": line,
        "tags": ["forwarded", "production"],
    });
    document.to_string()
}

/// The body of `_bulk` in which the nth document has the nth action.
pub fn bulk(documents: &[String], action: impl Fn(usize) -> Value) -> String {
    documents.iter().enumerate().map(|(at, source)| format!("{}\n{source}\n", action(at))).collect()
}

/// `text` in gzip.
pub fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// `value` with each string and list in it repeated `times`.
pub fn enlarged(value: &Value, times: usize) -> Value {
    match value {
        Value::String(text) => vec![text.as_str(); times].join(" ").into(),
        Value::Array(items) => items.iter().cycle().take(items.len() * times).cloned().collect(),
        Value::Object(members) => members.iter().map(|(key, value)| (key.clone(), enlarged(value, times))).collect(),
        other => other.clone(),
    }
}
