use crate::java::regex::{Flags, Regex};
use crate::processors::extract::source_text;
use crate::processors::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// The field to read.
    field: FieldPath,
    /// A regular expression, in the syntax of `regex_extract`.
    regex: Option<String>,
    /// More regular expressions.
    #[serde(default)]
    regexes: Vec<String>,
    /// Keep the document if the field is missing or null.
    #[serde(default)]
    ignore_missing: bool,
}

struct RegexFilter {
    field: FieldPath,
    regexes: Vec<Regex>,
    ignore_missing: bool,
}

fn build(Options { field, regex, regexes, ignore_missing }: Options, _: &mut Env<'_>) -> Result<RegexFilter, Error> {
    let patterns =
        regex.iter().map(|pattern| ("regex", pattern)).chain(regexes.iter().map(|pattern| ("regexes", pattern)));
    let regexes = patterns.map(|(option, pattern)| Regex::java(pattern, Flags::GO_SYNTAX).for_option(option));
    Ok(RegexFilter { field, regexes: regexes.collect::<Result<_, _>>()?, ignore_missing })
}

impl Processor for RegexFilter {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let text = source_text(doc, &self.field, self.ignore_missing)?.unwrap_or_default();
        for regex in self.regexes.iter().filter(|_| !text.is_empty()) {
            if regex.is_match(text)? {
                return Ok(Flow::Drop);
            }
        }
        Ok(Flow::Continue)
    }
}

pub fn spec() -> Spec {
    Spec::new("regex_filter", build)
        .dialect(Dialect::Extension)
        .doc("Drops the document if a regular expression matches anywhere in a field. Empty text never matches.")
        .example(Example {
            title: "Drop health checks",
            options: r#"{"field": "path", "regexes": ["^/health", "\\.ico$"]}"#,
            input: r#"{"path": "/favicon.ico"}"#,
            expect: Ok("null"),
        })
        .example(Example {
            title: "Keep the rest",
            options: r#"{"field": "path", "regex": "^/health"}"#,
            input: r#"{"path": "/cart"}"#,
            expect: Ok(r#"{"path": "/cart"}"#),
        })
}
