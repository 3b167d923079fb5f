use crate::document::{is_metadata, json};
use crate::processors::prelude::*;
use crate::text::wildcard;
use crate::transforms::export::{Delimited, Row, Xml};

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// `json`, `xml`, `csv`, `tsv` or `delimited`.
    #[serde(rename = "type")]
    kind: Kind,
    /// The object to write; by default, the whole document.
    source_field: Option<FieldPath>,
    /// Where the text goes; by default, into `_raw`.
    target_field: Option<FieldPath>,
    /// The object's keys to write, with `*` for any text and `!` before those to leave out. By default, all.
    #[serde(default)]
    fields: Vec<String>,
    /// The character between cells; by default a comma, and for `tsv` a tab.
    delimiter: Option<char>,
    /// Write a row of the keys first.
    #[serde(default)]
    include_header: bool,
    /// The character around cells that need it; by default, `"`.
    quote_char: Option<char>,
    /// The character before a quote inside a cell; by default, the quote is doubled.
    escape_char: Option<char>,
    /// Put `'` before text that a spreadsheet would run as a formula.
    #[serde(default = "yes")]
    escape_formulas: bool,
    /// The name of XML's outermost element; by default, `root`.
    root_element: Option<String>,
    /// The namespace of that element.
    xml_namespace: Option<String>,
    /// One name for the elements of all fields. Their keys then go into `xml_attribute`.
    xml_template: Option<String>,
    /// The attribute for the key; by default, `name`.
    xml_attribute: Option<String>,
    /// Leave out `<?xml …?>`.
    #[serde(default)]
    omit_xml_declaration: bool,
    /// If the object has a single key, make that the outermost element.
    #[serde(default)]
    use_root_as_element: bool,
    /// Do nothing if `source_field` is missing or null.
    #[serde(default)]
    ignore_missing: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Json,
    Xml,
    Csv,
    Tsv,
    Delimited,
}

enum Format {
    Json,
    Xml(Xml),
    Delimited(Delimited),
}

struct Serialize {
    source: Option<FieldPath>,
    target: FieldPath,
    wanted: Vec<String>,
    unwanted: Vec<String>,
    format: Format,
    ignore_missing: bool,
}

fn build(options: Options, _: &mut Env<'_>) -> Result<Serialize, Error> {
    let byte = |option, letter: char| {
        u8::try_from(letter)
            .ok()
            .filter(u8::is_ascii)
            .ok_or_else(|| Error::in_option(option, "must be one ASCII character"))
    };
    let format = match options.kind {
        Kind::Json => Format::Json,
        Kind::Xml => Format::Xml(Xml {
            root: options.root_element.unwrap_or_else(|| "root".into()),
            namespace: options.xml_namespace,
            template: options.xml_template.map(|name| (name, options.xml_attribute.unwrap_or_else(|| "name".into()))),
            declaration: !options.omit_xml_declaration,
            single_key_is_root: options.use_root_as_element,
        }),
        kind => Format::Delimited(Delimited {
            delimiter: byte("delimiter", options.delimiter.unwrap_or(if kind == Kind::Tsv { '\t' } else { ',' }))?,
            quote: byte("quote_char", options.quote_char.unwrap_or('"'))?,
            escape: options.escape_char.map(|letter| byte("escape_char", letter)).transpose()?,
            header: options.include_header,
            escape_formulas: options.escape_formulas,
        }),
    };
    let (unwanted, wanted): (Vec<String>, _) = options.fields.into_iter().partition(|pattern| pattern.starts_with('!'));
    let target = options.target_field.unwrap_or_else(|| FieldPath::new("_raw"));
    Ok(Serialize {
        source: options.source_field,
        target,
        wanted,
        unwanted,
        format,
        ignore_missing: options.ignore_missing,
    })
}

impl Processor for Serialize {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let object = match &self.source {
            None => doc.root(),
            Some(field) => match doc.value(field, self.ignore_missing)? {
                Value::Null if self.ignore_missing => return Ok(Flow::Continue),
                value => value.as_map().ok_or_else(|| wrong_type(field.path(), value, "java.util.Map"))?,
            },
        };
        let mut row: Row<'a> = object.sorted_by_text()?;
        row.retain(|(key, _)| self.is_wanted(key));
        let (arena, mut text) = (doc.arena(), Vec::new());
        match &self.format {
            Format::Json => {
                let sorted = Map::new(arena);
                row.into_iter().for_each(|(key, value)| _ = sorted.insert(key, value));
                json::write(sorted.into(), arena, &mut text)?;
            }
            Format::Xml(xml) => xml.write(&row, arena, &mut text)?,
            Format::Delimited(delimited) => delimited.write(&row, arena, &mut text)?,
        }
        doc.set(&self.target, arena.str(&String::from_utf8_lossy(&text)))?;
        Ok(Flow::Continue)
    }
}

impl Serialize {
    fn is_wanted(&self, key: &str) -> bool {
        !(self.source.is_none() && is_metadata(key))
            && (self.wanted.is_empty() || self.wanted.iter().any(|pattern| wildcard::matches(pattern, key)))
            && !self.unwanted.iter().any(|pattern| wildcard::matches(&pattern[1..], key))
    }
}

pub fn spec() -> Spec {
    Spec::new("serialize", build)
        .dialect(Dialect::Extension)
        .doc(
            "Writes an object as JSON, XML or a delimited row, with its keys sorted and its text escaped for that format. \
             In a row, a list or object is written as JSON. In XML, a list repeats its element, and a character that a \
             name cannot have becomes `_`.",
        )
        .example(Example {
            title: "JSON without the secrets",
            options: r#"{"type": "json", "source_field": "user", "target_field": "user", "fields": ["!pass*"]}"#,
            input: r#"{"user": {"name": "ada", "id": 7, "password": "x"}}"#,
            expect: Ok(r#"{"user": "{\"id\":7,\"name\":\"ada\"}"}"#),
        })
        .example(Example {
            title: "A row that is safe to open in a spreadsheet",
            options: r#"{"type": "csv", "source_field": "row", "target_field": "row", "include_header": true}"#,
            input: r#"{"row": {"a": "say \"hi\", twice", "b": "=SUM(A1)", "c": -4, "d": null}}"#,
            expect: Ok(r#"{"row": "a,b,c,d\n\"say \"\"hi\"\", twice\",'=SUM(A1),-4,"}"#),
        })
        .example(Example {
            title: "XML",
            options: r#"{"type": "xml", "source_field": "e", "target_field": "e", "root_element": "event", "omit_xml_declaration": true}"#,
            input: r#"{"e": {"@id": "a<b", "tag": ["x", "y"]}}"#,
            expect: Ok(r#"{"e": "<event><_id>a&lt;b</_id><tag>x</tag><tag>y</tag></event>"}"#),
        })
        .example(Example {
            title: "XML with keys as attributes",
            options: r#"{"type": "xml", "source_field": "e", "target_field": "e", "xml_template": "Data", "xml_attribute": "Name"}"#,
            input: r#"{"e": {"User Name": "ada"}}"#,
            expect: Ok(r#"{"e": "<?xml version=\"1.0\" encoding=\"UTF-8\"?><root><Data Name=\"User Name\">ada</Data></root>"}"#),
        })
}
