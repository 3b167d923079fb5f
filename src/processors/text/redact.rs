use std::ops::Range;

use smallvec::SmallVec;

use crate::parse::grok::{Definitions, Grok, Library};
use crate::processors::parse::grok;
use crate::processors::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// The field to change.
    field: FieldPath,
    /// Grok patterns such as `%{IP:client}`. The whole match gives way to the name of its first capture.
    patterns: Vec<String>,
    /// Patterns of your own, by name.
    #[serde(default)]
    pattern_definitions: Definitions,
    /// The text before the name; by default, `<`.
    prefix: Option<String>,
    /// The text after the name; by default, `>`.
    suffix: Option<String>,
    /// Set `_ingest._redact._is_redacted` if the field changes.
    #[serde(default)]
    trace_redact: bool,
    /// In Elasticsearch, skips the step where it is not licensed. Here it always is.
    #[serde(default, rename = "skip_if_unlicensed")]
    _skip_if_unlicensed: bool,
    /// Do nothing if the field is missing or null.
    #[serde(default = "yes")]
    ignore_missing: bool,
}

struct Redact {
    field: FieldPath,
    grok: Grok,
    /// What takes the place of each pattern's matches.
    labels: Vec<String>,
    trace_field: Option<FieldPath>,
    ignore_missing: bool,
}

fn build(options: Options, _: &mut Env<'_>) -> Result<Redact, Error> {
    let grok = grok::compile(Library::Ecs, options.pattern_definitions, &options.patterns)?;
    let (prefix, suffix) = (options.prefix.as_deref().unwrap_or("<"), options.suffix.as_deref().unwrap_or(">"));
    let labels = grok.patterns().iter().map(|pattern| match pattern.fields.first() {
        Some(field) => Ok(format!("{prefix}{}{suffix}", field.name)),
        None => Err(format!("[{}] has no named capture, such as %{{IP:client}}, to put in its place", pattern.source)),
    });
    let labels = labels.collect::<Result<_, _>>().for_option("patterns")?;
    let trace_field = options.trace_redact.then(|| FieldPath::new("_ingest._redact._is_redacted"));
    Ok(Redact { field: options.field, grok, labels, trace_field, ignore_missing: options.ignore_missing })
}

impl Processor for Redact {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let field = &self.field;
        let text = match doc.string(field, true)? {
            Some(text) => text,
            None if self.ignore_missing => return Ok(Flow::Continue),
            None => return Err(failure!(ILLEGAL_ARGUMENT, "field [{field}] is null or missing")),
        };
        let redacted = self.redacted(text, doc.arena())?;
        doc.set(field, redacted)?;
        if let Some(trace_field) = self.trace_field.as_ref().filter(|_| redacted != text) {
            doc.set(trace_field, true)?;
        }
        Ok(Flow::Continue)
    }
}

impl Redact {
    /// Matches that overlap or touch become one, with the label of the longest.
    fn redacted<'a>(&'a self, text: &'a str, arena: &'a Arena) -> Result<&'a str, Failure<'a>> {
        let mut matches = SmallVec::<[(Range<usize>, &str); 8]>::new();
        for (pattern, label) in self.grok.patterns().iter().zip(&self.labels) {
            for captures in pattern.regex.find_iter(text) {
                matches.push((captures?.range(), label));
                arena.reserve_buffer(size_of_val(matches.as_slice()))?;
            }
        }
        if matches.is_empty() {
            return Ok(text);
        }
        matches.sort_by_key(|(range, _)| range.start);
        arena.text(|out| {
            let (mut matches, mut end) = (matches.iter().peekable(), 0);
            while let Some(mut longest) = matches.next() {
                out.write_str(&text[end..longest.0.start])?;
                end = longest.0.end;
                while let Some(next) = matches.next_if(|(range, _)| range.start <= end) {
                    end = end.max(next.0.end);
                    longest = if next.0.len() > longest.0.len() { next } else { longest };
                }
                out.write_str(longest.1)?;
            }
            Ok(out.write_str(&text[end..])?)
        })
    }
}

pub fn spec() -> Spec {
    Spec::new("redact", build)
        .dialect(Dialect::Elasticsearch)
        .doc("Hides what grok patterns match, by putting the name of the capture in its place.")
        .example(Example {
            title: "Hide addresses",
            options: r#"{"field": "message", "patterns": ["%{IP:ip}", "%{EMAILADDRESS:email}"]}"#,
            input: r#"{"message": "pat@10.0.0.9 came from 10.0.0.1 and ::1"}"#,
            expect: Ok(r#"{"message": "<email> came from <ip> and <ip>"}"#),
        })
        .example(Example {
            title: "A pattern and marks of your own",
            options: r#"{"field": "message", "patterns": ["%{PIN:pin}"], "pattern_definitions": {"PIN": "\\d{4}"}, "prefix": "*", "suffix": "*"}"#,
            input: r#"{"message": "code 4711"}"#,
            expect: Ok(r#"{"message": "code *pin*"}"#),
        })
}
