//! Elasticsearch's ingest node as a library. `docs/architecture.md` maps the modules.

pub mod catalog;
pub mod check;
pub mod cli;
pub mod document;
pub mod error;
pub mod hashing;
pub mod http;
pub mod ingest;
pub mod java;
pub mod output;
pub mod painless;
pub mod parse;
pub mod pipeline;
pub mod processors;
pub mod resources;
pub mod template;
pub mod testing;
pub mod text;
mod throttle;
pub mod transforms;
