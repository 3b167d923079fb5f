use crate::parse::leef::Event;
use crate::processors::extract::{gather, in_arena, source_text};
use crate::processors::prelude::*;

const HEADER: [&str; 5] = ["leefVersion", "deviceVendor", "deviceProduct", "deviceVersion", "deviceEventClassId"];

#[derive(Deserialize, JsonSchema)]
struct Leef {
    /// The field to read.
    field: FieldPath,
    /// Where the event goes; by default, `leef`.
    #[serde(default = "default_target")]
    target_field: FieldPath,
    /// Do nothing if the field is missing or null.
    #[serde(default)]
    ignore_missing: bool,
}

fn default_target() -> FieldPath {
    FieldPath::new("leef")
}

impl Processor for Leef {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let (field, arena) = (&self.field, doc.arena());
        let Some(text) = source_text(doc, field, self.ignore_missing)? else { return Ok(Flow::Continue) };
        let event =
            Event::parse(text).map_err(|error| failure!(ILLEGAL_ARGUMENT, "field [{field}] is not LEEF: {error}"))?;
        let fields = Map::new(arena);
        for (name, value) in HEADER.into_iter().zip(event.header.clone()) {
            fields.insert(name, in_arena(value, arena));
        }
        for (key, value) in event.attributes() {
            gather(fields, key, number_or_text(in_arena(value, arena)));
            arena.spend(1)?;
        }
        doc.set(&self.target_field, fields)?;
        Ok(Flow::Continue)
    }
}

/// `007` and `+1` stay text, since a number would not give them back.
fn number_or_text(text: &str) -> Value<'_> {
    text.parse()
        .ok()
        .filter(|number| itoa::Buffer::new().format::<i64>(*number) == text)
        .map_or(text.into(), Value::integer)
}

pub fn spec() -> Spec {
    Spec::of_options::<Leef>("leef")
        .dialect(Dialect::Extension)
        .doc("Parses an event in IBM's Log Event Extended Format, version 1 or 2. Whole numbers become numbers.")
        .example(Example {
            title: "An event with a delimiter of its own",
            options: r#"{"field": "event", "target_field": "event"}"#,
            input: r#"{"event": "LEEF:2.0|Acme|Wall|3|deny|x5E|dstPort=22^rule=007^note=2^8 tries"}"#,
            expect: Ok(r#"{"event": {"leefVersion": "2.0", "deviceVendor": "Acme", "deviceProduct": "Wall", "deviceVersion": "3",
                "deviceEventClassId": "deny", "dstPort": 22, "rule": "007", "note": "2^8 tries"}}"#),
        })
        .example(Example {
            title: "Something else",
            options: r#"{"field": "message"}"#,
            input: r#"{"message": "hello"}"#,
            expect: Err("field [message] is not LEEF: it does not start with [LEEF:]"),
        })
}
