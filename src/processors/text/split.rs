use crate::java::regex::{Flags, Regex};
use crate::processors::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// The regular expression between the pieces, in Java's syntax.
    separator: String,
    /// Keep the empty pieces at the end.
    #[serde(default)]
    preserve_trailing: bool,
}

struct Split {
    separator: Regex,
    limit: i32,
}

fn build(options: Options, env: &mut Env<'_>) -> Result<Split, Error> {
    if matches!(options.separator.as_str(), "." | "|") {
        env.warn("separator", format!(r"it is a regular expression: write \{} for the character", options.separator));
    }
    let separator = Regex::java(&options.separator, Flags::NONE).for_option("separator")?;
    Ok(Split { separator, limit: if options.preserve_trailing { -1 } else { 0 } })
}

impl Transform for Split {
    fn apply<'a>(&'a self, value: Value<'a>, field: Path<'a>, arena: &'a Arena) -> Result<Value<'a>, Failure<'a>> {
        let text = value.as_str().ok_or_else(|| wrong_type(field, value, "java.lang.String"))?;
        let pieces = List::new(arena);
        self.separator.split(text, self.limit, |piece| {
            pieces.push(piece);
            arena.spend(1)
        })?;
        Ok(pieces.into())
    }

    fn on_null<'a>(&'a self, field: Path<'a>) -> Failure<'a> {
        failure!(ILLEGAL_ARGUMENT, "field [{field}] is null, cannot split.")
    }
}

pub fn spec() -> Spec {
    Spec::on_value("split", build)
        .doc("Splits a string into a list at each match of a regular expression.")
        .example(Example {
            title: "Split at commas",
            options: r#"{"field": "roles", "separator": ",\\s*"}"#,
            input: r#"{"roles": "read, write,,"}"#,
            expect: Ok(r#"{"roles": ["read", "write"]}"#),
        })
        .example(Example {
            title: "Keep the empty pieces at the end",
            options: r#"{"field": "row", "separator": ";", "preserve_trailing": true}"#,
            input: r#"{"row": "a;;"}"#,
            expect: Ok(r#"{"row": ["a", "", ""]}"#),
        })
}
