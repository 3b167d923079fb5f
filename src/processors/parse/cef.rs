use foldhash::HashMap;

use crate::java::time::{InputFormat, Instant, Locale, Zone, ZonedDateTime};
use crate::one_time::Lazy;
use crate::parse::cef::{self, CefError, Type};
use crate::parse::ip;
use crate::processors::extract::{in_arena, source_text};
use crate::processors::prelude::*;
use crate::transforms::convert::{float, integer};

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// The field to read.
    field: FieldPath,
    /// Where the header goes, and the extensions that have no ECS field; by default, `cef`.
    target_field: Option<String>,
    /// Leave out extensions that are empty.
    #[serde(default = "yes")]
    ignore_empty_values: bool,
    /// The zone of times that name none; by default, UTC.
    timezone: Option<Template>,
    /// Do nothing if the field is missing or null.
    #[serde(default)]
    ignore_missing: bool,
}

/// Each field of the header: its place under the target, and its ECS field.
const HEADER: [(&str, Option<&str>); 7] = [
    ("version", None),
    ("device.vendor", Some("observer.vendor")),
    ("device.product", Some("observer.product")),
    ("device.version", Some("observer.version")),
    ("device.event_class_id", Some("event.code")),
    ("name", None),
    ("severity", None),
];

enum Place {
    Ecs(FieldPath),
    Extension(String),
}

static EXTENSIONS: Lazy<HashMap<String, (Type, Place)>> = Lazy::new(|| {
    let entry = |cef::Extension { key, kind, field, is_ecs }| {
        (key, (kind, if is_ecs { Place::Ecs(field.into()) } else { Place::Extension(field) }))
    };
    cef::extensions().into_iter().map(entry).collect()
});

struct Cef {
    options: Options,
    header: [(FieldPath, Option<FieldPath>); 7],
    extensions: String,
}

fn build(options: Options, _: &mut Env<'_>) -> Result<Cef, Error> {
    let target = options.target_field.as_deref().unwrap_or("cef");
    let header = HEADER.map(|(own, ecs)| (format!("{target}.{own}").into(), ecs.map(FieldPath::new)));
    Ok(Cef { header, extensions: format!("{target}.extensions"), options })
}

impl Processor for Cef {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let Options { field, ignore_empty_values, ignore_missing, .. } = &self.options;
        let Some(text) = source_text(doc, field, *ignore_missing)? else { return Ok(Flow::Continue) };
        let (arena, zone) = (doc.arena(), self.zone(doc)?);
        // Pairs are gathered where nothing can fail, so their memory is checked beforehand.
        const BYTES_PER_PAIR: usize = 500;
        arena.reserve(BYTES_PER_PAIR * memchr::memchr_iter(b'=', text.as_bytes()).count())?;
        let pairs = Map::new(arena);
        let header =
            cef::parse(text, |key, value| _ = pairs.insert(key, in_arena(value, arena))).map_err(
                |error| match error {
                    CefError::GaveUp(why) => why.into(),
                    _ => failure!(ILLEGAL_ARGUMENT, "{error}"),
                },
            )?;

        // Everything is converted before anything is written.
        let mut fields = Vec::with_capacity(2 * HEADER.len() + pairs.len());
        for ((own, ecs), text) in self.header.iter().zip(header) {
            let value = Value::Str(in_arena(text, arena));
            fields.extend(ecs.iter().chain([own]).map(|path| (path.path(), value)));
        }
        let pairs = pairs.in_java_order().filter_map(|entry| entry.key.as_str().zip(entry.value.as_str()));
        for (key, text) in pairs.filter(|(_, text)| !(text.is_empty() && *ignore_empty_values)) {
            let extension =
                |name| arena.format(format_args!("{}.{name}", self.extensions)).map(|path| Path::parse(path, arena));
            fields.push(match EXTENSIONS.get(key) {
                Some((kind, Place::Ecs(path))) => (path.path(), convert(text, *kind, zone, doc)?),
                Some((kind, Place::Extension(name))) => (extension(name.as_str())?, convert(text, *kind, zone, doc)?),
                None => (extension(key)?, text.into()),
            });
        }
        fields.into_iter().try_for_each(|(path, value)| doc.set(path, value))?;
        Ok(Flow::Continue)
    }
}

