//! User-agent rules, with a cache of their answers.

use std::path::Path;
use std::sync::OnceLock;

use super::cache::{Cache, Held};
use crate::java::cpu_clock::off_the_clock;
use crate::java::regex::GaveUp;
use crate::one_time;
use crate::parse::user_agent::{Agent, BUILT_IN_RULES, Rules};

/// Enough for some 45,000 headers.
const CACHE_BYTES: usize = 16 << 20;
/// Only this much of a header is looked at. Real ones are far shorter.
const MAX_HEADER_BYTES: usize = 2048;

/// A set of rules. The built-in ones are read when the first document needs them.
#[derive(Default)]
pub struct Agents {
    rules: OnceLock<Rules>,
    cache: OnceLock<Cache<String, Agent>>,
}

impl Agents {
    pub(super) fn open(file: &Path) -> Result<Self, String> {
        let rules = Rules::parse(&std::fs::read_to_string(file).map_err(|error| error.to_string())?)?;
        rules.check()?;
        Ok(Self { rules: rules.into(), ..Self::default() })
    }

    /// What `header` tells.
    pub fn identify(&self, header: &str) -> Result<Held<String, Agent>, GaveUp> {
        let header = &header[..header.floor_char_boundary(MAX_HEADER_BYTES)];
        let built_in = || Rules::parse(BUILT_IN_RULES).expect("a test reads the built-in rules");
        let cache =
            one_time::get_or_init(&self.cache, || Cache::new(CACHE_BYTES, |key, agent| key.len() + agent.heap_bytes()));
        cache.get(header, || one_time::get_or_init(&self.rules, || off_the_clock(built_in)).identify(header))
    }
}
