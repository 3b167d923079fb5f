//! Steps that the executor takes a short cut for, against steps that mean the same and take none.

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::server::Server;

/// Asserts that each pair of pipelines among `pairs` makes the same of any document, or fails for the same reason.
fn assert_equivalent(pairs: impl Strategy<Value = [Value; 2]>) {
    let server = Server::start(&[]);
    let config = ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() };
    let outcome = TestRunner::new(config).run(&(pairs, any_source()), |(pair, source)| {
        let [quick, plain] = pair.map(|steps| {
            let request = json!({"pipeline": {"processors": steps}, "docs": [{"_source": source}]});
            let (status, reply) = server.call("POST", "/_ingest/pipeline/_simulate", &request);
            assert_eq!(status, 200, "{reply}");
            let (doc, error) = (&reply["docs"][0]["doc"], &reply["docs"][0]["error"]);
            json!([doc["_source"], error["reason"], error["caused_by"]["reason"]]).to_string()
        });
        prop_assert_eq!(quick, plain);
        Ok(())
    });
    outcome.unwrap();
}

fn any_source() -> impl Strategy<Value = Value> {
    let scalar = prop::sample::select(vec![json!(null), json!(""), json!("-"), json!("x"), json!(0), json!(true)]);
    let members = |inner| prop::collection::vec(("[abc]", inner), 0..4).prop_map(Value::from_iter);
    let nested = scalar.prop_recursive(4, 32, 4, move |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from), members(inner)]
    });
    members(nested.boxed())
}

#[test]
fn conditions_on_one_field_see_each_change() {
    let step = (r"ctx\.a(\??\.b)? [=!]= (null|'x'|'-')", r"a|a\.b|c", "[x-]", any::<bool>()).prop_map(
        |(condition, field, value, disabled)| {
            json!({"set": {"if": condition, "field": field, "value": value, "disabled": disabled, "ignore_failure": true}})
        },
    );
    assert_equivalent(prop::collection::vec(step, 1..8).prop_map(|steps| {
        let kept_apart = steps.iter().flat_map(|step| [json!({"script": "return"}), step.clone()]).collect();
        [steps.into(), kept_apart]
    }));
}

#[test]
fn a_rename_between_fixed_paths_is_like_any() {
    const PATH: &str = r"[ab0](\.[ab0]){0,2}";
    assert_equivalent((PATH, PATH).prop_map(|(from, to)| {
        [to.clone(), to + "{{nothing}}"].map(|to| json!([{"rename": {"field": from, "target_field": to}}]))
    }));
}
