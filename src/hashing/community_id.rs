//! Community ID: one hash for both directions of a network flow (<https://github.com/corelight/community-id-spec>).

use std::fmt;
use std::net::IpAddr;

use base64::display::Base64Display;
use base64::prelude::BASE64_STANDARD;
use smallvec::SmallVec;

use super::digest::Algorithm;

pub const ICMP: u8 = 1;
pub const ICMP_V6: u8 = 58;
/// TCP, UDP and SCTP.
pub const WITH_PORTS: [u8; 3] = [6, 17, 132];

/// The number of a transport protocol whose name is given in any case.
pub fn protocol_number(name: &str) -> Option<u8> {
    #[rustfmt::skip]
    const NAMES: [(&str, u8); 11] = [
        ("tcp", 6), ("udp", 17), ("icmp", ICMP), ("igmp", 2), ("gre", 47), ("ipv6-icmp", ICMP_V6), ("icmpv6", ICMP_V6),
        ("eigrp", 88), ("ospf", 89), ("pim", 103), ("sctp", 132),
    ];
    NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, number)| *number)
}

/// Packets between two ends.
#[derive(Clone, Copy, Debug)]
pub struct Flow {
    pub source: IpAddr,
    pub destination: IpAddr,
    pub protocol: u8,
    /// The source's port and the destination's or, for ICMP, the type and the code.
    pub ports: Option<(u16, u16)>,
}

impl Flow {
    /// Its version 1 id.
    pub fn id(self, seed: u16) -> impl fmt::Display {
        let (source_port, mut destination_port) = self.ports.unwrap_or_default();
        let mut is_one_way = false;
        if matches!(self.protocol, ICMP | ICMP_V6) {
            let answer = icmp_counterpart(self.protocol, source_port);
            (destination_port, is_one_way) = (answer.unwrap_or(destination_port), answer.is_none());
        }
        let magnitude = |address| match address {
            IpAddr::V4(address) => u128::from(address.to_bits()),
            IpAddr::V6(address) => address.to_bits(),
        };
        let mut ends = [(self.source, source_port), (self.destination, destination_port)];
        if !is_one_way {
            ends.sort_by_key(|(address, port)| (magnitude(*address), *port));
        }
        let mut bytes = SmallVec::<[u8; 40]>::from_slice(&seed.to_be_bytes());
        for (address, _) in ends {
            bytes.extend_from_slice(&magnitude(address).to_be_bytes()[if address.is_ipv4() { 12 } else { 0 }..]);
        }
        bytes.extend([self.protocol, 0]);
        if self.ports.is_some() {
            bytes.extend(ends.iter().flat_map(|(_, port)| port.to_be_bytes()));
        }
        let hash = Algorithm::Sha1.digest(&bytes);
        fmt::from_fn(move |out| write!(out, "1:{}", Base64Display::new(&hash, &BASE64_STANDARD)))
    }
}

/// The type of message that goes the other way. Unlike the specification, Elasticsearch has none for 16 and 131.
fn icmp_counterpart(protocol: u8, kind: u16) -> Option<u16> {
    match (protocol, kind) {
        (ICMP, 0) => Some(8),
        (ICMP, 8) => Some(0),
        (ICMP, 9 | 13 | 15 | 17) | (ICMP_V6, 128 | 130 | 133 | 135 | 139 | 144) => Some(kind + 1),
        (ICMP, 10 | 14 | 18) | (ICMP_V6, 129 | 134 | 136 | 140 | 145) => Some(kind - 1),
        _ => None,
    }
}
