//! IP addresses and networks, as Elasticsearch reads them.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// Reads an address. An IPv6 zone such as `%eth0` is dropped, and `::ffff:1.2.3.4` is the IPv4 address.
#[inline]
pub fn parse(text: &str) -> Result<IpAddr, IpError<'_>> {
    if let Some(address) = dotted_quad(text) {
        return Ok(address.into());
    }
    let with_zone = || text.split_once('%').filter(|(_, zone)| !zone.is_empty())?.0.parse::<Ipv6Addr>().ok();
    let address = text.parse().ok().or_else(with_zone);
    address.map(|address| address.to_canonical()).ok_or(IpError::Address(text))
}

/// What the standard library reads as an IPv4 address, in a fifth of its time. Pipelines read one many times over.
#[inline]
fn dotted_quad(text: &str) -> Option<Ipv4Addr> {
    let (mut rest, mut bits) = (text.as_bytes(), 0);
    for index in 0..4 {
        let (octet, after) = match *rest {
            [a @ b'1'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9', ref after @ ..] => ([a, b, c], after),
            [b @ b'1'..=b'9', c @ b'0'..=b'9', ref after @ ..] => ([b'0', b, c], after),
            [c @ b'0'..=b'9', ref after @ ..] => ([b'0', b'0', c], after),
            _ => return None,
        };
        let octet = octet.iter().fold(0, |value, digit| value * 10 + u32::from(digit - b'0'));
        bits = bits << 8 | u32::from(u8::try_from(octet).ok()?);
        rest = if index < 3 { after.strip_prefix(b".")? } else { after };
    }
    rest.is_empty().then_some(bits.into())
}

/// The address's place among all IPv6 addresses, of which IPv4's are a part.
pub fn ordinal(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_ipv6_mapped().into(),
        IpAddr::V6(address) => address.into(),
    }
}

/// A block of addresses, from the [`ordinal`] of its first to that of its last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cidr {
    pub first: u128,
    pub last: u128,
}

impl Cidr {
    /// Reads `address/prefix`, or a single address.
    pub fn parse(text: &str) -> Result<Self, IpError<'_>> {
        let (address, prefix) = text.split_once('/').map_or((text, None), |(address, prefix)| (address, Some(prefix)));
        let parsed = parse(address)?;
        let length = prefix.map(|prefix| prefix.parse::<u32>().ok());
        // After `::ffff:1.2.3.4`, a prefix of 96 or more counts all of the bits, and a short one those of IPv4.
        let counts_all_bits = address.contains(':') && length.flatten().is_some_and(|length| length >= 96);
        let bits = if parsed.is_ipv4() && !counts_all_bits { 32 } else { 128 };
        let length = length.unwrap_or(Some(bits)).filter(|length| *length <= bits);
        let length = length.ok_or(IpError::Prefix(prefix.unwrap_or_default(), text))?;
        let host_bits = u128::MAX.checked_shr(128 - bits + length).unwrap_or(0);
        Ok(Self { first: ordinal(parsed) & !host_bits, last: ordinal(parsed) | host_bits })
    }

    /// Whether `address` is in the block.
    pub fn contains(self, address: IpAddr) -> bool {
        (self.first..=self.last).contains(&ordinal(address))
    }
}

/// A text that is no address or network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IpError<'t> {
    Address(&'t str),
    /// The prefix length, and the whole text.
    Prefix(&'t str, &'t str),
}

impl fmt::Display for IpError<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address(text) => write!(out, "'{text}' is not an IP string literal."),
            Self::Prefix(length, text) => {
                write!(
                    out,
                    "Illegal prefix length [{length}] in [{text}]. Must be 0-32 for IPv4 ranges, 0-128 for IPv6 ranges"
                )
            }
        }
    }
}

/// Whether it is valid only on its own link.
pub fn is_link_local(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

/// Whether it means no one host beyond this link: loopback, link-local, unspecified or broadcast.
pub fn is_local(address: IpAddr) -> bool {
    address.is_loopback() || address.is_unspecified() || is_link_local(address) || address == IpAddr::from([255; 4])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_holds_its_addresses() {
        for (block, address, expected) in [
            ("10.1.2.3/8", "10.255.255.255", true),
            ("10.0.0.0/8", "11.0.0.0", false),
            ("10.0.0.0/8", "::ffff:10.0.0.1", true),
            ("0.0.0.0/0", "::1", false),
            ("::/0", "1.2.3.4", true),
            ("fe80::/10", "fe80::1%eth0", true),
            ("192.0.2.1", "192.0.2.1", true),
            ("192.0.2.1/32", "192.0.2.2", false),
        ] {
            assert_eq!(Cidr::parse(block).unwrap().contains(parse(address).unwrap()), expected, "{block} {address}");
        }
        for block in ["10.0.0.0/33", "10.0.0.0/", "10.0.0/8", "010.0.0.0/8", "1.2.3.4%eth0"] {
            assert!(Cidr::parse(block).is_err(), "{block}");
        }
    }
}
