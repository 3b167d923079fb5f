//! An action line: what to do with the document below it.

use std::borrow::Cow;

use serde_json::value::RawValue;

use crate::document::{Arena, Metadata, json};
use crate::error::{Error, Failure};
use crate::ingest::journey::Arrival;
use crate::ingest::simulate::ANY_VERSION;
use crate::text::json_members::{Members, Text};

const MAX_ID_BYTES: usize = 512;

/// The kind of an action.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Op {
    Create,
    Delete,
    #[default]
    Index,
    Update,
}

impl Op {
    /// Every kind, each at the place of its number.
    pub const ALL: [Self; 4] = [Self::Create, Self::Delete, Self::Index, Self::Update];

    /// Its key in a request and in an answer.
    pub fn name(self) -> &'static str {
        ["create", "delete", "index", "update"][self as usize]
    }

    /// Elasticsearch's number for "no version was asked for".
    pub fn any_version(self) -> i64 {
        if self == Self::Create { -4 } else { ANY_VERSION }
    }
}

/// What the URL says for the actions that do not say it themselves.
#[derive(Clone, Debug, Default)]
pub struct Defaults {
    pub index: Option<String>,
    pub pipeline: Option<String>,
    pub routing: Option<String>,
}

/// One action. Its text is borrowed from the request.
#[derive(Clone, Debug, Default)]
pub struct Action<'b> {
    pub op: Op,
    pub index: Cow<'b, str>,
    pub id: Option<Cow<'b, str>>,
    pub pipeline: Option<Cow<'b, str>>,
    routing: Option<Cow<'b, str>>,
    version: Option<i64>,
    version_type: Option<Cow<'b, str>>,
    if_seq_no: Option<i64>,
    if_primary_term: Option<i64>,
    /// As JSON.
    dynamic_templates: Option<Cow<'b, str>>,
    /// Parameters that only a cluster reads.
    for_cluster: Vec<(Cow<'b, str>, &'b RawValue)>,
}

impl<'b> Action<'b> {
    /// Reads the line with this `number`. A mistake fails the whole request, as what follows cannot be trusted.
    pub fn parse(line: &'b [u8], number: usize, defaults: &'b Defaults) -> Result<Self, Error> {
        let malformed =
            |why: String| Error::illegal_argument(format!("Malformed action/metadata line [{number}], {why}"));
        let Members(mut actions): Members<'_, Members<'_>> =
            serde_json::from_slice(line).map_err(|error| malformed(error.to_string()))?;
        let (Some((name, Members(parameters))), None) = (actions.pop(), actions.pop()) else {
            return Err(malformed("expected exactly one action".into()));
        };
        let op = Op::ALL.into_iter().find(|op| op.name() == name).ok_or_else(|| {
            malformed(format!("expected field [create], [delete], [index] or [update] but found [{name}]"))
        })?;

        let default = |text: &'b Option<String>| text.as_deref().map(Cow::Borrowed);
        let (pipeline, routing) = (default(&defaults.pipeline), default(&defaults.routing));
        let mut action = Self { op, pipeline, routing, ..Self::default() };
        let mut index = default(&defaults.index);
        for (name, value) in parameters.into_iter().filter(|(_, value)| value.get() != "null") {
            let text =
                || as_text(value).ok_or_else(|| malformed(format!("expected a simple value for field [{name}]")));
            let whole = || text()?.parse().map_err(|_| malformed(format!("expected a number for field [{name}]")));
            match &*name {
                "_index" => index = Some(text()?),
                "_id" => action.id = Some(text()?),
                "pipeline" => action.pipeline = Some(text()?),
                "routing" => action.routing = Some(text()?),
                "version" => action.version = Some(whole()?),
                "version_type" => action.version_type = Some(text()?),
                "if_seq_no" => action.if_seq_no = Some(whole()?),
                "if_primary_term" => action.if_primary_term = Some(whole()?),
                "op_type" if op == Op::Index && text()? == "create" => action.op = Op::Create,
                "dynamic_templates" => action.dynamic_templates = Some(value.get().into()),
                // Types are gone from Elasticsearch, but Fluent Bit and rsyslog still send one.
                "_type" | "op_type" => {}
                "require_alias" | "require_data_stream" | "retry_on_conflict" | "_source" => {
                    action.for_cluster.push((name, value));
                }
                _ => {
                    let reason = format!("Action/metadata line [{number}] contains an unknown parameter [{name}]");
                    return Err(Error::illegal_argument(reason));
                }
            }
        }
        action.index = index.ok_or_else(|| invalid("index is missing"))?;
        action.validate().map(|()| action)
    }

