//! Databases of IP addresses in MaxMind's format.

mod kinds;
mod recent;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::path::Path;

use maxminddb::{LookupResult, MaxMindDbError, PathElement, Reader};
use serde_json::Value as Json;
use smallvec::SmallVec;

use self::kinds::{Kind, Source};
use self::recent::{Leaf, Recent};
use super::cache::Cache;
use crate::document::{Arena, Constant, Key, Map, Value};
use crate::error::Failure;
use crate::failure;

/// Enough for some 25,000 cities.
const CACHE_BYTES: usize = 16 << 20;

/// An open database.
pub struct Database {
    reader: Reader<Vec<u8>>,
    kind: &'static Kind,
    recent: Recent,
    /// By a record's place in the file, which all addresses of a city share.
    cache: Cache<(usize, Properties), Found>,
}

/// A choice among a database's properties, one bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Properties {
    chosen: u64,
    /// Those of them that depend on the address itself.
    of_address: u64,
}

/// The properties that a record has, of those that were chosen.
type Found = Box<[(Key<'static>, Constant)]>;

type Record<'r> = LookupResult<'r, Vec<u8>>;

impl Database {
    pub(super) fn open(file: &Path, name: &str) -> Result<Self, String> {
        let reader = Reader::open_readfile(file).map_err(|error| format!("cannot read [{name}]: {error}"))?;
        let label = &reader.metadata().database_type;
        let kind = Kind::of(label).ok_or_else(|| format!("Unsupported database type [{label}] for file [{name}]"))?;
        Ok(Self { reader, kind, recent: Recent::new(), cache: Cache::new(CACHE_BYTES, |_, found| heap_bytes(found)) })
    }

    /// Its type, if it is one of IPinfo's, which only `ip_location` reads.
    pub fn ipinfo_type(&self) -> Option<&str> {
        Some(self.reader.metadata().database_type.as_str()).filter(|label| kinds::is_ipinfo(label))
    }

    /// The properties with these names, in any case, or else the usual ones.
    pub fn properties(&self, names: Option<&[String]>) -> Result<Properties, String> {
        let bit = |name: &str| {
            let index = self
                .kind
                .properties()
                .position(|(known, _)| known.eq_ignore_ascii_case(name) && self.kind.has(known))
                .ok_or_else(|| {
                    let valid: Vec<_> = self
                        .kind
                        .properties()
                        .filter(|(known, _)| self.kind.has(known))
                        .map(|(known, _)| known.to_uppercase())
                        .collect();
                    format!("illegal property value [{name}]. valid values are [{}]", valid.join(", "))
                });
            index.map(|index| 1 << index)
        };
        let names = names.map_or_else(
            || self.kind.usual.split(' ').collect(),
            |names| names.iter().map(String::as_str).collect::<Vec<_>>(),
        );
        let chosen = names.into_iter().try_fold(0, |bits, name| bit(name).map(|bit: u64| bits | bit))?;
        let of_address = self.each_of(chosen).filter(|(_, source)| matches!(source, Source::Address | Source::Network));
        Ok(Properties { chosen, of_address: of_address.map(|(name, _)| bit(name)).sum::<Result<_, _>>()? })
    }

    fn each_of(&self, bits: u64) -> impl Iterator<Item = &'static (&'static str, Source)> + use<> {
        let properties = self.kind.properties().take((u64::BITS - bits.leading_zeros()) as usize);
        properties.enumerate().filter(move |(index, _)| bits & (1 << index) != 0).map(|(_, property)| property)
    }

    /// What is known of `address`; `None` if that is nothing.
    pub fn locate<'a>(
        &self,
        address: IpAddr,
        properties: Properties,
        arena: &'a Arena,
    ) -> Result<Option<Value<'a>>, Failure<'a>> {
        let broken = |error: MaxMindDbError| failure!(ILLEGAL_STATE, "the IP database is damaged: {error}");
        let search = || {
            let record = self.reader.lookup(address)?;
            record.network().map(|network| Leaf {
                record: record.offset(),
                prefix: network.prefix(),
                is_ipv6: network.is_ipv6(),
            })
        };
        let leaf = match address {
            IpAddr::V4(address) => self.recent.get(address, search),
            IpAddr::V6(_) if self.reader.metadata().ip_version == 4 => return Ok(None),
            IpAddr::V6(_) => search(),
        };
        let Leaf { record: Some(place), prefix, is_ipv6 } = leaf.map_err(broken)? else { return Ok(None) };
        let decode = || self.decode(&self.reader.lookup(address)?, properties);
        let decoded = self.cache.get(&(place, properties), decode).map_err(broken)?;
        let found = Map::new(arena);
        for (key, value) in arena.keep(decoded).iter() {
            found.insert(*key, value.to_value(arena));
        }
        for (name, source) in self.each_of(properties.of_address) {
            let text = match (source, address) {
                (Source::Address, _) => arena.format(address)?,
                (_, IpAddr::V4(address)) if !is_ipv6 => {
                    let first = address & Ipv4Addr::from_bits(!u32::MAX.unbounded_shr(prefix.into()));
                    arena.format(format_args!("{first}/{prefix}"))?
                }
                (_, IpAddr::V4(_)) => arena.str(&ipv6_network(Ipv6Addr::UNSPECIFIED, prefix)),
                (_, IpAddr::V6(address)) => arena.str(&ipv6_network(address, prefix)),
            };
            found.insert(*name, text);
        }
        Ok((!found.is_empty()).then_some(found.into()))
    }

    fn decode(&self, record: &Record<'_>, properties: Properties) -> Result<Found, MaxMindDbError> {
        let mut found = Vec::new();
        for (name, source) in self.each_of(properties.chosen) {
            found.extend(read(record, self.kind.traits, source)?.map(|value| (Key::new(name), Constant::from(&value))));
        }
        Ok(found.into())
    }
}

