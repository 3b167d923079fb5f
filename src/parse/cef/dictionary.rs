//! The extensions that the CEF standard defines, and where Elasticsearch puts each.

/// What an extension holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Text,
    Int,
    Long,
    Double,
    Ip,
    Mac,
    Time,
}

/// An extension that is converted or renamed. Any other keeps its key and its text.
pub struct Extension {
    pub key: String,
    pub kind: Type,
    pub field: String,
    /// Whether `field` is an ECS path, rather than the extension's full name.
    pub is_ecs: bool,
}

/// Every such extension.
pub fn extensions() -> Vec<Extension> {
    let mut all = Vec::new();
    let mut add = |key: &str, kind, field: &str, is_ecs| {
        all.push(Extension { key: key.to_owned(), kind, field: field.to_owned(), is_ecs });
    };
    for (table, is_ecs) in [(ECS_FIELDS, true), (FULL_NAMES, false)] {
        for (kind, entries) in table {
            for entry in entries.split_whitespace() {
                let (key, field) = entry.split_once('=').unwrap_or((entry, entry));
                add(key, *kind, field, is_ecs);
            }
        }
    }
    for (source_key, destination_key, kind, field) in ENDPOINTS {
        add(source_key, *kind, &format!("source.{field}"), true);
        add(destination_key, *kind, &format!("destination.{field}"), true);
    }
    for (key, name, kind, count) in NUMBERED {
        for number in 1..=*count {
            add(&format!("{key}{number}"), *kind, &format!("{name}{number}"), false);
            add(&format!("{key}{number}Label"), Type::Text, &format!("{name}{number}Label"), false);
        }
    }
    all
}

/// The key for the source, the key for the destination, and the field under either.
const ENDPOINTS: &[(&str, &str, Type, &str)] = &[
    ("src", "dst", Type::Ip, "ip"),
    ("spt", "dpt", Type::Int, "port"),
    ("smac", "dmac", Type::Mac, "mac"),
    ("in", "out", Type::Long, "bytes"),
    ("shost", "dhost", Type::Text, "domain"),
    ("sntdom", "dntdom", Type::Text, "registered_domain"),
    ("slat", "dlat", Type::Double, "geo.location.lat"),
    ("slong", "dlong", Type::Double, "geo.location.lon"),
    ("spid", "dpid", Type::Int, "process.pid"),
    ("sproc", "dproc", Type::Text, "process.name"),
    ("suid", "duid", Type::Text, "user.id"),
    ("suser", "duser", Type::Text, "user.name"),
    ("spriv", "dpriv", Type::Text, "user.group.name"),
    ("sourceServiceName", "destinationServiceName", Type::Text, "service.name"),
    ("sourceTranslatedAddress", "destinationTranslatedAddress", Type::Ip, "nat.ip"),
    ("sourceTranslatedPort", "destinationTranslatedPort", Type::Int, "nat.port"),
];

const ECS_FIELDS: &[(Type, &str)] = &[
    (Type::Ip, "agt=agent.ip dvc=observer.ip deviceTranslatedAddress=host.nat.ip"),
    (Type::Mac, "amac=agent.mac dvcmac=observer.mac"),
    (Type::Int, "dvcpid=process.pid"),
    (Type::Long, "fsize=file.size"),
    (
        Type::Time,
        "rt=@timestamp art=event.created mrt=event.ingested start=event.start end=event.end
         fileCreateTime=file.created fileModificationTime=file.mtime",
    ),
    (
        Type::Text,
        "agentDnsDomain=agent.name ahost=agent.name aid=agent.id at=agent.type av=agent.version
         act=event.action devicePayloadId=event.id eventId=event.id dtz=event.timezone outcome=event.outcome
         rawEvent=event.original reason=event.reason type=event.kind msg=message
         app=network.protocol proto=network.transport deviceDirection=network.direction
         customerExternalID=organization.id customerURI=organization.name deviceProcessName=process.name
         sourceDnsDomain=source.domain destinationDnsDomain=destination.registered_domain
         deviceDnsDomain=observer.registered_domain deviceExternalId=observer.name dvchost=observer.hostname
         deviceInboundInterface=observer.ingress.interface.name deviceOutboundInterface=observer.egress.interface.name
         fileHash=file.hash fileId=file.inode fname=file.name filePath=file.path filePermission=file.group
         fileType=file.type request=url.original requestClientApplication=user_agent.original
         requestContext=http.request.referrer requestMethod=http.request.method",
    ),
];

const FULL_NAMES: &[(Type, &str)] = &[
    (Type::Text, "atz=agentTimeZone cat=deviceEventCategory catdt=categoryDeviceType"),
    (Type::Ip, "agentTranslatedAddress"),
    (Type::Int, "cnt=baseEventCount"),
    (Type::Time, "deviceCustomDate1 deviceCustomDate2 flexDate1 oldFileCreateTime oldFileModificationTime"),
    (
        Type::Long,
        "oldFileSize customerKey agentZoneKey deviceZoneKey sZoneKey=sourceZoneKey dZoneKey=destinationZoneKey
         agentTranslatedZoneKey deviceTranslatedZoneKey destinationTranslatedZoneKey
         sTranslatedZoneKey=sourceTranslatedZoneKey",
    ),
];

/// Custom fields that come in numbered sets, each with a label.
const NUMBERED: &[(&str, &str, Type, u8)] = &[
    ("cs", "deviceCustomString", Type::Text, 6),
    ("cn", "deviceCustomNumber", Type::Long, 3),
    ("cfp", "deviceCustomFloatingPoint", Type::Double, 4),
    ("c6a", "deviceCustomIPv6Address", Type::Ip, 4),
    ("flexNumber", "deviceFlexNumber", Type::Long, 2),
];
