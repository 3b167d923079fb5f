use base64::display::Base64Display;
use base64::prelude::BASE64_STANDARD;
use smallvec::SmallVec;

use crate::document::compare_text;
use crate::hashing::digest::Algorithm;
use crate::java::time::{Field, Parts, WeekRule};
use crate::processors::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// The fields to hash. Their order does not matter, and nor does that of an object's keys.
    fields: Vec<FieldPath>,
    /// Where the hash goes; by default `fingerprint`.
    target_field: Option<FieldPath>,
    /// Text to hash ahead of the values.
    #[serde(default)]
    salt: String,
    /// `MD5`, `SHA-1` (the default), `SHA-256`, `SHA-512` or `MurmurHash3`.
    method: Option<String>,
    /// Leave out fields that are missing or null, and do nothing if all are.
    #[serde(default)]
    ignore_missing: bool,
}

struct Fingerprint {
    options: Options,
    target: FieldPath,
    algorithm: Algorithm,
}

fn build(mut options: Options, env: &mut Env<'_>) -> Result<Fingerprint, Error> {
    env.differs_if(true, "OpenSearch's fingerprint is another hash");
    if options.fields.is_empty() {
        return Err(Error::in_option("fields", "must specify at least one field"));
    }
    let algorithm = match options.method.as_deref().unwrap_or("SHA-1") {
        "MD5" => Algorithm::Md5,
        "SHA-1" => Algorithm::Sha1,
        "SHA-256" => Algorithm::Sha256,
        "SHA-512" => Algorithm::Sha512,
        "MurmurHash3" => Algorithm::Murmur3,
        other => {
            let reason =
                format!("[{other}] must be one of the supported hash methods [MD5,SHA-1,SHA-256,SHA-512,MurmurHash3]");
            return Err(Error::in_option("method", reason));
        }
    };
    options.fields.sort_by(|one, other| compare_text(one.as_str(), other.as_str()));
    Ok(Fingerprint {
        target: options.target_field.take().unwrap_or_else(|| FieldPath::new("fingerprint")),
        options,
        algorithm,
    })
}

/// The bytes that Elasticsearch hashes: each single value after a zero.
struct Content<'a> {
    bytes: SmallVec<[u8; 512]>,
    arena: &'a Arena,
}

impl<'a> Content<'a> {
    fn add(&mut self, value: Value<'a>, depth: usize) -> Result<(), Failure<'a>> {
        self.arena.descend(depth, 1)?;
        match value {
            Value::List(list) => list.iter().try_for_each(|item| self.add(item, depth + 1)),
            Value::Map(map) | Value::Set(map) => {
                let _held = self.arena.hold(2 * map.len() * size_of::<Entry>())?;
                let mut entries: SmallVec<[Entry<'a>; 16]> = map.iter().collect();
                entries.sort_by(|one, other| match (one.key, other.key) {
                    (Value::Str(one), Value::Str(other)) => compare_text(one, other),
                    (one, other) => one.as_f64().unwrap_or_default().total_cmp(&other.as_f64().unwrap_or_default()),
                });
                let width = if matches!(value, Value::Set(_)) { 1 } else { 2 };
                entries
                    .iter()
                    .flat_map(|entry| [entry.key, entry.value].into_iter().take(width))
                    .try_for_each(|item| self.add(item, depth + 1))
            }
            Value::Null => self.single(&[]),
            Value::Str(text) => self.single(text.as_bytes()),
            Value::Bool(is_true) => self.single(&[if is_true { 1 } else { 2 }]),
            Value::Byte(number) => self.single(&number.to_le_bytes()),
            Value::Short(number) => self.single(&number.to_le_bytes()),
            Value::Int(number) => self.single(&number.to_le_bytes()),
            Value::Long(number) => self.single(&number.to_le_bytes()),
            Value::Float(number) => self.single(&number.to_le_bytes()),
            Value::Double(number) => self.single(&number.to_le_bytes()),
            Value::Time(time) => {
                use Field::*;
                let fields = [
                    Year,
                    MonthOfYear,
                    DayOfMonth,
                    HourOfDay,
                    MinuteOfHour,
                    SecondOfMinute,
                    NanoOfSecond,
                    OffsetSeconds,
                ];
                let numbers = fields
                    .map(|field| (Parts::from(*time).get(field, WeekRule::ISO).unwrap_or(0) as i32).to_le_bytes());
                self.single(&[numbers.as_flattened(), time.zone().to_string().as_bytes()].concat())
            }
            _ => Err(failure!(ILLEGAL_ARGUMENT, "cannot convert object of type [{}] to bytes", value.class_name())),
        }
    }

    fn single(&mut self, bytes: &[u8]) -> Result<(), Failure<'a>> {
        self.arena.reserve_buffer(self.bytes.len() + bytes.len())?;
        self.bytes.push(0);
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }
}

impl Processor for Fingerprint {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let mut content = Content { bytes: self.options.salt.as_bytes().into(), arena: doc.arena() };
        let mut has_values = false;
        for field in &self.options.fields {
            match doc.value(field, true)? {
                Value::Null if self.options.ignore_missing => continue,
                Value::Null => {
                    return Err(failure!(ILLEGAL_ARGUMENT, "missing field [{field}] when calculating fingerprint"));
                }
                value => content.add(value, 0)?,
            }
            has_values = true;
        }
        if has_values {
            let hash = self.algorithm.digest(&content.bytes);
            doc.set(&self.target, doc.arena().format(Base64Display::new(&hash, &BASE64_STANDARD))?)?;
        }
        Ok(Flow::Continue)
    }
}

pub fn spec() -> Spec {
    Spec::new("fingerprint", build)
        .dialect(Dialect::Elasticsearch)
        .doc("Hashes fields into Base64 text, as Elasticsearch does. As `_id` it keeps a repeated event from being stored twice.")
        .example(Example {
            title: "An object",
            options: r#"{"fields": ["user"]}"#,
            input: r#"{"user": {"name": "Kim", "id": 7, "admin": true}}"#,
            expect: Ok(r#"{"user": {"name": "Kim", "id": 7, "admin": true}, "fingerprint": "6tIS3HVUFBgvCB61LRM20Z3bPX0="}"#),
        })
        .example(Example {
            title: "A missing field",
            options: r#"{"fields": ["host", "message"]}"#,
            input: r#"{"message": "hello"}"#,
            expect: Err("missing field [host] when calculating fingerprint"),
        })
}