/// As Java writes it, without shortening the zeros.
fn ipv6_network(address: Ipv6Addr, prefix: u8) -> String {
    let first = address & Ipv6Addr::from_bits(!u128::MAX.unbounded_shr(prefix.into()));
    let groups = first.segments().map(|group| format!("{group:x}"));
    format!("{}/{prefix}", groups.join(":"))
}

fn heap_bytes(found: &Found) -> usize {
    const LOCATION_BYTES: usize = 320;
    let owned = |value: &Constant| match value {
        Constant::Str(text) => text.len(),
        Constant::Map(_) => LOCATION_BYTES,
        _ => 0,
    };
    size_of_val(&**found) + found.iter().map(|(_, value)| owned(value)).sum::<usize>()
}

/// One property of a record. A path that starts with `.` is under `traits`.
fn read(record: &Record<'_>, traits: &str, source: &Source) -> Result<Option<Json>, MaxMindDbError> {
    let at = |path: &str| {
        let keys = path.split('.').map(|key| if key.is_empty() { traits } else { key }).filter(|key| !key.is_empty());
        let steps = keys.map(|key| if key == "last" { PathElement::IndexFromEnd(0) } else { PathElement::Key(key) });
        record.decode_path::<Json>(&steps.collect::<SmallVec<[_; 4]>>())
    };
    let number = |value: Json| value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    let is_on = |value: Json| value == true || value == "true";
    Ok(match *source {
        Source::Address | Source::Network => None,
        Source::Plain(path) => at(path)?.filter(|value| value != ""),
        Source::Flag(path) => Some(at(path)?.is_some_and(is_on).into()),
        Source::InEuropeanUnion(country) => {
            let is_member = at(&format!("{country}.is_in_european_union"))?.is_some_and(is_on);
            at(&format!("{country}.iso_code"))?.map(|_| is_member.into())
        }
        Source::RegionCode => {
            let codes = at("country.iso_code")?.zip(at("subdivisions.last.iso_code")?);
            codes.and_then(|(country, region)| Some(format!("{}-{}", country.as_str()?, region.as_str()?).into()))
        }
        Source::Location(latitude, longitude) => {
            let point = at(latitude)?.and_then(number).zip(at(longitude)?.and_then(number));
            point.map(|(lat, lon)| serde_json::json!({"lat": lat, "lon": lon}))
        }
        Source::PrefixedNumber(path) => at(path)?
            .and_then(|value| value.as_str()?.trim_start_matches(['A', 'S', 'a', 's']).parse::<i64>().ok())
            .map(Json::from),
    })
}
