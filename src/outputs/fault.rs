//! Why a whole request failed.

use std::io;
use std::sync::Arc;

use axum::response::{IntoResponse, Response};

use super::Answered;
use crate::error::Error;
use crate::protocol::reply;

/// Why a whole request failed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    /// The request itself is at fault.
    #[error(transparent)]
    Invalid(#[from] Error),
    /// The cluster has refused the request, and the client gets that answer.
    #[error("it answered [{}]: {}", .0.status, .0.error().reason())]
    Refused(Box<Answered>),
    /// Something that it needs is not to be had now, so its sender has to try again.
    #[error("{0}")]
    Unavailable(String),
    /// The same, because a file or a pipe cannot be written to.
    #[error("cannot write to {0}: {1}")]
    Unwritable(String, Arc<io::Error>),
}

impl Fault {
    /// Whether the same request may succeed later.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unavailable(_) | Self::Unwritable(..))
    }

    /// The same as an error to report.
    pub fn into_error(self) -> Error {
        match self {
            Self::Invalid(error) => error,
            Self::Refused(answer) => answer.error(),
            transient => reply::unavailable(transient.to_string()),
        }
    }
}

impl From<Answered> for Fault {
    fn from(answer: Answered) -> Self {
        Self::Refused(answer.into())
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        match self {
            Self::Refused(answer) => answer.into_response(),
            other => other.into_error().into_response(),
        }
    }
}
