use std::net::IpAddr;

use crate::parse::ip;
use crate::processors::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// The field that holds the address.
    field: FieldPath,
    /// The object that gets `type` and `network`. Without one they go beside `field`, in the keys `<name>.type` and `<name>.network`.
    target_field: Option<FieldPath>,
    /// Do nothing if the field is missing or null.
    #[serde(default)]
    ignore_missing: bool,
}

struct IpType {
    options: Options,
    targets: Targets,
}

enum Targets {
    Fields([FieldPath; 2]),
    /// Dotted keys in the object that holds the address, since a string cannot have fields.
    Beside {
        parent: Option<FieldPath>,
        keys: [String; 2],
    },
}

fn build(options: Options, _: &mut Env<'_>) -> Result<IpType, Error> {
    let under = |base: &str| ["type", "network"].map(|name| format!("{base}.{name}"));
    let field = options.field.as_str();
    let targets =
        match (options.target_field.as_ref().filter(|target| target.as_str() != field), field.rsplit_once('.')) {
            (Some(target), _) => Targets::Fields(under(target.as_str()).map(FieldPath::from)),
            (None, Some((parent, name))) => Targets::Beside { parent: Some(FieldPath::new(parent)), keys: under(name) },
            (None, None) => Targets::Beside { parent: None, keys: under(field) },
        };
    Ok(IpType { options, targets })
}

fn classify(address: IpAddr) -> [&'static str; 2] {
    let (version, is_private) = match address {
        IpAddr::V4(address) => ("IPv4", address.is_private()),
        // Everything from fc00:: up is unique-local, link-local, site-local or multicast.
        IpAddr::V6(address) => ("IPv6", address.octets()[0] >= 0xfc),
    };
    [version, if is_private || ip::is_local(address) { "Private" } else { "Public" }]
}

impl Processor for IpType {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let Options { field, ignore_missing, .. } = &self.options;
        let answers = match doc.string(field, *ignore_missing)? {
            Some(text) => ip::parse(text).map_or(["Unknown"; 2], classify),
            None if *ignore_missing => return Ok(Flow::Continue),
            None => return Err(failure!(ILLEGAL_ARGUMENT, "field [{field}] is null, cannot process it.")),
        };
        match &self.targets {
            Targets::Fields(fields) => {
                fields.iter().zip(answers).try_for_each(|(field, answer)| doc.set(field, answer))?
            }
            Targets::Beside { parent, keys } => {
                let object = parent.as_ref().map_or(Some(doc.root()), |parent| doc.get(parent)?.as_map());
                let object = object
                    .ok_or_else(|| failure!(ILLEGAL_ARGUMENT, "field [{field}] is in no object: set [target_field]"))?;
                keys.iter().zip(answers).for_each(|(key, answer)| _ = object.insert(key.as_str(), answer));
            }
        }
        Ok(Flow::Continue)
    }
}

pub fn spec() -> Spec {
    Spec::new("ip_type", build)
        .dialect(Dialect::Extension)
        .doc(
            "Says whether an address is `IPv4` or `IPv6`, and `Public` or `Private`. Loopback, link-local and IPv6 multicast \
             addresses are private. For text that is no address, both are `Unknown`.",
        )
        .example(Example {
            title: "Into an object",
            options: r#"{"field": "peer", "target_field": "about"}"#,
            input: r#"{"peer": "fe80::7%en0"}"#,
            expect: Ok(r#"{"peer": "fe80::7%en0", "about": {"type": "IPv6", "network": "Private"}}"#),
        })
        .example(Example {
            title: "Beside the address",
            options: r#"{"field": "source.ip"}"#,
            input: r#"{"source": {"ip": "9.9.9.9"}}"#,
            expect: Ok(r#"{"source": {"ip": "9.9.9.9", "ip.type": "IPv4", "ip.network": "Public"}}"#),
        })
}
