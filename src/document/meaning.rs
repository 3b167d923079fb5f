//! Whose results a pipeline gives. `docs/opensearch.md` lists where the two differ.

use crate::error::Failure;
use crate::failure;

/// Whose results a step gives where Elasticsearch and OpenSearch both accept it, but differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Meaning {
    #[default]
    Elasticsearch,
    /// For the pipelines that an OpenSearch behind a gateway has stored as its own.
    OpenSearch,
}

/// Ends a document that has run into `what`, for which ingestd cannot give OpenSearch's result. No handler can catch
/// this failure, so the gateway sends the original to the cluster.
#[cold]
pub fn leave_to_opensearch<'a>(what: &'static str) -> Failure<'a> {
    failure!(NOT_SUPPORTED, "only OpenSearch itself can give its result for {what}")
}
