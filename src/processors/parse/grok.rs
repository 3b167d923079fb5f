use crate::java::regex::{Captures, GaveUp};
use crate::parse::grok::{Bank, Definitions, Field, Grok, GrokError, Library, Type};
use crate::pipeline::Mismatch;
use crate::processors::extract::{mismatch, sort_as_hash_map, source_text};
use crate::processors::opensearch;
use crate::processors::prelude::*;
use crate::transforms::convert::{float, integer};

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// The field to read.
    field: FieldPath,
    /// Regular expressions in Ruby's syntax, in which `%{NAME:field:type}` captures a named pattern.
    /// The type is `int`, `long`, `float`, `double` or `boolean`; without one the value is text.
    patterns: Vec<String>,
    /// Patterns of your own, by name. They can replace built-in ones.
    #[serde(default)]
    pattern_definitions: Definitions,
    /// `v1` gives the captures of the built-in patterns ECS names; the default is `disabled`.
    ecs_compatibility: Option<String>,
    /// Put the index of the pattern that matched in `_ingest._grok_match_index`.
    #[serde(default)]
    trace_match: bool,
    /// Only check that a pattern matches.
    #[serde(default)]
    validate_only: bool,
    /// Do nothing if the field is missing or null.
    #[serde(default)]
    ignore_missing: bool,
}

struct Extractor {
    field: FieldPath,
    grok: Grok,
    /// What each pattern writes.
    outputs: Vec<Outputs>,
    trace_field: Option<FieldPath>,
    ignore_missing: bool,
}

struct Outputs {
    fields: Vec<(FieldPath, Source)>,
    /// The fields that are not plain text, in the order of the pattern.
    converted: Vec<Field>,
    index: String,
}

/// Where a field's value comes from.
#[derive(Clone, Copy)]
enum Source {
    /// The text of the group with this number.
    Group(usize),
    /// The field with this place among the converted ones.
    Converted(usize),
}

fn build(mut options: Options, env: &mut Env<'_>) -> Result<Extractor, Error> {
    let mode = options.ecs_compatibility.as_deref().unwrap_or("disabled");
    let library =
        Library::for_mode(mode).ok_or_else(|| format!("unsupported mode '{mode}'")).for_option("ecs_compatibility")?;
    if options.ecs_compatibility.is_some() {
        env.only_in(Dialect::Elasticsearch, "ecs_compatibility");
    }
    if options.validate_only {
        env.only_in(Dialect::Elasticsearch, "validate_only");
    }
    if env.follows_opensearch() {
        opensearch::grok::add_variants(&mut options.pattern_definitions);
    }
    let mut grok = compile(library, options.pattern_definitions, &options.patterns)?;
    if env.follows_opensearch() {
        grok.keep_first_of_each_group_name();
    }
    let outputs = grok.patterns().iter().enumerate().map(|(index, pattern)| {
        let wanted = pattern.fields.iter().filter(|_| !options.validate_only);
        let mut converted = Vec::new();
        let mut source = |field: &Field| match field.groups[..] {
            [(group, Type::String)] => Source::Group(group),
            _ => {
                converted.push(field.clone());
                Source::Converted(converted.len() - 1)
            }
        };
        let mut fields: Vec<_> = wanted.map(|field| (FieldPath::new(&field.name), source(field))).collect();
        sort_as_hash_map(&mut fields, |(path, _)| path.as_str());
        Outputs { fields, converted, index: index.to_string() }
    });
    let trace_field = options.trace_match.then(|| FieldPath::new("_ingest._grok_match_index"));
    Ok(Extractor {
        field: options.field,
        outputs: outputs.collect(),
        grok,
        trace_field,
        ignore_missing: options.ignore_missing,
    })
}

/// Compiles the option `patterns`.
pub fn compile(library: Library, definitions: Definitions, patterns: &[String]) -> Result<Grok, Error> {
    if patterns.is_empty() {
        return Err(Error::in_option("patterns", "List of patterns must not be empty"));
    }
    Bank::new(library, definitions).and_then(|bank| Grok::new(bank, patterns)).map_err(|error| {
        let reason = format!("Invalid regex pattern found in: [{}]. {error}", patterns.join(", "));
        let hint = if let GrokError::Unknown { hint, .. } = error { hint } else { None };
        Error::in_option("patterns", reason).with_some("hint", hint)
    })
}

