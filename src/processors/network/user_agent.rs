use std::sync::Arc;

use crate::error::ForOption;
use crate::parse::user_agent::{Agent, Product};
use crate::processors::prelude::*;
use crate::resources::Agents;

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// The field that holds the header.
    field: FieldPath,
    /// The object that the result replaces; by default `user_agent`.
    target_field: Option<FieldPath>,
    /// What to write, of `name`, `os`, `device`, `original` and `version`; by default all.
    properties: Option<Vec<String>>,
    /// Also write `device.type`: `Desktop`, `Phone`, `Tablet`, `Robot` or `Other`.
    #[serde(default)]
    extract_device_type: bool,
    /// A file of rules in `--user-agent-dir`, to use instead of the built-in ones.
    regex_file: Option<String>,
    /// Do nothing if the field is missing or null.
    #[serde(default)]
    ignore_missing: bool,
    /// Left from Elasticsearch 7. Only `true` is taken, since the result always follows ECS.
    ecs: Option<bool>,
}

#[derive(Clone, Copy)]
enum Property {
    Name,
    Os,
    Device,
    Original,
    Version,
}

const PROPERTIES: [(&str, Property); 5] = [
    ("name", Property::Name),
    ("os", Property::Os),
    ("device", Property::Device),
    ("original", Property::Original),
    ("version", Property::Version),
];

struct UserAgent {
    options: Options,
    target: FieldPath,
    properties: Vec<(&'static str, Property)>,
    agents: Arc<Agents>,
}

fn build(mut options: Options, env: &mut Env<'_>) -> Result<UserAgent, Error> {
    env.only_in_if(options.extract_device_type, Dialect::Elasticsearch, "extract_device_type");
    env.differs_if(options.regex_file.is_some(), "OpenSearch applies the rules of a regex_file in another way");
    if options.ecs == Some(false) {
        return Err(Error::in_option("ecs", "the layout from before ECS is not supported"));
    }
    let property = |name: &String| {
        let known = PROPERTIES.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        known.ok_or_else(|| {
            format!("illegal property value [{name}]. valid values are [NAME, OS, DEVICE, ORIGINAL, VERSION]")
        })
    };
    let properties =
        options.properties.as_ref().map_or(Ok(PROPERTIES.into()), |names| names.iter().map(property).collect());
    Ok(UserAgent {
        target: options.target_field.take().unwrap_or_else(|| FieldPath::new("user_agent")),
        properties: properties.for_option("properties")?,
        agents: env.resources().agents(options.regex_file.as_deref()).for_option("regex_file")?,
        options,
    })
}

fn system<'a>(system: Product<'a>, arena: &'a Arena) -> &'a Map<'a> {
    let object = Map::new(arena);
    object.insert("name", system.name);
    if let Some(version) = system.version {
        object.insert("version", version);
        object.insert("full", system.full);
    }
    object
}

impl UserAgent {
    fn device<'a>(&self, agent: &'a Agent, arena: &'a Arena) -> &'a Map<'a> {
        let object = Map::new(arena);
        object.insert("name", agent.device().unwrap_or("Other"));
        if self.options.extract_device_type {
            object.insert("type", agent.device_type());
        }
        object
    }
}

impl Processor for UserAgent {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let (Options { field, ignore_missing, .. }, arena) = (&self.options, doc.arena());
        let header = match doc.string(field, *ignore_missing)? {
            Some(header) => header,
            None if *ignore_missing => return Ok(Flow::Continue),
            None => return Err(failure!(ILLEGAL_ARGUMENT, "field [{field}] is null, cannot parse user-agent.")),
        };
        let agent = arena.keep(self.agents.identify(header)?);
        let (result, browser) = (Map::new(arena), agent.browser());
        for (name, property) in &self.properties {
            let value: Value<'a> = match property {
                Property::Name => browser.map_or("Other", |browser| browser.name).into(),
                Property::Version => browser.and_then(|browser| browser.version).into(),
                Property::Os => agent.system().map(|product| system(product, arena)).into(),
                Property::Device => self.device(agent, arena).into(),
                Property::Original => header.into(),
            };
            if !value.is_null() {
                result.insert(*name, value);
            }
        }
        // OpenSearch's rule for Firefox always captures a third part of the version, if only an empty one.
        if doc.follows_opensearch()
            && browser.is_some_and(|browser| browser.name == "Firefox")
            && let Some(Value::Str(version)) = result.get("version")
            && version.matches('.').count() == 1
        {
            result.insert("version", arena.format(format_args!("{version}."))?);
        }
        doc.set(&self.target, result)?;
        Ok(Flow::Continue)
    }

    fn input(&self) -> Option<Input<'_>> {
        Some(Input::new(&self.options.field, self.options.ignore_missing))
    }
}

pub fn spec() -> Spec {
    Spec::new("user_agent", build)
        .doc("Names the browser, system and device in a `User-Agent` header, by the rules of the uap-core project.")
        .example(Example {
            title: "A phone's browser",
            options: r#"{"field": "agent", "target_field": "agent", "properties": ["name", "version", "os", "device"], "extract_device_type": true}"#,
            input: r#"{"agent": "Mozilla/5.0 (iPhone; CPU iPhone OS 17_4 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.4 Mobile/15E148 Safari/604.1"}"#,
            expect: Ok(r#"{"agent": {"name": "Mobile Safari", "version": "17.4", "os": {"name": "iOS", "version": "17.4", "full": "iOS 17.4"}, "device": {"name": "iPhone", "type": "Phone"}}}"#),
        })
        .example(Example {
            title: "Something unknown",
            options: r#"{"field": "agent"}"#,
            input: r#"{"agent": "-"}"#,
            expect: Ok(r#"{"agent": "-", "user_agent": {"name": "Other", "device": {"name": "Other"}, "original": "-"}}"#),
        })
}
