//! What the compiler and the executor do differently for a pipeline that has OpenSearch's meaning.

use serde_json::{Map, Value as Json};

use super::Env;
use crate::document::{Document, Meaning, Value, leave_to_opensearch};
use crate::error::{Exception, Failure};

/// The exceptions whose messages come from a processor or from Java's library, and so are OpenSearch's too. Those of
/// the others are worded by the JVM or by the JSON parser, and depend on their versions.
const SAME_WORDS: [Exception; 8] = [
    Exception::ILLEGAL_ARGUMENT,
    Exception::NUMBER_FORMAT,
    Exception::DATE_TIME,
    Exception::DATE_TIME_PARSE,
    Exception::ZONE_RULES,
    Exception::PARSE,
    Exception::FIND_MATCH,
    Exception::FAIL_PROCESSOR,
];

/// Parts of the rare messages of those exceptions that OpenSearch words in another way.
const OTHER_WORDS: [&str; 11] = [
    "field [] doesn't exist",
    "path cannot be null nor empty",
    "] is not valid",
    "cannot be used as an index",
    "of type [null] in list field",
    "cannot extract key-value pairs",
    "cannot expand [",
    "the strict_json_parsing parameter",
    "is wrong type, expected assignable to",
    "unexpected value type",
    "Cycle detected for pipeline",
];

/// Whether a handler in OpenSearch would see the same `on_failure_message`.
pub(super) fn has_same_message(failure: &Failure<'_>) -> bool {
    let cause = failure.root_cause();
    let message = cause.message();
    failure.exception() != Exception::SCRIPT
        && SAME_WORDS.contains(&cause.exception())
        && !OTHER_WORDS.iter().any(|words| message.contains(words))
}

/// Whether a step could copy `on_failure_message` into the document, itself or in a step or pipeline that it runs.
pub(super) fn may_read_message(kind: &str, options: &Map<String, Json>) -> bool {
    let mentions = |text: &str| ["on_failure_message", "_ingest}}", "_ingest{{"].iter().any(|name| text.contains(name));
    kind == "pipeline"
        || options.iter().any(|(option, value)| match value {
            Json::Object(inner) => may_read_message(option, inner),
            Json::Array(items) if option == "on_failure" => {
                items.iter().filter_map(Json::as_object).any(|step| may_read_message("", step))
            }
            _ => mentions(&value.to_string()),
        })
}

/// Notes what differs in a script, a template or a field name, in whichever step it stands.
pub(super) fn note_text(text: &str, env: &mut Env<'_>) {
    let has = |parts: &[&str]| parts.iter().any(|part| text.contains(part));
    env.differs_if(has(&["_dynamic_templates"]), "_dynamic_templates is an ordinary field in OpenSearch");
    env.differs_if(has(&[".sha512(", "::sha512"]), "OpenSearch's strings have no method sha512");
    env.differs_if(
        has(&["Processors.json", "Processors::json", "Processors.bytes", "Processors::bytes"]),
        "Processors.json and Processors.bytes accept other texts in OpenSearch",
    );
    env.differs_if(
        has(&["{{#", "{{^", "{{!"]) && has(&["\n", "\r"]),
        "OpenSearch leaves out the line breaks around a template's sections",
    );
}

/// [`note_text`] for each text in an option.
pub(super) fn note_option(option: &Json, env: &mut Env<'_>) {
    match option {
        Json::String(text) => note_text(text, env),
        Json::Array(items) => items.iter().for_each(|item| note_option(item, env)),
        Json::Object(entries) => entries.values().for_each(|value| note_option(value, env)),
        _ => {}
    }
}

/// Runs a pipeline that has another meaning than its caller's.
#[inline(never)]
pub(super) fn with_meaning<'a, T>(
    meaning: Meaning,
    doc: &Document<'a>,
    run: impl FnOnce() -> Result<T, Failure<'a>>,
) -> Result<T, Failure<'a>> {
    let (root, callers) = (doc.root(), doc.set_meaning(meaning));
    // OpenSearch gives every document these two keys, so that nothing can be renamed to `_id`, for example.
    let defaults = [("_id", Value::Null), ("_version_type", Value::Str("internal"))];
    let added = defaults.map(|(key, value)| {
        (meaning == Meaning::OpenSearch && !root.contains_key(key)).then(|| root.insert(key, value)).is_some()
    });
    let result = run();
    for ((key, value), added) in defaults.into_iter().zip(added) {
        if added && root.get(key).is_some_and(|now| now.is_null() || now.as_str() == value.as_str()) {
            root.remove(key);
        }
    }
    doc.set_meaning(callers);
    match result {
        Ok(_) if meaning == Meaning::OpenSearch && has_odd_value(root.into(), 0)? => {
            Err(leave_to_opensearch("a Java object that a script has left in the document"))
        }
        result => result,
    }
}

/// Whether `value` holds something that OpenSearch writes in its own way, or refuses to write.
fn has_odd_value<'a>(value: Value<'a>, depth: usize) -> Result<bool, Failure<'a>> {
    let first = |found: &Result<bool, Failure<'a>>| !matches!(found, Ok(false));
    let found = match value {
        Value::List(list) => {
            list.arena().descend(depth, list.len())?;
            list.iter().map(|item| has_odd_value(item, depth + 1)).find(first)
        }
        Value::Map(map) => {
            map.arena().descend(depth, map.len())?;
            let odd =
                map.iter().map(|entry| Ok(entry.key.as_str().is_none() || has_odd_value(entry.value, depth + 1)?));
            odd.into_iter().find(first)
        }
        Value::Char(_) => Some(Ok(true)),
        Value::Object(object) => Some(Ok(!object.class_name().ends_with("[]"))),
        _ => None,
    };
    found.unwrap_or(Ok(false))
}
