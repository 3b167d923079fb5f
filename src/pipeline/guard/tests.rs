//! Runs that pass over idle steps, against runs that an observer makes take every step.

use std::collections::HashMap;

use proptest::prelude::*;
use serde_json::{Value as Json, json};

use super::Verdict;
use crate::document::{Arena, Document, Metadata, json};
use crate::java::time::ZonedDateTime;
use crate::pipeline::{Catalog, Definition, Interrupted, Meaning, Observer, Outcome, Pipeline, Run, Step, Toolkit};
use crate::processors::specs;
use crate::resources::Resources;

struct Nothing;

impl Catalog for Nothing {
    fn pipeline(&self, _: &str) -> Result<Option<&Pipeline>, Interrupted> {
        Ok(None)
    }
}

impl<'a> Observer<'a> for Nothing {
    fn enter(&mut self, _: &'a Pipeline, _: &'a Step, _: &Document<'a>) {}

    fn leave(&mut self, _: &'a Pipeline, _: &'a Step, _: Outcome<'_, 'a>, _: &Document<'a>) {}
}

fn compile(steps: Json, meaning: Meaning) -> Option<Pipeline> {
    let resources = Resources::open(&serde_json::from_value(json!({})).unwrap()).unwrap();
    let scripts = &HashMap::new();
    let toolkit = Toolkit { meaning, specs: specs(), unsupported: &[], resources: &resources, scripts };
    Pipeline::compile("case", &Definition::new(steps, specs()).unwrap(), toolkit).ok()
}

fn document<'a>(source: &Json, arena: &'a Arena) -> Document<'a> {
    let source = json::read(arena.str(&source.to_string()), arena).unwrap().as_map().unwrap();
    Document::new(source, &Metadata::default(), ZonedDateTime::now_utc()).unwrap()
}

/// The document, the failure and each step's counts.
fn result(pipeline: Pipeline, source: &Json, is_observed: bool) -> (String, Option<Json>, Vec<(u64, u64)>) {
    let (arena, mut observer) = (Arena::default(), Nothing);
    let doc = document(source, &arena);
    let run = Run::new(&doc, &Nothing);
    let ran = if is_observed { run.observed_by(&mut observer) } else { run }.pipeline(&pipeline);
    let counts = (0..pipeline.all_steps().len()).map(|index| pipeline.stats.totals(index));
    let counts = counts.map(|totals| (totals.count, totals.failed)).collect();
    (json::to_raw(doc.root().into(), &arena).unwrap().to_string(), ran.err().map(|why| json!(why.message())), counts)
}

fn assert_same_either_way(steps: &Json, source: &Json, meaning: Meaning) {
    let [quick, plain] =
        [false, true].map(|is_observed| result(compile(steps.clone(), meaning).unwrap(), source, is_observed));
    assert_eq!(quick, plain, "{steps}");
}

/// How many steps the first guard passes over.
fn idle_steps(pipeline: &Pipeline, source: &Json) -> usize {
    let (arena, step) = (Arena::default(), &pipeline.steps[0]);
    match step.guard.as_ref().unwrap().look(step.condition.as_ref(), &document(source, &arena), &mut None, drop) {
        Verdict::Idle(steps) => steps,
        _ => 0,
    }
}

fn any_source() -> impl Strategy<Value = Json> {
    let scalar = prop::sample::select(vec![json!(null), json!("x"), json!("y"), json!("z"), json!(0), json!(["x"])]);
    let members = |inner| prop::collection::vec((r"a|b|a\.b", inner), 0..3).prop_map(Json::from_iter);
    members(scalar.prop_recursive(2, 8, 2, members).boxed())
}

