//! The processor reference, rendered from the processors' own declarations.

use std::fmt::Write;

use crate::pipeline::{CommonOptions, Dialect, Spec};
use crate::processors::{UNSUPPORTED, specs};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::generated::assert_current;

const FOLDER: &str = "docs/processors";

fn origin(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Common => "Elasticsearch, OpenSearch",
        Dialect::Elasticsearch => "Elasticsearch",
        Dialect::OpenSearch => "OpenSearch",
        Dialect::Extension => "Extension",
    }
}

fn kind(schema: &Value) -> String {
    if let Some(choices) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        let mut kinds: Vec<String> = choices.iter().filter(|choice| choice["type"] != "null").map(kind).collect();
        kinds.dedup();
        return kinds.join(", or ");
    }
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        Some("string") => schema["format"].as_str().unwrap_or("string").into(),
        Some("array") if kind(&schema["items"]) != "any" => format!("list of {}s", kind(&schema["items"])),
        Some("array") => "list".into(),
        other => other.unwrap_or("any").into(),
    }
}

fn options_table(schemas: &[fn(&mut SchemaGenerator) -> Schema]) -> String {
    let mut generator = SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut rows = String::new();
    for schema in schemas.iter().map(|schema| schema(&mut generator).to_value()) {
        for (name, option) in schema["properties"].as_object().into_iter().flatten() {
            let default = match &option["default"] {
                _ if schema["required"].as_array().is_some_and(|names| names.contains(&json!(name))) => {
                    "required".into()
                }
                value if [json!(null), json!([]), json!({}), json!("")].contains(value) => String::new(),
                value => format!("`{value}`"),
            };
            let meaning =
                option["description"].as_str().unwrap_or_else(|| panic!("option [{name}] needs a doc comment"));
            let cells = [format!("`{name}`"), kind(option), default, meaning.replace('\n', " ")];
            writeln!(rows, "| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | ")).unwrap();
        }
    }
    if rows.is_empty() {
        rows
    } else {
        format!("| Option | Type | Default | Meaning |\n| --- | --- | --- | --- |\n{rows}\n")
    }
}

fn page(spec: &Spec) -> String {
    assert!(!spec.doc.is_empty(), "{} needs a doc", spec.name);
    let Spec { name, doc, dialect, .. } = spec;
    let note = match dialect {
        Dialect::Extension => "An extension: Elasticsearch and OpenSearch do not have it.".into(),
        _ => format!("As in: {}.", origin(*dialect)),
    };
    let options = options_table(&spec.schemas);
    let mut page = format!(
        "# {name}\n\n{doc}\n\n{note}\n\n{options}It takes the [options of every step](README.md#options-of-every-step).\n"
    );
    for example in &spec.examples {
        let yaml = serde_yaml::to_string(&example.steps(name)).unwrap();
        let result = match example.expect {
            Ok("null") => "is dropped.".into(),
            Ok(doc) => format!("becomes\n\n```json\n{doc}\n```"),
            Err(error) => format!("gives the error\n\n```text\n{error}\n```"),
        };
        write!(page, "\n## {}\n\n```yaml\n{yaml}```\n\n```json\n{}\n```\n\n{result}\n", example.title, example.input)
            .unwrap();
    }
    page
}

fn index() -> String {
    let mut page = String::from(
        "# Processors\n\nThese pages are rendered from the processors' declarations, and every example on them runs as a test.\n",
    );
    for group in specs().chunk_by(|left, right| left.purpose == right.purpose) {
        let (initial, rest) = group[0].purpose.split_at(1);
        write!(
            page,
            "\n## {}{rest}\n\n| Processor | What it does | From |\n| --- | --- | --- |\n",
            initial.to_uppercase()
        )
        .unwrap();
        for Spec { name, doc, dialect, .. } in group {
            let summary = doc.split_inclusive(". ").next().unwrap().lines().next().unwrap().trim().replace('|', "\\|");
            writeln!(page, "| [`{name}`]({name}.md) | {summary} | {} |", origin(*dialect)).unwrap();
        }
    }
    write!(page, "\n## Options of every step\n\n{}## Refused\n\n", options_table(&[CommonOptions::json_schema]))
        .unwrap();
    UNSUPPORTED.iter().for_each(|(name, reason)| writeln!(page, "- `{name}`: {reason}.").unwrap());
    page
}

#[test]
fn the_reference_is_current() {
    assert_current(format!("{FOLDER}/README.md"), &index());
    for spec in specs() {
        assert_current(format!("{FOLDER}/{}.md", spec.name), &page(spec));
    }
    assert_eq!(std::fs::read_dir(FOLDER).unwrap().count(), specs().len() + 1, "a page has no processor");
}

#[test]
fn the_painless_library_reference_is_current() {
    const HEAD: &str = "# The Painless library

<!-- Generated: run `UPDATE_DOCS=1 cargo test`. -->

Every class that a [script](painless.md) can name. The numbers after a method are how many arguments it takes, and `new`
is a constructor. A class also has the methods of the interfaces that it implements: a `String` those of `CharSequence`,
a `List` those of `Collection` and `Iterable`, and every date and time those of `Temporal` and `TemporalAccessor`.
";
    assert_current("docs/painless-library.md", &(HEAD.to_owned() + &crate::painless::reference()));
}
