use crate::parse::syslog::{Element, FACILITIES, Message, SEVERITIES};
use crate::processors::extract::{gather, in_arena, source_text};
use crate::processors::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Syslog {
    /// The field to read.
    field: FieldPath,
    /// Where the parts go; by default, `log.syslog`.
    #[serde(default = "default_target")]
    target_field: FieldPath,
    /// Do nothing if the field is missing or null.
    #[serde(default)]
    ignore_missing: bool,
}

fn default_target() -> FieldPath {
    FieldPath::new("log.syslog")
}

impl Processor for Syslog {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let (field, arena) = (&self.field, doc.arena());
        let Some(line) = source_text(doc, field, self.ignore_missing)? else { return Ok(Flow::Continue) };
        let message = Message::parse(line)
            .map_err(|error| failure!(ILLEGAL_ARGUMENT, "field [{field}] is not syslog: {error}"))?;
        let parts = Map::new(arena);
        if let Some(priority) = message.priority {
            parts.insert("priority", i32::from(priority));
            parts.insert("facility", coded(priority >> 3, &FACILITIES, arena));
            parts.insert("severity", coded(priority & 7, &SEVERITIES, arena));
        }
        let pid = message.procid.and_then(|procid| procid.parse().ok()).map(Value::integer);
        let optional = [
            ("timestamp", message.timestamp.map(Value::Str)),
            ("hostname", message.hostname.map(Value::Str)),
            ("appname", message.appname.map(Value::Str)),
            ("pid", pid),
            ("procid", message.procid.filter(|_| pid.is_none()).map(Value::Str)),
            ("msgid", message.msgid.map(Value::Str)),
            ("structured_data", structured_data(message.structured_data, arena)?),
            ("message", message.text.map(Value::Str)),
        ];
        for (name, value) in optional {
            value.map(|value| parts.insert(name, value));
        }
        doc.set(&self.target_field, parts)?;
        Ok(Flow::Continue)
    }
}

fn coded<'a>(code: u8, names: &[&'static str], arena: &'a Arena) -> &'a Map<'a> {
    let map = Map::new(arena);
    map.insert("code", i32::from(code));
    map.insert("name", names[usize::from(code)]);
    map
}

fn structured_data<'a>(text: &'a str, arena: &'a Arena) -> Result<Option<Value<'a>>, Failure<'a>> {
    let mut elements = None;
    for (element, _) in std::iter::successors(Element::read(text), |(_, rest)| Element::read(rest)) {
        let elements = elements.get_or_insert_with(|| Map::new(arena));
        let parameters = elements.get(element.id).and_then(Value::as_map).unwrap_or_else(|| Map::new(arena));
        element.parameters().for_each(|(name, value)| gather(parameters, name, in_arena(value, arena).into()));
        elements.insert(element.id, parameters);
        arena.spend(1)?;
    }
    Ok(elements.map(Value::Map))
}

pub fn spec() -> Spec {
    Spec::of_options::<Syslog>("syslog")
        .dialect(Dialect::Extension)
        .doc(
            "Parses a syslog message in the format of RFC 3164 or RFC 5424.\n\n\
             Parts that the message lacks are left out. The `timestamp` stays text, for `date` to read. \
             A process id that is not a number goes in `procid`.",
        )
        .example(Example {
            title: "A traditional message",
            options: r#"{"field": "line", "target_field": "line"}"#,
            input: r#"{"line": "<38>Mar  4 09:30:01 gate sshd[811]: Accepted publickey"}"#,
            expect: Ok(r#"{"line": {"priority": 38, "facility": {"code": 4, "name": "Security"},
                "severity": {"code": 6, "name": "Informational"}, "timestamp": "Mar  4 09:30:01",
                "hostname": "gate", "appname": "sshd", "pid": 811, "message": "Accepted publickey"}}"#),
        })
        .example(Example {
            title: "Structured data",
            options: r#"{"field": "line", "target_field": "line"}"#,
            input: r#"{"line": "<187>1 - - shop w1 PAY [origin ip=\"10.0.0.1\" ip=\"::1\" note=\"[a\\]\"] Declined"}"#,
            expect: Ok(r#"{"line": {"priority": 187, "facility": {"code": 23, "name": "Local 7"},
                "severity": {"code": 3, "name": "Error"}, "appname": "shop", "procid": "w1", "msgid": "PAY",
                "structured_data": {"origin": {"ip": ["10.0.0.1", "::1"], "note": "[a]"}}, "message": "Declined"}}"#),
        })
        .example(Example {
            title: "Something else",
            options: r#"{"field": "message"}"#,
            input: r#"{"message": "hello"}"#,
            expect: Err("field [message] is not syslog: it starts with neither a priority nor a timestamp"),
        })
}
