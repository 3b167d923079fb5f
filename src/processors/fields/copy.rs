use crate::processors::opensearch;
use crate::processors::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct CopyField {
    /// The field to copy.
    source_field: PathTemplate,
    /// Where the copy goes.
    target_field: PathTemplate,
    /// Do nothing if the field is missing.
    #[serde(default)]
    ignore_missing: bool,
    /// Remove the field afterwards.
    #[serde(default)]
    remove_source: bool,
    /// Replace a target that is there and is not null.
    #[serde(default)]
    override_target: bool,
}

impl Processor for CopyField {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let source = self.source_field.resolve(doc)?;
        let value = match doc.get_in_bounds(source)? {
            Some(value) => value,
            None if self.ignore_missing => return Ok(Flow::Continue),
            None if source.as_str().is_empty() => {
                return Err(failure!(ILLEGAL_ARGUMENT, "source field path cannot be null nor empty"));
            }
            None => return Err(failure!(ILLEGAL_ARGUMENT, "source field [{source}] doesn't exist")),
        };
        let target = self.target_field.resolve(doc)?;
        if target.as_str().is_empty() {
            return Err(failure!(ILLEGAL_ARGUMENT, "target field path cannot be null nor empty"));
        } else if source.as_str() == target.as_str() {
            return Err(failure!(ILLEGAL_ARGUMENT, "source field path and target field path cannot be same"));
        } else if !self.override_target && doc.get_in_bounds(target)?.is_some_and(|value| !value.is_null()) {
            return Err(failure!(ILLEGAL_ARGUMENT, "target field [{target}] already exists"));
        }
        doc.set(
            target,
            if doc.follows_opensearch() { opensearch::copy::deep_copy(value) } else { value.deep_copy() }?,
        )?;
        if self.remove_source {
            doc.remove(source)?;
        }
        Ok(Flow::Continue)
    }
}

pub fn spec() -> Spec {
    Spec::of_options::<CopyField>("copy")
        .dialect(Dialect::OpenSearch)
        .doc("Copies a field. Elasticsearch spells this `set` with `copy_from`.")
        .example(Example {
            title: "Copy an object",
            options: r#"{"source_field": "client", "target_field": "source"}"#,
            input: r#"{"client": {"port": 80}}"#,
            expect: Ok(r#"{"client": {"port": 80}, "source": {"port": 80}}"#),
        })
        .example(Example {
            title: "The target must be free",
            options: r#"{"source_field": "a", "target_field": "b"}"#,
            input: r#"{"a": 1, "b": 2}"#,
            expect: Err("target field [b] already exists"),
        })
}
