//! Chooses among steps whose conditions compare one field with constants, as a `switch` would.

use crate::document::{Key, Name, Value};
use crate::painless::Check;

/// For each string, one bit for each step that it passes, and one for the end of the run.
pub(super) struct Table {
    named: indexmap::IndexMap<Name, u64, foldhash::fast::RandomState>,
    others: u64,
}

impl Table {
    /// Fewer steps are quicker to ask one by one.
    pub const FEWEST_STEPS: usize = 3;
    pub const MOST_STEPS: usize = u64::BITS as usize - 1;

    /// The table of steps with these `checks`.
    pub fn new(checks: &[&Check]) -> Self {
        let bits = |passes: &dyn Fn(&Check) -> bool| {
            checks.iter().rev().fold(1, |bits, check| bits << 1 | u64::from(passes(check)))
        };
        let texts = checks.iter().flat_map(|check| check.texts().0);
        let named = texts.map(|text| (Name::new(text), bits(&|check| check.accepts(Value::Str(text)))));
        Self { named: named.collect(), others: bits(&|check| check.texts().1) }
    }

    /// How many steps, from `place` on, are skipped if the field holds `text`.
    #[inline(never)]
    pub fn idle_steps(&self, text: &str, place: u8) -> usize {
        (self.named.get(&Key::new(text)).unwrap_or(&self.others) >> place).trailing_zeros() as usize
    }
}
