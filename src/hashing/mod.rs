//! Hashes, checksums and the identifiers that are made of them.

pub mod community_id;
pub mod digest;