fn any_step() -> impl Strategy<Value = Json> {
    let condition =
        r"ctx(\.a|\.a|\.a\??\.b|\.a\??\.a\??\.b|\['a\.b'\]) (== 'x'|== 'y'|!= 'x'|[=!]= null)( && ctx\.b != 'y')?";
    let paths = (r"(_ingest\.)?a(\.[ab]){0,2}|a\.0", r"[ab](\.[ab])?");
    let switches = prop::array::uniform3(any::<bool>());
    (0..5, paths, prop::option::of(condition), switches, 0..12).prop_map(|(kind, (field, to), condition, on, extra)| {
        let (name, mut options) = match kind {
            0 => ("set", json!({"field": to, "value": if on[0] { "x" } else { "y" }})),
            1 => ("set", json!({"field": to, "copy_from": field, "ignore_empty_value": on[0], "override": on[2]})),
            2 => ("rename", json!({"field": field, "target_field": to, "ignore_missing": on[0]})),
            3 => ("remove", json!({"field": field, "ignore_missing": on[0]})),
            _ => ("uppercase", json!({"field": field, "ignore_missing": on[0]})),
        };
        options["ignore_failure"] = (on[1] || on[2]).into();
        condition.into_iter().for_each(|condition| options["if"] = condition.into());
        match extra {
            0 => options["disabled"] = true.into(),
            1 => options["on_success"] = json!([{"append": {"field": "log", "value": "success"}}]),
            2 => options["on_failure"] = json!([{"append": {"field": "log", "value": "failure"}}]),
            _ => {}
        }
        json!({name: options})
    })
}

proptest! {
    #![proptest_config(crate::seeded(1000))]

    #[test]
    fn passing_over_steps_changes_nothing(steps in prop::collection::vec(any_step(), 1..10), source in any_source()) {
        let steps = Json::from(steps);
        assert_same_either_way(&steps, &source, Meaning::Elasticsearch);
    }

    #[test]
    fn a_table_sees_each_change_of_its_field(
        steps in prop::collection::vec((r"ctx\.a (==|==|==|!=) '[v-z]'", "a|b|b", "[u-z]"), 1..80),
        start in "[u-z]",
    ) {
        let step = |(condition, field, value)| json!({"set": {"if": condition, "field": field, "value": value}});
        let (steps, source) = (steps.into_iter().map(step).collect(), json!({"a": start}));
        assert_same_either_way(&steps, &source, Meaning::Elasticsearch);
    }
}

#[test]
fn one_look_passes_over_all_steps_under_a_missing_parent() {
    let pipeline = compile(
        json!([
            {"rename": {"field": "a.b.c", "target_field": "x", "ignore_missing": true}},
            {"convert": {"field": "a.b.d", "type": "long", "ignore_failure": true}},
            {"drop": {"if": "ctx.a?.e == 'x'"}},
            {"drop": {"if": "ctx.a.e == 'x'"}},
        ]),
        Meaning::Elasticsearch,
    );
    let idle = [json!({}), json!({"a": {}}), json!({"a": {"b": {}}})];
    let idle = idle.map(|source| idle_steps(pipeline.as_ref().unwrap(), &source));
    assert_eq!(idle, [3, 2, 1]);
    let repeats = pipeline.as_ref().unwrap().steps.iter().map(|step| step.guard.as_ref().unwrap().repeats_parent);
    assert_eq!(repeats.collect::<Vec<_>>(), [false, true, false, true]);
}

#[test]
fn one_look_finds_the_step_that_wants_a_value() {
    let pipeline = compile(
        (0..40).map(|code| json!({"drop": {"if": format!("ctx.code == 'c{code}'")}})).collect(),
        Meaning::Elasticsearch,
    );
    let idle = ["c0", "c25", "other"].map(|code| idle_steps(pipeline.as_ref().unwrap(), &json!({"code": code})));
    assert_eq!(idle, [0, 25, 40]);
}

#[test]
fn processors_do_without_their_input_what_they_say() {
    let mut guarded = std::collections::BTreeSet::new();
    for (spec, example) in specs().iter().flat_map(|spec| spec.examples.iter().map(move |example| (spec, example))) {
        let meanings = [Meaning::Elasticsearch, Meaning::OpenSearch];
        for (meaning, switch) in
            meanings.into_iter().flat_map(|meaning| [(meaning, "ignore_missing"), (meaning, "ignore_failure")])
        {
            let mut steps = example.steps(spec.name);
            steps[0][spec.name][switch] = true.into();
            if compile(steps.clone(), meaning).is_some_and(|pipeline| pipeline.steps[0].guard.is_some()) {
                assert_same_either_way(&steps, &json!({}), meaning);
                guarded.insert(spec.name);
            }
        }
    }
    let usual = ["convert", "date", "dissect", "foreach", "grok", "gsub", "json", "remove", "rename", "split"];
    assert!(guarded.is_superset(&usual.into()), "{guarded:?}");
}
