//! The pipeline tests of an Elastic integration package, read as `elastic-package` reads them.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value as Json, json};

use super::suite::{Actual, Case, Expected, Suite};
use crate::catalog::files::{folder_of, pipeline_files};
use crate::catalog::{Snapshot, Source, in_file, io_error};
use crate::document::{Constant, FieldPath};
use crate::error::{Error, ForOption};
use crate::inputs::file::{Layout, Next, Splitter};
use crate::java::regex::{Flags, Regex};
use crate::text::config_text::without_bom;

/// The pipeline that a data stream starts with unless its manifest names another. Routing rules are added to it.
const DEFAULT_PIPELINE: &str = "default";

/// Its other keys are about field mappings, which no pipeline sees.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    multiline: Option<Multiline>,
    fields: Option<Map<String, Json>>,
    dynamic_fields: Option<IndexMap<String, String>>,
    skip: Option<Skip>,
}

#[derive(Deserialize)]
struct Multiline {
    first_line_pattern: String,
}

#[derive(Deserialize)]
struct Skip {
    reason: String,
}

#[derive(Deserialize)]
struct RoutingRules {
    source_dataset: String,
    rules: Vec<Map<String, Json>>,
}

#[derive(Deserialize)]
struct Events {
    events: Vec<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
struct Recording {
    expected: Option<Vec<Option<Box<RawValue>>>>,
}

/// The pipelines of the data stream in `folder`.
pub(super) fn pipelines(folder: &Path, blank: &Snapshot) -> Result<Snapshot, Vec<Error>> {
    let load = || {
        let (mut pipelines, reroutes) = (blank.clone(), reroutes(&folder.join("routing_rules.yml"))?);
        for file in pipeline_files(&folder.join("elasticsearch/ingest_pipeline"))? {
            for (id, mut definition, source) in Source::read(&file)?.definitions()? {
                if let (DEFAULT_PIPELINE, Some(Json::Array(steps))) = (id.as_str(), definition.0.get_mut("processors"))
                {
                    steps.extend_from_slice(&reroutes);
                }
                pipelines.insert(blank.compile_from(&id, definition, source)?);
            }
        }
        Ok(pipelines)
    };
    load().map_err(|error: Error| error.into_all().collect())
}

/// A `reroute` step for each routing rule.
fn reroutes(path: &Path) -> Result<Vec<Json>, Error> {
    let sources: Option<Vec<RoutingRules>> = shaped(yaml_if_there(path)?, path)?;
    let mut steps = Vec::new();
    for RoutingRules { source_dataset, rules } in sources.unwrap_or_default() {
        steps.extend(rules.iter().map(|rule| {
            let [dataset, namespace, condition] = ["target_dataset", "namespace", "if"].map(|key| rule.get(key));
            json!({"reroute": {"tag": source_dataset, "if": condition, "dataset": dataset, "namespace": namespace}})
        }));
    }
    Ok(steps)
}

/// The events at `path`, with what is expected of them.
pub(super) fn load(path: &Path, data_stream: &Path, pipelines: Snapshot) -> Result<Suite, Error> {
    let manifest = yaml_if_there(&data_stream.join("manifest.yml"))?;
    let main = manifest["elasticsearch"]["ingest_pipeline"]["name"].as_str().unwrap_or(DEFAULT_PIPELINE);
    let mut config = yaml_if_there(&folder_of(path).join("test-common-config.yml"))?;
    merge(&mut config, yaml_if_there(&path.with_file_name(name_with(path, "-config.yml")))?);
    let config = shaped::<Option<Config>>(config, path)?.unwrap_or_default();

    let dynamic = |(field, pattern): (String, String)| Regex::java(&pattern, Flags::NONE).map(|regex| (field, regex));
    let dynamic_fields = config.dynamic_fields.into_iter().flatten().map(dynamic).collect::<Result<_, _>>();
    let fields = config.fields.iter().flatten().map(|(field, value)| (FieldPath::new(field), Constant::from(value)));
    Ok(Suite {
        cases: cases(events(path, config.multiline)?, &recording_of(path))?,
        index: Some(index(manifest["type"].as_str().unwrap_or("logs"), data_stream)?),
        fields: fields.collect(),
        dynamic_fields: dynamic_fields.for_option("dynamic_fields")?,
        skipped: config.skip.map(|skip| skip.reason),
        ..Suite::new(pipelines, main)?
    })
}

/// `<type>-<package>.<data stream>-default`, by the names of their folders.
fn index(kind: &str, data_stream: &Path) -> Result<String, Error> {
    let folder = Path::new(".").join(data_stream).canonicalize().map_err(|error| io_error(data_stream, &error))?;
    let [stream, package] = [0, 2].map(|up| folder.iter().nth_back(up).unwrap_or_default().to_string_lossy());
    Ok(format!("{kind}-{package}.{stream}-default"))
}

/// Each event as JSON, with its line if it is from a log.
fn events(path: &Path, multiline: Option<Multiline>) -> Result<Vec<(Option<usize>, String)>, Error> {
    if path.extension().is_some_and(|extension| extension == "json") {
        return Ok(json_file::<Events>(path)?.events.iter().map(|event| (None, event.to_string())).collect());
    }
    let first_line = multiline.map(|multiline| Regex::java(&multiline.first_line_pattern, Flags::NONE));
    let first_line = first_line.transpose().for_option("first_line_pattern")?;
    let mut splitter = Splitter::new(Some(Layout::Lines), first_line.map(Into::into)).keeping_blank_lines();
    splitter.push(&std::fs::read(path).map_err(|error| io_error(path, &error))?);
    let events = splitter.events(Next::End)?.into_iter();
    Ok(events
        .map(|event| (Some(event.line), json!({"message": String::from_utf8_lossy(&event.bytes)}).to_string()))
        .collect())
}

fn cases(events: Vec<(Option<usize>, String)>, recording: &Path) -> Result<Vec<Case>, Error> {
    let recording = if recording.exists() { json_file(recording)? } else { Recording::default() };
    let expected = recording.expected.unwrap_or_default();
    let count = events.len().max(expected.len());
    let (mut events, mut expected) = (events.into_iter(), expected.into_iter());
    let case = |number| {
        let (line, input) = events.next().unzip();
        let expected = expected.next().map(|document| document.map_or(Expected::NoDocument, Expected::Document));
        let expected = expected.unwrap_or(Expected::NotWritten);
        Case { name: format!("event {number}"), line: line.flatten(), input, expected }
    };
    Ok((1..=count).map(case).collect())
}

/// The recording of the events at `path`, and its text with the `changed` results in it, in Elastic's layout.
pub(super) fn updated(path: &Path, suite: &Suite, changed: &[Option<Actual>]) -> Result<(PathBuf, String), Error> {
    let with_input = suite.cases.iter().zip(changed).filter(|(case, _)| case.input.is_some());
    let documents = with_input.map(|(case, actual)| match (actual, &case.expected) {
        (Some(Actual::Document(document)), _) | (None, Expected::Document(document)) => {
            serde_json::from_str(document.get())
        }
        _ => Ok(Json::Null),
    });
    let mut text = Vec::new();
    let written = documents.collect::<Result<Json, _>>().and_then(|documents| {
        let mut recording = json!({"expected": documents});
        recording.sort_all_objects();
        let layout = serde_json::ser::PrettyFormatter::with_indent(b"    ");
        recording.serialize(&mut serde_json::Serializer::with_formatter(&mut text, layout))
    });
    written.map_err(|error| in_file(Error::parse(format!("cannot update it: {error}")), path))?;
    Ok((recording_of(path), String::from_utf8_lossy(&text).into_owned() + "\n"))
}

fn recording_of(events: &Path) -> PathBuf {
    events.with_file_name(name_with(events, "-expected.json"))
}

fn name_with(path: &Path, suffix: &str) -> String {
    format!("{}{suffix}", path.file_name().unwrap_or_default().display())
}

/// A test's own settings go over the common ones, key by key and item by item.
fn merge(common: &mut Json, own: Json) {
    match (common, own) {
        (_, Json::Null) => {}
        (Json::Object(common), Json::Object(own)) => {
            own.into_iter().for_each(|(key, value)| merge(common.entry(key).or_insert(Json::Null), value));
        }
        (Json::Array(common), Json::Array(own)) => {
            common.resize(common.len().max(own.len()), Json::Null);
            common.iter_mut().zip(own).for_each(|(common, own)| merge(common, own));
        }
        (common, own) => *common = own,
    }
}

fn yaml_if_there(path: &Path) -> Result<Json, Error> {
    if path.exists() { Source::read(path)?.parse() } else { Ok(Json::Null) }
}

fn shaped<T: serde::de::DeserializeOwned>(json: Json, path: &Path) -> Result<T, Error> {
    serde_json::from_value(json).map_err(|error| in_file(Error::parse(format!("invalid settings: {error}")), path))
}

fn json_file<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let source = Source::read(path)?;
    let parsed = serde_json::from_str(without_bom(source.text()));
    parsed.map_err(|error| source.at(Error::parse(error.to_string()), (error.line(), error.column())))
}
