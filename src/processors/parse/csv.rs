use crate::parse::csv_line::{self, Cell, Cells};
use crate::processors::extract::source_text;
use crate::processors::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// The field to read.
    field: FieldPath,
    /// The field for each column. Further columns are not read.
    target_fields: Vec<FieldPath>,
    /// The character between columns; by default, a comma.
    separator: Option<String>,
    /// The character around a column that holds separators; by default, `"`.
    quote: Option<String>,
    /// Strip spaces and tabs around columns that have no quotes.
    #[serde(default)]
    trim: bool,
    /// The value for an empty column; by default, its field is not set.
    empty_value: Option<Json>,
    /// Do nothing if the field is missing or null.
    #[serde(default)]
    ignore_missing: bool,
}

struct Csv {
    options: Options,
    dialect: csv_line::Dialect,
    empty_value: Option<Constant>,
}

fn build(options: Options, _: &mut Env<'_>) -> Result<Csv, Error> {
    let character = |given: &Option<String>, option, default, other| {
        let character = given.as_deref().map_or(Ok(default), str::parse::<char>);
        character
            .map_err(|_| format!("{option} has to be single character like {default} or {other}"))
            .for_option(option)
    };
    let quote = character(&options.quote, "quote", '"', '\'')?;
    let separator = character(&options.separator, "separator", ',', ';')?;
    if options.target_fields.is_empty() {
        return Err(Error::in_option("target_fields", "target fields list can't be empty"));
    }
    let dialect = csv_line::Dialect { separator, quote, trim: options.trim };
    Ok(Csv { dialect, empty_value: options.empty_value.as_ref().map(Constant::from), options })
}

impl Processor for Csv {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let Options { field, target_fields, ignore_missing, .. } = &self.options;
        let Some(line) = source_text(doc, field, *ignore_missing)? else { return Ok(Flow::Continue) };
        let mut cells = Cells::new(line, self.dialect);
        for target in target_fields {
            let Some(cell) = cells.read().map_err(|error| failure!(ILLEGAL_ARGUMENT, "{error}"))? else { break };
            match (cell, &self.empty_value) {
                (Cell { text: "", .. }, None) => {}
                (Cell { text: "", .. }, Some(empty)) => doc.set(target, empty.to_value(doc.arena()))?,
                (Cell { text, has_quotes: false }, _) => doc.set(target, text)?,
                (Cell { text, has_quotes: true }, _) => {
                    let quote = self.dialect.quote.to_string();
                    doc.set(target, doc.arena().str(&text.replace(&quote.repeat(2), &quote)))?;
                }
            }
        }
        Ok(Flow::Continue)
    }

    fn input(&self) -> Option<Input<'_>> {
        Some(Input::new(&self.options.field, self.options.ignore_missing))
    }
}

pub fn spec() -> Spec {
    Spec::new("csv", build)
        .doc("Reads one line of CSV into fields.")
        .example(Example {
            title: "Quoted and empty columns",
            options: r#"{"field": "row", "target_fields": ["id", "note", "name"], "quote": "'"}"#,
            input: r#"{"row": "7,,'O''Neil, Pat',extra"}"#,
            expect: Ok(r#"{"row": "7,,'O''Neil, Pat',extra", "id": "7", "name": "O'Neil, Pat"}"#),
        })
        .example(Example {
            title: "Trim, and fill in what is empty",
            options: r#"{"field": "row", "target_fields": ["a", "b", "c"], "separator": "|", "trim": true, "empty_value": 0}"#,
            input: r#"{"row": " x | | y"}"#,
            expect: Ok(r#"{"row": " x | | y", "a": "x", "b": 0, "c": "y"}"#),
        })
        .example(Example {
            title: "Text after a closing quote",
            options: r#"{"field": "row", "target_fields": ["a"], "quote": "'"}"#,
            input: r#"{"row": "'a'b"}"#,
            expect: Err("character 'b' after quoted field at 3"),
        })
}
