use crate::processors::prelude::*;
use crate::transforms::network::{FlowPart, flow, incomplete_flow};

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct CommunityId {
    /// The field with the source's address.
    source_ip: FieldPath,
    /// The field with the source's port.
    source_port: FieldPath,
    /// The field with the destination's address.
    destination_ip: FieldPath,
    /// The field with the destination's port.
    destination_port: FieldPath,
    /// The field with the protocol's number.
    iana_number: FieldPath,
    /// The field with the protocol's name, for a document without its number.
    transport: FieldPath,
    /// The field with the ICMP type.
    icmp_type: FieldPath,
    /// The field with the ICMP code.
    icmp_code: FieldPath,
    /// Where the id goes.
    target_field: FieldPath,
    /// A number from 0 to 65535 that keeps the ids of separate networks apart.
    seed: i32,
    /// Do nothing if an address or the protocol is missing.
    ignore_missing: bool,
}

impl Default for CommunityId {
    fn default() -> Self {
        Self {
            source_ip: FieldPath::new("source.ip"),
            source_port: FieldPath::new("source.port"),
            destination_ip: FieldPath::new("destination.ip"),
            destination_port: FieldPath::new("destination.port"),
            iana_number: FieldPath::new("network.iana_number"),
            transport: FieldPath::new("network.transport"),
            icmp_type: FieldPath::new("icmp.type"),
            icmp_code: FieldPath::new("icmp.code"),
            target_field: FieldPath::new("network.community_id"),
            seed: 0,
            ignore_missing: true,
        }
    }
}

fn build(processor: CommunityId, _: &mut Env<'_>) -> Result<CommunityId, Error> {
    u16::try_from(processor.seed)
        .map(|_| processor)
        .map_err(|_| Error::in_option("seed", "must be a value between 0 and 65535"))
}

impl Processor for CommunityId {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let addresses =
            (doc.string(&self.source_ip, self.ignore_missing)?, doc.string(&self.destination_ip, self.ignore_missing)?);
        let part = |part| match part {
            FlowPart::IanaNumber => doc.value(&self.iana_number, true),
            FlowPart::Transport => doc.value(&self.transport, self.ignore_missing),
            FlowPart::SourcePort => doc.value(&self.source_port, self.ignore_missing),
            FlowPart::DestinationPort => doc.value(&self.destination_port, self.ignore_missing),
            FlowPart::IcmpType => doc.value(&self.icmp_type, true),
            FlowPart::IcmpCode => doc.value(&self.icmp_code, true),
        };
        match flow(addresses, part)? {
            Some(flow) => doc.set(&self.target_field, doc.arena().format(flow.id(self.seed as u16))?)?,
            None if self.ignore_missing => {}
            None => return Err(incomplete_flow()),
        }
        Ok(Flow::Continue)
    }
}

pub fn spec() -> Spec {
    Spec::new("community_id", build)
        .dialect(Dialect::Elasticsearch)
        .doc("Computes the Community ID of a network flow, which is the same in both directions and in tools such as Zeek and Suricata.")
        .example(Example {
            title: "A TCP connection",
            options: "{}",
            input: r#"{"source": {"ip": "128.232.110.120", "port": 34855}, "destination": {"ip": "66.35.250.204", "port": 80}, "network": {"transport": "tcp"}}"#,
            expect: Ok(r#"{"source": {"ip": "128.232.110.120", "port": 34855}, "destination": {"ip": "66.35.250.204", "port": 80}, "network": {"transport": "tcp", "community_id": "1:LQU9qZlK+B5F3KDmev6m5PMibrg="}}"#),
        })
        .example(Example {
            title: "A ping, in fields of other names",
            options: r#"{"source_ip": "from", "destination_ip": "to", "iana_number": "proto", "icmp_type": "type", "target_field": "id"}"#,
            input: r#"{"from": "192.168.0.89", "to": "192.168.0.1", "proto": 1, "type": 8}"#,
            expect: Ok(r#"{"from": "192.168.0.89", "to": "192.168.0.1", "proto": 1, "type": 8, "id": "1:X0snYXpgwiv9TZtqg64sgzUn6Dk="}"#),
        })
}
