//! The short cuts of reading and writing, against serde_json and against values that have none.

use proptest::prelude::*;
use serde_json::{Value as Json, json};

use super::quotes::{copy_escaping, copy_unescaping};
use super::{read, write};
use crate::document::{Arena, MAX_DEPTH, Map, Value};

fn written<'a>(value: Value<'a>, arena: &'a Arena) -> String {
    let mut out = Vec::new();
    write(value, arena, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

/// Objects as text, with all that the writer would spell otherwise, and keys that stand twice.
fn any_object() -> impl Strategy<Value = String> {
    let scalar = r#"1|-7|true|null|"x"|"é"|"a\\"b\\n"|99999999999999999999|-0|1\.50|1e2|"\\/"|"\\u0041"| 2|/\*\*/3"#;
    let object = |inner| {
        prop::collection::vec((r#""[a-e]":"#, inner), 0..4).prop_map(|members: Vec<(String, String)>| {
            format!("{{{}}}", members.into_iter().map(|(key, value)| key + &value).collect::<Vec<_>>().join(","))
        })
    };
    let nested = scalar.prop_recursive(
        4,
        24,
        3,
        move |inner| prop_oneof![1 => inner.clone().prop_map(|item| format!("[{item}]")), 4 => object(inner)],
    );
    object(nested.boxed())
}

/// `value` and every list and map inside it.
fn containers(value: Value<'_>) -> Vec<Value<'_>> {
    let inner: Vec<_> = match value {
        Value::Map(map) => map.iter().map(|entry| entry.value).collect(),
        Value::List(list) => list.iter().collect(),
        _ => return Vec::new(),
    };
    [value].into_iter().chain(inner.into_iter().flat_map(containers)).collect()
}

proptest! {
    #![proptest_config(crate::seeded(1000))]

    #[test]
    fn strings_full_of_escapes_are_read_and_written(text in r#"(["\\]{1,40}|[a-zé"\\]{1,40}|[a-z]{1,40}|\n){0,6}"#) {
        let (arena, json) = (Arena::default(), Json::from(text.as_str()).to_string());
        prop_assert_eq!(read(&json, &arena).unwrap().as_str(), Some(text.as_str()));
        prop_assert_eq!(&written(Value::Str(&text), &arena), &json);
        if !text.contains('\n') {
            prop_assert_eq!(copy_escaping(text.as_bytes(), &mut Vec::new()), b"");
            prop_assert_eq!(copy_unescaping(&json.as_bytes()[1..], &mut Vec::new()), b"\"");
        }
    }

    #[test]
    fn what_is_copied_is_what_would_be_written(text in any_object(), changes in prop::collection::vec((0..99_usize, 0..4), 0..3)) {
        let arena = Arena::default();
        let value = super::Reader::new(&text, &arena).allow_duplicate_keys(true).next_value().unwrap();
        let containers = containers(value);
        for (place, change) in changes {
            match (containers[place % containers.len()], change) {
                (Value::List(list), _) => list.cells()[0].set(Value::Int(5)),
                (Value::Map(map), 0) => _ = map.insert("a", 5),
                (Value::Map(map), 1) => _ = map.remove("b"),
                (Value::Map(map), 2) => map.retain::<()>(|entry| Ok(!entry.value.is_null())).unwrap(),
                (other, _) => other.as_map().unwrap().clear(),
            }
        }
        prop_assert_eq!(written(value, &arena), written(value.deep_copy().unwrap(), &arena));
    }
}

#[test]
fn untouched_objects_and_the_longest_escaped_string_are_copied() {
    let (agent, message) = (json!({"id": "a", "build": {"n": 1}}), json!(r#"{"long":"text"}"#));
    let text = json!({"agent": agent, "host": {"os": {}}, "short": "\"", "message": message}).to_string();
    let arena = Arena::default();
    let root = read(&text, &arena).unwrap().as_map().unwrap();
    let inner = |key| root.get(key).and_then(Value::as_map).unwrap();
    inner("host").get("os").and_then(Value::as_map).unwrap().insert("name", "x");
    assert_eq!([root, inner("host"), inner("agent")].map(Map::json), [None, None, Some(&*agent.to_string())]);
    let escaped = root.escaped().unwrap();
    assert!(std::ptr::eq(escaped.text, root.get("message").and_then(Value::as_str).unwrap()));
    assert_eq!(escaped.json, message.to_string());
}

#[test]
fn a_copy_does_not_hide_a_document_that_is_too_deep() {
    let is_refused = || {
        let arena = Arena::default();
        let mut value = read(r#"{"a":{"a":{}}}"#, &arena).unwrap();
        for _ in 0..MAX_DEPTH - 2 {
            let outer = Map::new(&arena);
            outer.insert("a", value);
            value = outer.into();
        }
        write(value, &arena, &mut Vec::new()).is_err()
    };
    assert!(std::thread::Builder::new().stack_size(16 << 20).spawn(is_refused).unwrap().join().unwrap());
}
