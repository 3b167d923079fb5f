//! How time grows with the size of the input, and shrinks with threads.

use std::time::Duration;

use serde_json::{Map, Value, json};

use crate::engine::{Timer, least_time};
use crate::inputs::{access_line, documents, lines, worked_pipeline};

pub fn report() {
    let timer = Timer::new(1, 100);
    let one = |steps: Value, document: Value| timer.cost(&steps, &[document.to_string()]).nanos_each;
    let numbered = |size: usize| (0..size).map(|index| format!("key{index}"));
    let batch =
        |size| timer.cost(&worked_pipeline("access"), &documents(&lines(size, access_line))).nanos_each * size as f64;
    let document = |size| {
        let events: Value = numbered(size).map(|name| json!({"event": {"name": name, "note": ""}})).collect();
        one(json!([{"compact": {}}]), json!({"events": events}))
    };
    let keys = |size| {
        let map: Map<_, _> = numbered(size).map(|key| (key, 1.into())).collect();
        let script = "def copy = [:]; for (def key : ctx.map.keySet()) { copy[key] = 2 } ctx.map = copy";
        one(json!([{"script": script}]), json!({"map": map}))
    };
    let array = |size| {
        let each = json!({"foreach": {"field": "list", "processor": {"uppercase": {"field": "_ingest._value"}}}});
        one(json!([each, {"sort": {"field": "list"}}]), json!({"list": numbered(size).collect::<Value>()}))
    };
    let line = |size| {
        let steps = json!([
            {"grok": {"field": "message", "patterns": ["^%{WORD:first}=%{GREEDYDATA:rest}$"]}},
            {"gsub": {"field": "message", "pattern": "\\s+", "replacement": " "}},
            {"kv": {"field": "message", "field_split": " ", "value_split": "="}},
        ]);
        one(steps, json!({"message": numbered(size).map(|key| key + "=1").collect::<Vec<_>>().join("  ")}))
    };
    let pipelines = |size| {
        let steps = json!([{"set": {"field": "a", "value": 1}}]);
        let timer = Timer::new(1, 0);
        least_time(Duration::ZERO, || numbered(size).for_each(|id| timer.store(&id, &steps))).as_nanos() as f64
    };
    let cases: [(&str, &dyn Fn(usize) -> f64); 6] = [
        ("documents in a batch", &batch),
        ("objects in a document", &document),
        ("keys in a map", &keys),
        ("items in a list", &array),
        ("pairs in a line", &line),
        ("pipelines stored", &pipelines),
    ];
    println!("{:32}{:>12}{:>12}{:>8}", "µs", "1,000", "10,000", "ratio");
    for (name, nanos) in cases {
        let (usual, large) = (nanos(1000), nanos(10_000));
        println!("{name:32}{:12.0}{:12.0}{:8.1}", usual / 1e3, large / 1e3, large / usual);
    }
}

pub fn report_threads() {
    println!("{:32}{:>12}{:>12}{:>8}", "documents a second", "one thread", "two", "ratio");
    for size in [2000, 100_000] {
        let (pipeline, batch) = (worked_pipeline("access"), documents(&lines(size, access_line)));
        let [one, two] = [1, 2].map(|threads| 1e9 / Timer::new(threads, 2000).cost(&pipeline, &batch).nanos_each);
        println!("{:32}{one:12.0}{two:12.0}{:8.2}", format!("one batch of {size}"), two / one);
    }
}
