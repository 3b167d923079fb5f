use std::net::IpAddr;

use crate::parse::ip::{self, Cidr, IpError};
use crate::processors::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct Options {
    /// The networks that count as internal: CIDR blocks, or `private`, `public`, `loopback`, `unicast`, `global_unicast`,
    /// `link_local_unicast`, `multicast`, `link_local_multicast`, `interface_local_multicast` or `unspecified`.
    internal_networks: Option<Vec<Template>>,
    /// A field that holds that list instead.
    internal_networks_field: Option<FieldPath>,
    /// The field with the source's address.
    source_ip: FieldPath,
    /// The field with the destination's address.
    destination_ip: FieldPath,
    /// Where the direction goes.
    target_field: FieldPath,
    /// Do nothing if a field is missing or null.
    ignore_missing: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            internal_networks: None,
            internal_networks_field: None,
            source_ip: FieldPath::new("source.ip"),
            destination_ip: FieldPath::new("destination.ip"),
            target_field: FieldPath::new("network.direction"),
            ignore_missing: true,
        }
    }
}

#[derive(Clone, Copy)]
enum Network {
    Named(fn(IpAddr) -> bool),
    Block(Cidr),
}

impl Network {
    fn parse(text: &str) -> Result<Self, IpError<'_>> {
        Ok(Self::Named(match text {
            "private" => is_private,
            "public" => |address| {
                !is_private(address) && !ip::is_local(address) && !matches!(multicast_scope(address), Some(1 | 2))
            },
            "loopback" => |address| address.is_loopback(),
            "unicast" | "global_unicast" => |address| !ip::is_local(address) && !address.is_multicast(),
            "link_local_unicast" => ip::is_link_local,
            "multicast" => |address| address.is_multicast(),
            "interface_local_multicast" => |address| multicast_scope(address) == Some(1),
            "link_local_multicast" => |address| multicast_scope(address) == Some(2),
            "unspecified" => |address| address.is_unspecified(),
            _ => return Cidr::parse(text).map(Self::Block),
        }))
    }

    fn contains(self, address: IpAddr) -> bool {
        match self {
            Self::Named(contains) => contains(address),
            Self::Block(block) => block.contains(address),
        }
    }
}

fn is_private(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_private(),
        IpAddr::V6(address) => address.octets()[0] == 0xfd,
    }
}

/// IPv6's number for how far a multicast reaches: 1 is the interface and 2 the link.
fn multicast_scope(address: IpAddr) -> Option<u8> {
    match address {
        IpAddr::V4(address) => matches!(address.octets(), [224, 0, 0, _]).then_some(2),
        IpAddr::V6(address) => address.is_multicast().then(|| address.octets()[1] & 0xf),
    }
}

struct NetworkDirection {
    options: Options,
    /// Each of `internal_networks`, and what it means if that is the same for all documents.
    networks: Vec<(Option<Network>, Template)>,
}

fn build(mut options: Options, env: &mut Env<'_>) -> Result<NetworkDirection, Error> {
    const OPTION: &str = "internal_networks";
    let templates = match (options.internal_networks.take(), &options.internal_networks_field) {
        (None, None) => return Err(Error::in_option(OPTION, "or [internal_networks_field] must be specified")),
        (Some(_), Some(_)) => {
            return Err(Error::in_option(
                OPTION,
                "and [internal_networks_field] cannot both be used in the same processor",
            ));
        }
        (templates, _) => templates.unwrap_or_default(),
    };
    let prepare = |template: Template| {
        let network = template.as_literal().map(Network::parse);
        (network.and_then(|network| network.map_err(|error| env.warn(OPTION, error.to_string())).ok()), template)
    };
    Ok(NetworkDirection { networks: templates.into_iter().map(prepare).collect(), options })
}

impl NetworkDirection {
    fn direction<'a>(&'a self, doc: &Document<'a>) -> Result<Option<&'static str>, Failure<'a>> {
        let Options { internal_networks_field, source_ip, destination_ip, ignore_missing, .. } = &self.options;
        let listed = match internal_networks_field {
            None => &[],
            Some(field) => match doc.value(field, *ignore_missing)? {
                Value::List(list) => list.cells(),
                Value::Null => return Ok(None),
                other => return Err(wrong_type(field.path(), other, "java.util.ArrayList")),
            },
        };
        let Some(source) = doc.string(source_ip, *ignore_missing)? else { return Ok(None) };
        let Some(destination) = doc.string(destination_ip, *ignore_missing)? else { return Ok(None) };
        let is_internal = |address| -> Result<bool, Failure<'a>> {
            let given = self
                .networks
                .iter()
                .map(|(known, template)| known.map_or_else(|| Ok(Network::parse(template.render(doc)?)?), Ok));
            let listed =
                listed.iter().map(|item| Ok::<_, Failure<'a>>(Network::parse(item.get().to_text(doc.arena())?)?));
            let address = ip::parse(address)?;
            let mut answers = given.chain(listed).map(|network| network.map(|network| network.contains(address)));
            answers.find(|answer| !matches!(answer, Ok(false))).unwrap_or(Ok(false))
        };
        Ok(Some(match (is_internal(source)?, is_internal(destination)?) {
            (true, true) => "internal",
            (true, false) => "outbound",
            (false, true) => "inbound",
            (false, false) => "external",
        }))
    }
}

impl Processor for NetworkDirection {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        match self.direction(doc)? {
            Some(direction) => doc.set(&self.options.target_field, direction)?,
            None if self.options.ignore_missing => {}
            None => return Err(failure!(ILLEGAL_ARGUMENT, "unable to calculate network direction from document")),
        }
        Ok(Flow::Continue)
    }
}

pub fn spec() -> Spec {
    Spec::new("network_direction", build)
        .dialect(Dialect::Elasticsearch)
        .doc("Says whether traffic is `inbound`, `outbound`, `internal` or `external`.")
        .example(Example {
            title: "From a private address to the world",
            options: r#"{"internal_networks": ["private", "203.0.113.0/24"]}"#,
            input: r#"{"source": {"ip": "10.0.0.7"}, "destination": {"ip": "198.51.100.1"}}"#,
            expect: Ok(r#"{"source": {"ip": "10.0.0.7"}, "destination": {"ip": "198.51.100.1"}, "network": {"direction": "outbound"}}"#),
        })
        .example(Example {
            title: "Networks from the document",
            options: r#"{"internal_networks_field": "ours", "source_ip": "from", "destination_ip": "to", "target_field": "way"}"#,
            input: r#"{"ours": ["loopback", "2001:db8::/32"], "from": "ff02::1", "to": "2001:db8::7"}"#,
            expect: Ok(r#"{"ours": ["loopback", "2001:db8::/32"], "from": "ff02::1", "to": "2001:db8::7", "way": "inbound"}"#),
        })
}