impl Cef {
    fn zone<'a>(&'a self, doc: &Document<'a>) -> Result<Zone, Failure<'a>> {
        let id = self.options.timezone.as_ref().map_or(Ok("Z"), |timezone| timezone.render(doc))?;
        Zone::of(id).map_err(|error| failure!(DATE_TIME, "{}", error.message(id)))
    }
}

fn convert<'a>(text: &'a str, kind: Type, zone: Zone, doc: &Document<'a>) -> Result<Value<'a>, Failure<'a>> {
    let arena = doc.arena();
    let invalid = |what: &'static str| failure!(ILLEGAL_ARGUMENT, "Invalid {what} address format");
    Ok(match kind {
        Type::Text => text.into(),
        Type::Int => Value::Int(integer(text)?),
        Type::Long => Value::Long(integer(text)?),
        Type::Double => Value::Double(float(text)?),
        Type::Mac => in_arena(cef::mac_address(text).ok_or_else(|| invalid("MAC"))?, arena).into(),
        Type::Ip => {
            let address =
                ip::parse(text).map_err(|error| invalid("IP").caused_by(failure!(ILLEGAL_ARGUMENT, "{error}")))?;
            arena.format(address)?.into()
        }
        Type::Time => {
            let time = time(text, zone, doc.now());
            arena
                .alloc(time.ok_or_else(|| failure!(ILLEGAL_ARGUMENT, "Value is not a valid timestamp: {text}"))?)
                .into()
        }
    })
}

fn time(text: &str, zone: Zone, now: &ZonedDateTime) -> Option<ZonedDateTime> {
    static FORMAT: Lazy<InputFormat> = Lazy::new(|| {
        InputFormat::compile("MMM dd yyyy HH:mm:ss[.SSS][ zzz]||MMM dd HH:mm:ss[.SSS][ zzz]")
            .expect("the format is valid")
    });
    match text.parse() {
        Ok(millis) => Some(ZonedDateTime::from_instant(Instant::from_millis(millis), zone)),
        Err(_) => FORMAT.parse(text, zone, Locale::ROOT, || now.local().date.year()).ok(),
    }
}

pub fn spec() -> Spec {
    Spec::new("cef", build)
        .dialect(Dialect::Elasticsearch)
        .doc("Parses an event in the Common Event Format. Standard extensions are converted, and go to ECS fields.")
        .example(Example {
            title: "A firewall event",
            options: r#"{"field": "message", "timezone": "Europe/Oslo"}"#,
            input: r#"{"message": "CEF:0|Acme|Wall|2|100|Denied|5|src=10.0.0.1 dpt=22 smac=00005e005301 cn1=3 rule=a\\=b rt=Jan 05 2024 10:00:00 msg=Too many tries"}"#,
            expect: Ok(r#"{"message": "Too many tries", "@timestamp": "2024-01-05T10:00:00.000+01:00",
                "source": {"ip": "10.0.0.1", "mac": "00:00:5e:00:53:01"}, "destination": {"port": 22},
                "observer": {"vendor": "Acme", "product": "Wall", "version": "2"}, "event": {"code": "100"},
                "cef": {"version": "0", "name": "Denied", "severity": "5",
                    "device": {"vendor": "Acme", "product": "Wall", "version": "2", "event_class_id": "100"},
                    "extensions": {"deviceCustomNumber1": 3, "rule": "a=b"}}}"#),
        })
        .example(Example {
            title: "A header that ends too early",
            options: r#"{"field": "message"}"#,
            input: r#"{"message": "CEF:0|Acme|Wall"}"#,
            expect: Err("Incomplete CEF header"),
        })
}
