//! Where the search for an IPv4 address ended the last time. A search takes a read of memory for each of its bits.

use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Where a search ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Leaf {
    /// The place of the address's record in the file, if it has one.
    pub record: Option<usize>,
    /// The length of the prefix of its network.
    pub prefix: u8,
    /// Whether that is an IPv6 network, as one that covers all IPv4 addresses may be.
    pub is_ipv6: bool,
}

/// One word for each of 65,536 addresses, so that threads share it without a lock.
///
/// A word holds the upper half of its address, which gives the lower half together with the word's place. Then come
/// a bit that marks it as used, one for IPv6, the prefix, and the record's place plus one.
pub(super) struct Recent(Box<[AtomicU64]>);

const USED: u64 = 1 << 47;
const IPV6: u64 = 1 << 46;
const RECORD_BITS: u32 = 38;

impl Recent {
    pub fn new() -> Self {
        Self((0..=u16::MAX).map(|_| AtomicU64::new(0)).collect())
    }

    /// The leaf of `address`, which `search` finds unless it is known.
    #[inline]
    pub fn get<E>(&self, address: Ipv4Addr, search: impl FnOnce() -> Result<Leaf, E>) -> Result<Leaf, E> {
        let (upper, lower) = ((address.to_bits() >> 16) as u16, address.to_bits() as u16);
        let (place, mark) = (&self.0[usize::from(upper.swap_bytes() ^ lower)], u64::from(upper) << 48 | USED);
        if let word @ ..USED = place.load(Relaxed) ^ mark {
            let record = (word % (1 << RECORD_BITS)) as usize;
            return Ok(Leaf {
                record: record.checked_sub(1),
                prefix: (word >> RECORD_BITS) as u8,
                is_ipv6: word & IPV6 != 0,
            });
        }
        let leaf = search()?;
        let record = leaf.record.map_or(0, |record| record as u64 + 1);
        let family = if leaf.is_ipv6 { IPV6 } else { 0 };
        place.store(mark | family | u64::from(leaf.prefix) << RECORD_BITS | record, Relaxed);
        Ok(leaf)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(32))]

        #[test]
        fn each_address_gets_its_own_leaf(addresses in prop::collection::vec(prop::array::uniform4(0..3_u8), 200)) {
            let recent = Recent::new();
            for address in addresses.into_iter().map(Ipv4Addr::from) {
                let bits = address.to_bits() as usize;
                let leaf = Leaf { record: Some(bits).filter(|bits| bits % 3 != 1), prefix: (bits % 129) as u8, is_ipv6: bits % 2 == 1 };
                prop_assert_eq!(recent.get(address, || Ok::<_, ()>(leaf)), Ok(leaf));
                prop_assert_eq!(recent.get(address, || Err(())), Ok(leaf));
            }
        }
    }
}
