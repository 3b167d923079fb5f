//! The limits on the size of a definition, and on a document's memory and the time of its patterns.

use serde_json::{Value, json};

use crate::server::{Server, ingestd};

fn refusal(server: &Server, media: &str, text: impl Into<Vec<u8>>) -> String {
    let (status, answer) = server.send("PUT", "/_ingest/pipeline/p", &format!("application/{media}"), text);
    assert_eq!(status, 400, "{answer:.300}");
    answer
}

fn simulate(server: &Server, source: &Value) -> Value {
    server.call("POST", "/_ingest/pipeline/p/_simulate", &json!({"docs": [{"_source": source}]})).1["docs"][0].take()
}

#[test]
fn aliases_may_repeat_a_part_but_not_swell_a_text() {
    let server = Server::start(&[]);
    let long = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(100));
    let level = |level: usize| format!("l{}: &l{0} [{}]\n", level + 1, format!("*l{level},").repeat(9));
    let wide = format!("l0: &l0 [{}]\n{}", "1,".repeat(999), (0..9).map(level).collect::<String>());
    // Only one of the two YAML readers accepts a quoted text that is indented like this.
    let lenient = format!("q:\n  r: 'a\nb'\n{long}");
    for text in [&long, &wide, &lenient] {
        assert!(refusal(&server, "yaml", text.as_str()).contains("aliases add more than"));
    }
    std::fs::write(server.path("p.yaml"), &wide).unwrap();
    let output = ingestd().args(["check", "p.yaml"]).current_dir(&server.folder).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("aliases add more than"), "{output:?}");

    let steps = "- &step {append: {field: a, value: 1}}\n- *step";
    assert_eq!(server.send("PUT", "/_ingest/pipeline/p", "application/yaml", steps).0, 200);
    assert_eq!(simulate(&server, &json!({}))["doc"]["_source"], json!({"a": [1, 1]}));
}

#[test]
fn a_request_has_at_most_250_000_values() {
    let server = Server::start(&[]);
    let with_values = |count: usize| json!({"processors": [], "_meta": {"a": vec![1; count - 4]}}).to_string();
    for media in ["json", "yaml"] {
        let path = "/_ingest/pipeline/p";
        assert_eq!(server.send("PUT", path, &format!("application/{media}"), with_values(250_000)).0, 200);
        assert!(refusal(&server, media, with_values(250_001)).contains("[250000] values"));
        assert!(refusal(&server, media, with_values(3_000_000)).contains("[250000] values"));
    }
    let aliased = format!("a: &a [{}]\nb: [*a, *a]", "1,".repeat(100_000));
    assert!(refusal(&server, "yaml", aliased).contains("[250000] values"));
}

#[test]
fn a_definition_that_would_be_vast_once_compiled_is_refused() {
    let server = Server::start(&[]);
    let script = json!({"script": {"lang": "painless", "source": "ctx.a=1;".repeat(8000)}});
    server.call("PUT", "/_scripts/s", &script);
    let definitions = json!({"A": "x".repeat(1000), "B": "%{A}".repeat(200)});
    for definition in [
        json!(vec![json!({"script": {"id": "s"}}); 1000]),
        json!({"set": {"field": "a", "value": "{{a}}".repeat(1 << 20)}}),
        json!({"date": {"field": "a", "formats": vec!["date_optional_time"; 50_000]}}),
        json!({"grok": {"field": "a", "pattern_definitions": definitions, "patterns": vec!["%{B}"; 1000]}}),
    ] {
        assert!(refusal(&server, "json", definition.to_string()).contains("of memory to compile"));
    }
    assert_eq!(refusal(&server, "json", json!(vec![1; 100_000]).to_string()).matches("processors[9").count(), 11);
}

#[test]
fn many_searches_use_up_the_time_of_their_document() {
    let server = Server::start(&["--document-time", "50ms"]);
    // Each search takes milliseconds, and ends without a match long before any limit of its own.
    let (pattern, texts) = (r"^(a|aa)+\d", json!({"texts": vec!["a".repeat(27); 900]}));
    let each = |step: Value| json!({"foreach": {"field": "texts", "ignore_failure": true, "processor": step}});
    for step in [
        each(json!({"gsub": {"field": "_ingest._value", "pattern": pattern, "replacement": ""}})),
        each(json!({"grok": {"field": "_ingest._value", "patterns": [pattern], "ignore_failure": true}})),
        json!({"script": format!("for (def text : ctx.texts) {{ ctx.found = text =~ /{pattern}/ }}")}),
    ] {
        server.put_pipeline("p", &step);
        let answer = simulate(&server, &texts).to_string();
        assert!(answer.contains("[50ms] of CPU time"), "{step}: {answer:.300}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_document_takes_little_more_than_its_memory_with_all_its_scratch_space() {
    let text = |unit: &str| json!({"script": format!("def s = '{unit}'; while (s.length() < 3000000) {{ s += s }} ctx.s = s")});
    let script = |source: &str| json!({"script": source});
    let list = "def l = [1]; while (l.size() < 100000) { l.addAll(l) }";
    let copies = script("for (int i = 0; i < 99; i++) { ctx['k' + i] = ctx.s }");
    for steps in [
        json!([text("x"), script("ctx.s.replace('x', ctx.s)")]),
        json!([text("x"), script("String f(String s) { s.replaceAll(/y/, m -> f(s)) } f(ctx.s + 'y')")]),
        json!([script(&format!("int f(List l) {{ l.sort((a, b) -> f(l)); 0 }} {list} f(l)"))]),
        json!([script("def m = [:]; for (int i = 0; i < 50000; i++) { m[i] = i } m.me = m; m.toString()")]),
        json!([script(&format!("{list} ctx.l = Collections.nCopies(40, l)")), {"checksum": {"field": "l", "algorithm": "md5", "target_field": "sum"}}]),
        json!([text("a."), {"set": {"field": "{{s}}", "value": 1}}]),
        json!([text("x"), copies, {"serialize": {"type": "csv", "target_field": "row"}}]),
        json!([text("x"), copies]),
    ] {
        let server = Server::start(&["--document-memory", "32MiB", "--document-time", "10m"]);
        server.put_pipeline(
            "p",
            &json!([{"terminate": {"if": "ctx.idle == true"}}, {"group": {"name": "work", "processors": steps}}]),
        );
        simulate(&server, &json!({"idle": true}));
        let idle = server.peak_resident_bytes();
        let answer = simulate(&server, &json!({})).to_string();
        assert!(answer.contains("[32.0 MiB] of memory"), "{steps}: {answer:.300}");
        let taken = server.peak_resident_bytes() - idle;
        assert!(taken < 48 << 20, "{steps}: {taken}");
    }
}
