//! Compressed bodies.

use std::io::Read;

use axum::http::HeaderMap;
use axum::http::header::CONTENT_ENCODING;
use flate2::bufread::{MultiGzDecoder, ZlibDecoder};

use crate::error::Error;

/// Logs seldom compress better.
const USUAL_RATIO: usize = 20;

#[derive(Clone, Copy)]
pub enum Encoding {
    Gzip,
    Deflate,
}

impl Encoding {
    /// None for a plain body.
    pub fn of(headers: &HeaderMap) -> Result<Option<Self>, Error> {
        let Some(name) = headers.get(CONTENT_ENCODING) else { return Ok(None) };
        match String::from_utf8_lossy(name.as_bytes()).to_ascii_lowercase().as_str() {
            "identity" | "" => Ok(None),
            "gzip" | "x-gzip" => Ok(Some(Self::Gzip)),
            "deflate" => Ok(Some(Self::Deflate)),
            other => Err(Error::illegal_argument(format!("Content-Encoding [{other}] is not supported; use gzip"))
                .with_status(415)),
        }
    }

    /// A guess at the size of `packed` once it is unpacked. gzip ends with that of its last member.
    pub fn likely_size(self, packed: &[u8]) -> usize {
        match (self, packed.last_chunk()) {
            (Self::Gzip, Some(size)) => u32::from_le_bytes(*size) as usize,
            _ => packed.len().saturating_mul(USUAL_RATIO),
        }
    }

    /// The plain body, or none if it is larger than `room`.
    pub fn unpack(self, packed: &[u8], room: usize) -> Result<Option<Vec<u8>>, Error> {
        let (name, decoder): (_, Box<dyn Read>) = match self {
            Self::Gzip => ("gzip", Box::new(MultiGzDecoder::new(packed))),
            Self::Deflate => ("deflate", Box::new(ZlibDecoder::new(packed))),
        };
        let mut plain = Vec::with_capacity(room + 1);
        let read = decoder.take(room as u64 + 1).read_to_end(&mut plain);
        read.map_err(|error| Error::parse(format!("the request body is not valid {name}: {error}")))?;
        Ok((plain.len() <= room).then_some(plain))
    }
}
