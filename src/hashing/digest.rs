//! Hashes and checksums behind one name.

use sha2::Digest;
use smallvec::SmallVec;

/// A way to hash bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    Md5,
    Sha1,
    Sha224,
    Sha256,
    Sha384,
    Sha512,
    Crc32,
    /// The 128 bits of the x64 variant, with seed 0.
    Murmur3,
}

impl Algorithm {
    /// The hash of `bytes`. Numbers are big-endian.
    pub fn digest(self, bytes: &[u8]) -> SmallVec<[u8; 64]> {
        match self {
            Self::Md5 => md5::Md5::digest(bytes)[..].into(),
            Self::Sha1 => sha1::Sha1::digest(bytes)[..].into(),
            Self::Sha224 => sha2::Sha224::digest(bytes)[..].into(),
            Self::Sha256 => sha2::Sha256::digest(bytes)[..].into(),
            Self::Sha384 => sha2::Sha384::digest(bytes)[..].into(),
            Self::Sha512 => sha2::Sha512::digest(bytes)[..].into(),
            Self::Crc32 => crc32fast::hash(bytes).to_be_bytes()[..].into(),
            Self::Murmur3 => murmur3::murmur3_x64_128_of_slice(bytes, 0).rotate_left(64).to_be_bytes()[..].into(),
        }
    }
}
