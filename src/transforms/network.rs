//! Network fields that both processors and scripts derive: the parts of a URI, and the id of a flow.

use percent_encoding::percent_decode_str;

use crate::document::{Arena, Map, Value};
use crate::error::Failure;
use crate::failure;
use crate::hashing::community_id::{Flow, ICMP, ICMP_V6, WITH_PORTS, protocol_number};
use crate::parse::ip::{self, IpError};
use crate::parse::uri::Uri;

impl<'a> From<IpError<'a>> for Failure<'a> {
    fn from(error: IpError<'a>) -> Self {
        failure!(ILLEGAL_ARGUMENT, "{error}")
    }
}

/// The parts of a URI under their ECS names.
pub fn uri_parts<'a>(text: &'a str, arena: &'a Arena) -> Result<&'a Map<'a>, Failure<'a>> {
    let uri = Uri::parse(text).ok_or_else(|| failure!(ILLEGAL_ARGUMENT, "unable to parse URI [{text}]"))?;
    let decoded = |part: Option<&'a str>| match part {
        Some(part) if uri.is_well_formed && part.contains('%') => {
            Some(arena.str(&percent_decode_str(part).decode_utf8_lossy()))
        }
        _ => part,
    };
    let (path, user_info) = (decoded(uri.path), decoded(uri.user_info));
    let extension = path.and_then(|path| Some(path.rsplit_once('/')?.1.rsplit_once('.')?.1));
    let (username, password) = user_info.and_then(|user_info| user_info.split_once(':')).unzip();
    let parts = Map::new(arena);
    for (name, part) in [
        ("scheme", uri.scheme.into()),
        ("user_info", user_info.into()),
        ("username", username.into()),
        ("password", password.into()),
        ("domain", uri.host.into()),
        ("port", Value::from(uri.port)),
        ("path", path.into()),
        ("extension", extension.into()),
        ("query", decoded(uri.query).into()),
        ("fragment", decoded(uri.fragment).into()),
    ] {
        if !part.is_null() {
            parts.insert(name, part);
        }
    }
    Ok(parts)
}

/// What a flow has besides its addresses. Each is asked for only if the protocol needs it.
#[derive(Clone, Copy)]
pub enum FlowPart {
    IanaNumber,
    Transport,
    SourcePort,
    DestinationPort,
    IcmpType,
    IcmpCode,
}

/// The flow between two addresses; `None` if one of them or the protocol is missing.
pub fn flow<'a>(
    addresses: (Option<&'a str>, Option<&'a str>),
    part: impl Fn(FlowPart) -> Result<Value<'a>, Failure<'a>>,
) -> Result<Option<Flow>, Failure<'a>> {
    let (Some(source), Some(destination)) = addresses else { return Ok(None) };
    let (source, destination) = (ip::parse(source)?, ip::parse(destination)?);
    let protocol = match part(FlowPart::IanaNumber)? {
        Value::Null => part(FlowPart::Transport)?,
        number => number,
    };
    if protocol.is_null() {
        return Ok(None);
    }
    let protocol = transport(protocol)?;
    let ports = match protocol {
        ICMP | ICMP_V6 => Some((icmp(part(FlowPart::IcmpType)?, "type")?, icmp(part(FlowPart::IcmpCode)?, "code")?)),
        _ if WITH_PORTS.contains(&protocol) => {
            Some((port(part(FlowPart::SourcePort)?, "source")?, port(part(FlowPart::DestinationPort)?, "destination")?))
        }
        _ => None,
    };
    Ok(Some(Flow { source, destination, protocol, ports }))
}

/// The failure for a flow that lacks something.
pub fn incomplete_flow<'a>() -> Failure<'a> {
    failure!(ILLEGAL_ARGUMENT, "unable to construct flow from document")
}

fn integer(value: Value<'_>) -> Option<i32> {
    match value {
        Value::Null => Some(0),
        Value::Str(text) => text.parse().ok(),
        _ => value.as_i64().map(|whole| whole as i32).or_else(|| value.as_f64().map(|real| real as i32)),
    }
}

fn transport(value: Value<'_>) -> Result<u8, Failure<'_>> {
    match value.as_str().and_then(protocol_number).map(i32::from).or_else(|| integer(value)) {
        Some(number @ 0..255) => Ok(number as u8),
        Some(number) => Err(failure!(ILLEGAL_ARGUMENT, "invalid transport protocol number [{number}]")),
        None if value.as_str().is_some() => {
            Err(failure!(ILLEGAL_ARGUMENT, "could not convert string [{value}] to transport protocol"))
        }
        None => Err(failure!(
            ILLEGAL_ARGUMENT,
            "could not convert value of type [{}] to transport protocol",
            value.class_name()
        )),
    }
}

fn port<'a>(value: Value<'a>, end: &'static str) -> Result<u16, Failure<'a>> {
    match integer(value) {
        Some(port @ 1..=0xffff) => Ok(port as u16),
        Some(_) => Err(failure!(ILLEGAL_ARGUMENT, "invalid {end} port [{value}]")),
        None => Err(failure!(ILLEGAL_ARGUMENT, "unable to parse {end} port [{value}]")),
    }
}

fn icmp<'a>(value: Value<'a>, what: &'static str) -> Result<u16, Failure<'a>> {
    let number = integer(value).ok_or_else(|| failure!(ILLEGAL_ARGUMENT, "unable to parse icmp {what} [{value}]"))?;
    number.try_into().map_err(|_| failure!(ILLEGAL_STATE, "number [{number}] must be a value between 0 and 65535"))
}
