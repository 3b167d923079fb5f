//! The value, the JSON reader and writer and the templates, against simpler models and on arbitrary input.

use crate::document::{Arena, Constant, Document, FieldPath, Map, Metadata, Value, json};
use crate::java::number::{JavaFloat, parse_float};
use crate::java::time::ZonedDateTime;
use crate::template::{Escaping, Template};
use crate::text::outline::Outline;
use indexmap::IndexMap;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value as Json;

fn any_json() -> impl Strategy<Value = Json> {
    let text = || "(?s).{0,20}|[\"\\\\\u{0}-\u{1f}a]{0,20}|(a{0,17}[\"\\\\é]){0,5}";
    let scalar = prop_oneof![
        Just(Json::Null),
        any::<bool>().prop_map(Json::from),
        any::<i64>().prop_map(Json::from),
        any::<u64>().prop_map(Json::from),
        any::<f64>().prop_map(Json::from),
        text().prop_map(Json::from),
    ];
    scalar.prop_recursive(4, 48, 8, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..8).prop_map(Json::from),
            prop::collection::vec((text(), inner), 0..8).prop_map(Json::from_iter),
        ]
    })
}

fn document<'a>(text: &'a str, arena: &'a Arena) -> Document<'a> {
    let source = json::read(text, arena).unwrap().as_map().unwrap();
    Document::new(source, &Metadata::default(), ZonedDateTime::now_utc()).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn json_comes_back_as_it_went_in(original in any_json()) {
        let (text, constant, arena) = (format!("{original:#}"), Constant::from(&original), Arena::default());
        let value = json::read(&text, &arena).unwrap();
        prop_assert_eq!(&json::to_serde(value, &arena).unwrap(), &original);
        for same in [value.deep_copy().unwrap(), constant.to_value(&arena)] {
            prop_assert!(same == value && same.java_hash() == value.java_hash());
        }
    }

    #[test]
    fn damaged_json_is_judged_as_serde_judges_it(original in any_json(), at: prop::sample::Index, patch in r#"[]\[{}",:\\0-9eE.+utn -]{0,3}"#) {
        let mut text = original.to_string();
        let start = text.floor_char_boundary(at.index(text.len()));
        text.replace_range(start..text.ceil_char_boundary(start + 1), &patch);
        let arena = Arena::default();
        let ours = json::read(&text, &arena).map(drop).map_err(|error| error.to_string());
        let theirs = serde_json::from_str::<serde::de::IgnoredAny>(&text);
        prop_assert!(ours.is_ok() == theirs.is_ok() || ours.as_ref().is_err_and(|error| error.contains("Duplicate")), "{text}: {ours:?}");
    }

    #[test]
    fn a_map_acts_as_an_ordered_map(changes in prop::collection::vec(("[ab\u{0}]{0,4}|a{6,20}[ab]{1,3}", any::<Option<i32>>()), 0..400)) {
        let (arena, mut model) = (Arena::default(), IndexMap::new());
        let map = Map::new(&arena);
        for (key, value) in &changes {
            let (ours, theirs) = match value {
                Some(value) => (map.insert(key.as_str(), *value), model.insert(key.as_str(), Value::Int(*value))),
                None => (map.remove(key.as_str()), model.shift_remove(key.as_str())),
            };
            prop_assert!(ours == theirs && map.len() == model.len() && map.get(key.as_str()) == value.map(Value::Int));
        }
        prop_assert!(map.iter().map(|entry| (entry.key.as_str().unwrap(), entry.value)).eq(model.clone()));
        // Most entries go while a loop stands among them.
        let stays = |value: Value| value.as_i64().unwrap() % 8 == 0;
        map.retain(|entry| Ok::<_, ()>(stays(entry.value))).unwrap();
        model.retain(|_, value| stays(*value));
        prop_assert!(changes.iter().all(|(key, _)| map.get(key.as_str()) == model.get(key.as_str()).copied()));
        prop_assert!(map.iter().map(|entry| (entry.key.as_str().unwrap(), entry.value)).eq(model));
    }

    #[test]
    fn what_is_set_can_be_read_and_removed(path in r"[ab0]{1,2}(\.[ab0]{1,2}){0,3}", flexible: bool) {
        let (path, arena) = (FieldPath::new(&path), Arena::default());
        let doc = document(r#"{"a": {"b": [{"a": 1}], "a.b": null}, "b": "text", "0.a": {}}"#, &arena);
        doc.set_flexible_paths(flexible);
        let before = doc.root().len();
        if doc.set(&path, true).is_ok() {
            prop_assert!(doc.get(&path) == Some(true.into()) && doc.remove(&path).is_ok() && doc.get(&path).is_none());
        } else {
            prop_assert!(doc.get(&path).is_none() && doc.root().len() == before);
        }
    }

    #[test]
    fn an_address_is_read_as_the_standard_library_reads_it(text in r"([0-3]?[0-9]{0,2}\.){2,4}[0-3]?[0-9]{0,2}") {
        prop_assert_eq!(crate::parse::ip::parse(&text).ok(), text.parse().ok());
    }

    #[test]
    fn doubles_survive_javas_layout(value in prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL | prop::num::f64::ZERO) {
        prop_assert_eq!(parse_float::<f64>(&JavaFloat(value).to_string()).map(f64::to_bits), Some(value.to_bits()));
    }

    #[test]
    fn any_template_is_refused_or_rendered(source in r"(\{\{|\}\}|[{}#^/&=!. é]|a|l|join|toJson|url){0,16}") {
        let arena = Arena::default();
        let doc = document(r#"{"a": "x", "l": [1, {"a": 2}]}"#, &arena);
        match Template::new(&source, Escaping::Json) {
            Ok(template) => prop_assert!(template.render(&doc).is_ok()),
            Err(error) => prop_assert!(source.contains("{{") && error.kind() == "script_exception"),
        }
    }

    #[test]
    fn any_text_has_an_outline(text in r"[]\[{}:,a&*\n -]{0,40}") {
        prop_assert!(Outline::of(&text).find(["a", "0", "a"]).place().0 <= text.lines().count() + 1);
    }
}
