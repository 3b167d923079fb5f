use crate::processors::prelude::*;
use crate::transforms::go_text::write_as_go;

#[derive(Deserialize, JsonSchema)]
struct Concat {
    /// The fields to join, in order.
    sources: Vec<FieldPath>,
    /// Where the result goes.
    target: FieldPath,
    /// What stands between the values.
    #[serde(default = "space")]
    separator: String,
    /// Pass over fields that are missing.
    #[serde(default)]
    ignore_missing: bool,
}

fn space() -> String {
    " ".into()
}

impl Processor for Concat {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let joined = doc.arena().text(|out| {
            let mut separator = "";
            for source in &self.sources {
                let value = doc.value(source, self.ignore_missing)?;
                if !value.is_null_or_empty_text() {
                    out.write_str(separator)?;
                    write_as_go(value, out)?;
                    separator = &self.separator;
                }
            }
            Ok(())
        })?;
        doc.set(&self.target, joined)?;
        Ok(Flow::Continue)
    }
}

pub fn spec() -> Spec {
    Spec::of_options::<Concat>("concat")
        .dialect(Dialect::Extension)
        .doc("Joins several fields into one string, leaving out nulls and empty strings. Values are written as Go's `%v` writes them.")
        .example(Example {
            title: "Values of any type",
            options: r#"{"sources": ["host", "note", "load", "disks"], "target": "line", "separator": " | "}"#,
            input: r#"{"host": "db1", "note": "", "load": 2.0, "disks": ["a", "b"]}"#,
            expect: Ok(r#"{"host": "db1", "note": "", "load": 2.0, "disks": ["a", "b"], "line": "db1 | 2 | [a b]"}"#),
        })
}
