//! The compiler's short cuts, against the same logic written so that it takes none.

use ingestd::catalog::Snapshot;
use ingestd::ingest::plain::PlainRun;
use ingestd::ingest::{Engine, EngineSettings, Input};
use ingestd::pipeline::Definition;
use ingestd::processors::specs;
use ingestd::resources::Resources;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

/// The document that `steps` make of `source`, or the reason why they fail.
fn result(steps: Value, source: &Value) -> Value {
    let snapshot = Snapshot::new(Resources::open(&serde_json::from_value(json!({})).unwrap()).unwrap());
    let stored = snapshot.compile("case", Definition::new(steps, specs()).unwrap()).unwrap();
    let run = PlainRun { pipeline: &stored.pipeline, catalog: &snapshot, index: None };
    let (engine, text) = (Engine::new(&EngineSettings::default()).unwrap(), source.to_string());
    let (pieces, _) = run.answer(&engine, &[(1, Input::Json(text.as_bytes()))]).unwrap();
    let line: Value = serde_json::from_slice(&pieces.concat()).unwrap();
    json!([line["doc"], line["error"]["reason"], line["error"]["caused_by"]["reason"]])
}

fn any_source() -> impl Strategy<Value = Value> {
    let scalar = prop::sample::select(vec![json!(null), json!(""), json!("-"), json!("x"), json!(0), json!(true)]);
    let members = |inner| prop::collection::vec(("[abc]", inner), 0..4).prop_map(Value::from_iter);
    let nested = scalar.prop_recursive(4, 32, 4, move |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from), members(inner)]
    });
    members(nested.boxed())
}

/// A test of `v`, which may fail for some kinds of value.
fn any_test() -> impl Strategy<Value = String> {
    let simple = prop::sample::select(vec![
        "v == null",
        "v == ''",
        "v != '-'",
        "['x', '-'].contains(v)",
        "v instanceof Map",
        "v instanceof List",
        "v instanceof String",
        "v instanceof HashMap",
        "v instanceof Collection",
        "v.size() == 0",
        "v.isEmpty()",
        "true",
    ]);
    simple.prop_map(String::from).prop_recursive(3, 6, 2, |inner| {
        prop_oneof![
            (inner.clone(), "&&|\\|\\|", inner.clone()).prop_map(|(a, operator, b)| format!("({a} {operator} {b})")),
            inner.prop_map(|test| format!("!({test})")),
        ]
    })
}

/// The usual ways to walk a document. `@` stands where a second parameter would, and `#` for its argument.
const WALKS: [&str; 2] = [
    "boolean drop(def v@) {
       if (v instanceof Map) { ((Map) v).values().removeIf(w -> drop(w#)); return v.size() == 0 }
       else if (v instanceof List) { v.removeIf(w -> drop(w#)); return ((List) v).length == 0 }
       return TEST
     }
     ctx.dropped = drop(ctx#)",
    "boolean isVoid(def v@) { return TEST }
     void inMap(Map map@) {
       for (def x : map.values()) { if (x instanceof Map) { inMap(x#) } else if (x instanceof List) { inList(x#) } }
       map.values().removeIf(v -> isVoid(v#))
     }
     void inList(List list@) {
       list.removeIf(v -> isVoid(v#));
       for (def x : list) { if (x instanceof Map) { inMap(x#) } else if (x instanceof List) { inList(x#) } }
     }
     inMap(ctx#)",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_walk_gives_what_the_interpreter_gives(walk in 0..WALKS.len(), test in any_test(), source in any_source()) {
        let script = |parameter, argument| WALKS[walk].replace("TEST", &test).replace('@', parameter).replace('#', argument);
        let [quick, plain] = [script("", ""), script(", int unused", ", 0")].map(|script| result(json!([{"script": script}]), &source));
        prop_assert_eq!(quick, plain);
    }

    #[test]
    fn conditions_on_one_field_see_each_change(
        steps in prop::collection::vec((r"ctx\.a(\??\.b)? [=!]= (null|'x'|'-')", r"a|a\.b|c", "[x-]", any::<bool>()), 1..8),
        source in any_source(),
    ) {
        let pipeline = |between: Option<Value>| -> Value {
            let step = |(condition, field, value, disabled)| {
                json!({"set": {"if": condition, "field": field, "value": value, "disabled": disabled, "ignore_failure": true}})
            };
            steps.iter().cloned().flat_map(|each| between.clone().into_iter().chain([step(each)])).collect()
        };
        prop_assert_eq!(result(pipeline(None), &source), result(pipeline(Some(json!({"script": "return"}))), &source));
    }

    #[test]
    fn a_rename_between_fixed_paths_is_like_any(from in r"[ab0](\.[ab0]){0,2}", to in r"[ab0](\.[ab0]){0,2}", source in any_source()) {
        let rename = |to: String| result(json!([{"rename": {"field": from, "target_field": to}}]), &source);
        prop_assert_eq!(rename(to.clone()).to_string(), rename(to + "{{nothing}}").to_string());
    }
}
