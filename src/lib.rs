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
pub mod one_time;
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

/// The settings of a property test that tries the same `cases` on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
