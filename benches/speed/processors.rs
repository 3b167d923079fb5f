//! Every processor, on the first of its examples that succeeds, if any does.

use crate::engine::{Case, Timer};

pub fn cases() -> impl Iterator<Item = Case> {
    ingestd::examples().map(|(name, examples)| {
        let example = examples.iter().find(|example| example.expect.is_ok()).unwrap_or(&examples[0]);
        (name, example.steps(name), serde_json::from_str(example.input).unwrap())
    })
}

pub fn report() {
    Timer::new(1, 15).print_by_cost(cases());
}
