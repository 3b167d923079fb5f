//! The larger parts of OpenSearch's meaning. A difference of a line or two stands in its processor.

pub(super) mod copy;
pub(super) mod dates;
pub(super) mod grok;
#[cfg(test)]
mod tests;
