//! User-agent rules, with a cache of their answers.

use std::path::Path;
use std::sync::OnceLock;

use super::cache::{Cache, Held};

use crate::java::regex::GaveUp;
use crate::parse::user_agent::{Agent, BUILT_IN_RULES, Rules};

const CACHED_HEADERS: usize = 4096;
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
    pub fn identify(&self, header: &str) -> Result<Held<Agent>, GaveUp> {
        let header = &header[..header.floor_char_boundary(MAX_HEADER_BYTES)];
        let built_in = || Rules::parse(BUILT_IN_RULES).expect("a test reads the built-in rules");
        let cache = self.cache.get_or_init(|| Cache::new(CACHED_HEADERS));
        cache.get(header, || self.rules.get_or_init(built_in).identify(header))
    }
}