impl Processor for Extractor {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let Some(text) = source_text(doc, &self.field, self.ignore_missing)? else { return Ok(Flow::Continue) };
        let Some((pattern, captures)) = self.grok.find(text).map_err(|why| interrupted(why, doc.arena()))? else {
            return Err(failure!(ILLEGAL_ARGUMENT, "Provided Grok expressions do not match field value: [{text}]"));
        };
        let outputs = &self.outputs[pattern];
        // A capture that is not of its type fails the step before anything is written.
        let converted = doc.arena().slice(outputs.converted.len(), |_| Value::Null);
        for (field, value) in outputs.converted.iter().zip(&mut *converted) {
            convert(field, &captures, value, doc.arena())?;
        }
        for (path, source) in &outputs.fields {
            match *source {
                Source::Group(group) => captures.get(group).map_or(Ok(()), |text| doc.set(path, text))?,
                Source::Converted(place) if converted[place].is_null() => {}
                Source::Converted(place) => doc.set(path, converted[place])?,
            }
        }
        if let Some(trace_field) = &self.trace_field {
            doc.set(trace_field, outputs.index.as_str())?;
        }
        Ok(Flow::Continue)
    }

    fn input(&self) -> Option<Input<'_>> {
        Some(Input::new(&self.field, self.ignore_missing))
    }

    fn diagnose<'a>(&'a self, doc: &Document<'a>) -> Vec<Mismatch> {
        let text = doc.get(&self.field).and_then(Value::as_str).filter(|text| matches!(self.grok.find(text), Ok(None)));
        let Some(text) = text else { return Vec::new() };
        self.grok
            .patterns()
            .iter()
            .map(|pattern| mismatch(&pattern.source, text, self.grok.diagnose(pattern, text)))
            .collect()
    }
}

/// Gathers in `value`, which starts as null, what the groups of `field` have captured.
#[inline(always)]
fn convert<'a>(
    field: &Field,
    captures: &Captures<'a>,
    value: &mut Value<'a>,
    arena: &'a Arena,
) -> Result<(), Failure<'a>> {
    for &(group, kind) in &field.groups {
        let Some(text) = captures.get(group) else { continue };
        if !value.is_null() && field.is_shadowed(group, captures) {
            continue;
        }
        let next = match kind {
            Type::String => Value::Str(text),
            Type::Int => Value::Int(integer(text)?),
            Type::Long => Value::Long(integer(text)?),
            Type::Float => Value::Float(float(text)?),
            Type::Double => Value::Double(float(text)?),
            Type::Boolean => Value::Bool(text.eq_ignore_ascii_case("true")),
        };
        match *value {
            Value::Null => *value = next,
            Value::List(list) => list.push(next),
            first => *value = List::of(arena, [first, next]).into(),
        }
    }
    Ok(())
}

/// As in Elasticsearch, handlers can catch this, unless the document's clock, which is checked now, has run out.
#[cold]
fn interrupted(why: GaveUp, arena: &Arena) -> Failure<'static> {
    arena.charge(u32::MAX as usize);
    failure!(RUNTIME, "grok pattern matching was interrupted after [1000] ms").detailed(move |error| {
        error.with("hint", format!("{why}: anchor the pattern with ^, and use fewer DATA and GREEDYDATA"))
    })
}

pub fn spec() -> Spec {
    Spec::new("grok", build)
        .doc(
            "Extracts fields from text with regular expressions that are built from named patterns.\n\n\
             Of several patterns, the one that matches furthest to the left wins, and then the first. \
             `GET /_ingest/processor/grok` lists the built-in patterns.",
        )
        .example(Example {
            title: "Parse a request line",
            options: r#"{"field": "line", "patterns": ["^%{IP:client.ip} %{WORD:verb} %{NUMBER:seconds:double}$"]}"#,
            input: r#"{"line": "10.1.2.3 GET 0.25"}"#,
            expect: Ok(r#"{"line": "10.1.2.3 GET 0.25", "client": {"ip": "10.1.2.3"}, "verb": "GET", "seconds": 0.25}"#),
        })
        .example(Example {
            title: "Define a pattern, and gather a repeated name in a list",
            options: r#"{"field": "move", "patterns": ["%{SQUARE:move}-%{SQUARE:move}"], "pattern_definitions": {"SQUARE": "[a-h][1-8]"}}"#,
            input: r#"{"move": "e2-e4"}"#,
            expect: Ok(r#"{"move": ["e2", "e4"]}"#),
        })
        .example(Example {
            title: "Record which pattern matched",
            options: r#"[{"grok": {"field": "id", "patterns": ["^%{INT}$", "^%{WORD}$"], "trace_match": true}},
                {"set": {"field": "kind", "value": "{{_ingest._grok_match_index}}"}}]"#,
            input: r#"{"id": "abc"}"#,
            expect: Ok(r#"{"id": "abc", "kind": "1"}"#),
        })
        .example(Example {
            title: "Use ECS names",
            options: r#"{"field": "tag", "patterns": ["%{SYSLOGPROG}"], "ecs_compatibility": "v1"}"#,
            input: r#"{"tag": "cron[42]"}"#,
            expect: Ok(r#"{"tag": "cron[42]", "process": {"name": "cron", "pid": 42}}"#),
        })
        .example(Example {
            title: "Check without extracting",
            options: r#"{"field": "id", "patterns": ["^%{INT:number}$"], "validate_only": true}"#,
            input: r#"{"id": "7"}"#,
            expect: Ok(r#"{"id": "7"}"#),
        })
        .example(Example {
            title: "No pattern matches",
            options: r#"{"field": "line", "patterns": ["%{IP:ip}"]}"#,
            input: r#"{"line": "nobody"}"#,
            expect: Err("Provided Grok expressions do not match field value: [nobody]"),
        })
}