    fn validate(&self) -> Result<(), Error> {
        if self.pipeline.as_deref() == Some("") {
            return Err(invalid("pipeline cannot be an empty string"));
        }
        match &self.id {
            None if matches!(self.op, Op::Update | Op::Delete) => Err(invalid("id is missing")),
            Some(id) if id.len() > MAX_ID_BYTES => Err(invalid(&too_long(id))),
            _ => Ok(()),
        }
    }

    /// What pipelines see of it.
    pub fn metadata<'a>(&'a self, arena: &'a Arena) -> Result<Metadata<'a>, Failure<'a>> {
        let dynamic_templates = self.dynamic_templates.as_deref().map(|text| json::read(text, arena)).transpose()?;
        Ok(Metadata {
            index: Some(&self.index),
            id: self.id.as_deref(),
            version: self.version.or(Some(self.op.any_version())),
            routing: self.routing.as_deref(),
            version_type: self.version_type.as_deref(),
            if_seq_no: self.if_seq_no,
            if_primary_term: self.if_primary_term,
            dynamic_templates: dynamic_templates.and_then(|templates| templates.as_map()),
        })
    }

    /// The action that stores its document as that has arrived.
    pub fn after(&self, arrival: &Arrival<'b>, arena: &'b Arena) -> Result<Self, Failure<'b>> {
        let Arrival { index, metadata, onward, .. } = *arrival;
        let templates =
            metadata.dynamic_templates.map(|templates| json::to_raw(templates.into(), arena)).transpose()?;
        Ok(Self {
            op: self.op,
            index: index.into(),
            id: metadata.id.map(Cow::Borrowed),
            pipeline: onward.map(Cow::Borrowed),
            routing: metadata.routing.map(Cow::Borrowed),
            version: metadata.version.filter(|version| *version != self.op.any_version()),
            version_type: metadata.version_type.map(Cow::Borrowed),
            if_seq_no: metadata.if_seq_no,
            if_primary_term: metadata.if_primary_term,
            dynamic_templates: templates.map(|templates| templates.get().to_owned().into()),
            for_cluster: self.for_cluster.clone(),
        })
    }

    /// Takes out what OpenSearch would refuse the whole request for.
    pub fn fit_to_opensearch(&mut self) {
        self.dynamic_templates = None;
        self.for_cluster.retain(|(name, _)| name != "require_data_stream");
    }

    /// Appends it as JSON, with nothing left to a URL.
    pub fn write(&self, out: &mut Vec<u8>) {
        let key = |name: &str, out: &mut Vec<u8>| {
            out.push(b',');
            json::write_str(name, out);
            out.push(b':');
        };
        out.push(b'{');
        json::write_str(self.op.name(), out);
        out.extend_from_slice(br#":{"_index":"#);
        json::write_str(&self.index, out);
        let texts = [
            ("_id", &self.id),
            ("pipeline", &self.pipeline),
            ("routing", &self.routing),
            ("version_type", &self.version_type),
        ];
        for (name, text) in texts.into_iter().filter_map(|(name, text)| Some((name, text.as_ref()?))) {
            key(name, out);
            json::write_str(text, out);
        }
        let numbers =
            [("version", self.version), ("if_seq_no", self.if_seq_no), ("if_primary_term", self.if_primary_term)];
        for (name, number) in numbers.into_iter().filter_map(|(name, number)| Some((name, number?))) {
            key(name, out);
            out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        }
        let templates = self.dynamic_templates.as_deref().map(|templates| ("dynamic_templates", templates));
        for (name, value) in self.for_cluster.iter().map(|(name, value)| (&**name, value.get())).chain(templates) {
            key(name, out);
            out.extend_from_slice(value.as_bytes());
        }
        out.extend_from_slice(b"}}");
    }
}

/// Fails unless a document can have this `id`.
pub fn check_id(id: &str) -> Result<(), Error> {
    match id.len() {
        0 => Err(Error::illegal_argument("if _id is specified it must not be empty")),
        1..=MAX_ID_BYTES => Ok(()),
        _ => Err(Error::illegal_argument(too_long(id))),
    }
}

fn too_long(id: &str) -> String {
    format!("id [{id}] is too long, must be no longer than {MAX_ID_BYTES} bytes but was: {}", id.len())
}

/// A request that is well-formed but cannot be carried out.
pub fn invalid(why: &str) -> Error {
    Error::of_type("action_request_validation_exception", 400, format!("Validation Failed: 1: {why};"))
}

/// Elasticsearch takes a number or a boolean for its text.
fn as_text(value: &RawValue) -> Option<Cow<'_, str>> {
    match value.get().as_bytes()[0] {
        b'{' | b'[' => None,
        b'"' => serde_json::from_str(value.get()).ok().map(|Text(text)| text),
        _ => Some(value.get().into()),
    }
}
