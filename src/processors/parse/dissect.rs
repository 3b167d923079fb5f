use crate::parse::dissect::{Dissect, Output, Values};
use crate::pipeline::Mismatch;
use crate::processors::extract::{mismatch, sort_as_hash_map, source_text};
use crate::processors::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// The field to read.
    field: FieldPath,
    /// Keys between literal delimiters. `%{a}` sets a field, `%{}` and `%{?a}` skip, `%{a->}` also skips repeats of
    /// the delimiter, `%{+a}` and `%{+a/2}` append, and `%{*a}` names the field that `%{&a}` fills.
    pattern: String,
    /// The text between appended parts.
    #[serde(default)]
    append_separator: String,
    /// Do nothing if the field is missing or null.
    #[serde(default)]
    ignore_missing: bool,
}

struct Dissector {
    options: Options,
    dissect: Dissect,
    /// Each field, and the keys that are joined into it.
    named: Vec<(FieldPath, Vec<usize>)>,
    /// The key with a field's name, and the key with its value.
    pairs: Vec<(usize, usize)>,
}

fn build(options: Options, env: &mut Env<'_>) -> Result<Dissector, Error> {
    let (pattern, prefix) = (&options.pattern, options.pattern.split('%').next().unwrap_or_default());
    let has_percent = pattern.matches('%').count() > pattern.matches("%{").count() || pattern.contains("}%{");
    env.differs_if(has_percent, "OpenSearch ends a delimiter at any percent sign");
    env.differs_if(!prefix.is_ascii() || prefix.contains(['\n', '\r']), "OpenSearch misreads this start of a pattern");
    let dissect = Dissect::new(&options.pattern)
        .map_err(|error| Error::illegal_argument(error.to_string()).with("property_name", "pattern"))?;
    let (mut named, mut pairs) = (Vec::new(), Vec::new());
    for output in dissect.outputs() {
        match output {
            Output::Named { name, parts } => named.push((FieldPath::new(name), parts.clone())),
            Output::Pair { name, value } => pairs.push((*name, *value)),
        }
    }
    named.sort_by_key(|(_, parts)| parts[0]);
    sort_as_hash_map(&mut named, |(path, _)| path.as_str());
    Ok(Dissector { options, dissect, named, pairs })
}

impl Processor for Dissector {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let Options { field, pattern, append_separator, ignore_missing } = &self.options;
        let Some(text) = source_text(doc, field, *ignore_missing)? else { return Ok(Flow::Continue) };
        let mut values = Values::new();
        if !self.dissect.cut(text, &mut values) {
            return Err(failure!(
                FIND_MATCH,
                "Unable to find match for dissect pattern: {pattern} against source: {text}"
            ));
        }
        for (path, parts) in &self.named {
            let value = match parts[..] {
                [only] => values[only],
                _ => doc.arena().text(|out| {
                    let mut pieces = parts.iter().flat_map(|&part| [append_separator.as_str(), values[part]]).skip(1);
                    Ok(pieces.try_for_each(|piece| out.write_str(piece))?)
                })?,
            };
            doc.set(path, value)?;
        }
        for &(name, value) in &self.pairs {
            doc.set(Path::parse(values[name], doc.arena()), values[value])?;
        }
        Ok(Flow::Continue)
    }

    fn input(&self) -> Option<Input<'_>> {
        Some(Input::new(&self.options.field, self.options.ignore_missing))
    }

    fn diagnose<'a>(&'a self, doc: &Document<'a>) -> Vec<Mismatch> {
        let text = doc.get(&self.options.field).and_then(Value::as_str);
        text.and_then(|text| Some(mismatch(&self.options.pattern, text, self.dissect.diagnose(text)?)))
            .into_iter()
            .collect()
    }
}

pub fn spec() -> Spec {
    Spec::new("dissect", build)
        .doc("Cuts text into fields at literal delimiters. It is faster than `grok` where the layout is fixed.")
        .example(Example {
            title: "Cut a padded line",
            options: r#"{"field": "message", "pattern": "[%{time}] %{level->} %{message}"}"#,
            input: r#"{"message": "[10:15] WARN   disk is full"}"#,
            expect: Ok(r#"{"time": "10:15", "level": "WARN", "message": "disk is full"}"#),
        })
        .example(Example {
            title: "Join parts, and let the text name a field",
            options: r#"{"field": "day", "pattern": "%{+day/2}/%{+day/1} %{*key}=%{&key}", "append_separator": "-"}"#,
            input: r#"{"day": "31/12 shift=late"}"#,
            expect: Ok(r#"{"day": "12-31", "shift": "late"}"#),
        })
        .example(Example {
            title: "A delimiter is missing",
            options: r#"{"field": "pair", "pattern": "%{host}:%{port}"}"#,
            input: r#"{"pair": "gate"}"#,
            expect: Err("Unable to find match for dissect pattern: %{host}:%{port} against source: gate"),
        })
}
