use crate::processors::prelude::*;
use crate::template::{Escaping, ValueSource};

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// The list to add to. A single value there becomes its first item.
    field: PathTemplate,
    /// The value, or a list of values, to add. Strings take templates.
    value: Option<Json>,
    /// A field whose value or items are added, instead of `value`.
    copy_from: Option<FieldPath>,
    /// Add a value even if the list has it.
    #[serde(default = "yes")]
    allow_duplicates: bool,
    /// Leave out nulls and empty strings.
    #[serde(default)]
    ignore_empty_values: bool,
    /// How `{{x}}` escapes: `application/json` (the default), `text/plain` or `application/x-www-form-urlencoded`.
    media_type: Option<Escaping>,
}

struct Append {
    field: PathTemplate,
    source: ValueSource,
    allow_duplicates: bool,
    skip_empty: bool,
}

fn build(options: Options, env: &mut Env<'_>) -> Result<Append, Error> {
    let Options { field, value, copy_from, allow_duplicates, ignore_empty_values, media_type } = options;
    env.only_in_if(copy_from.is_some(), Dialect::Elasticsearch, "copy_from");
    env.only_in_if(media_type.is_some(), Dialect::Elasticsearch, "media_type");
    env.only_in_if(ignore_empty_values, Dialect::Elasticsearch, "ignore_empty_values");
    let is_empty = value.as_ref().and_then(Json::as_array).is_some_and(Vec::is_empty);
    env.differs_if(is_empty, "OpenSearch turns a single value into a list even if nothing is appended");
    let source = ValueSource::new(value, copy_from, media_type)?;
    Ok(Append { field, source, allow_duplicates, skip_empty: ignore_empty_values })
}

impl Processor for Append {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let field = self.field.resolve(doc)?;
        let value = self.source.value(doc, self.skip_empty)?;
        let mut values = value.items().filter(|value| !(self.skip_empty && value.is_null_or_empty_text())).peekable();
        if !self.skip_empty || values.peek().is_some() {
            // OpenSearch fills a new list without looking for duplicates.
            let allow_duplicates = self.allow_duplicates || doc.follows_opensearch() && doc.get(field).is_none();
            doc.append(field, values, allow_duplicates)?;
        }
        Ok(Flow::Continue)
    }
}

pub fn spec() -> Spec {
    Spec::new("append", build)
        .doc("Adds values to a list, which is made if need be.")
        .example(Example {
            title: "Collect addresses without repeats",
            options: r#"{"field": "seen", "value": ["{{from}}", "{{to}}"], "allow_duplicates": false}"#,
            input: r#"{"seen": "10.0.0.1", "from": "10.0.0.1", "to": "10.0.0.2"}"#,
            expect: Ok(r#"{"seen": ["10.0.0.1", "10.0.0.2"], "from": "10.0.0.1", "to": "10.0.0.2"}"#),
        })
        .example(Example {
            title: "Copy items, leaving out empty ones",
            options: r#"{"field": "ports", "copy_from": "open", "ignore_empty_values": true}"#,
            input: r#"{"open": [22, null, ""]}"#,
            expect: Ok(r#"{"open": [22, null, ""], "ports": [22]}"#),
        })
}
