//! What both processors and scripts do to values: converting, decoding and exporting them.

pub mod convert;
pub mod decode;
pub mod export;
pub mod go_text;
pub mod network;
