//! What documents and requests may use.

use std::num::NonZeroUsize;
use std::time::Duration;

use bytesize::ByteSize;

use crate::document::Budget;

/// How documents are run. Every command that runs them takes these flags.
#[derive(Clone, Debug, clap::Args)]
pub struct EngineSettings {
    /// Threads that share a large batch [default: one for each core]
    #[arg(long, env = "INGESTD_THREADS", value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Memory that one document may use
    #[arg(long, env = "INGESTD_DOCUMENT_MEMORY", value_name = "SIZE", default_value = "256MiB")]
    pub document_memory: ByteSize,
    /// CPU time that one document may use
    #[arg(long, env = "INGESTD_DOCUMENT_TIME", value_name = "TIME", default_value = "1s", value_parser = humantime::parse_duration)]
    pub document_time: Duration,
}

impl Default for EngineSettings {
    fn default() -> Self {
        let Budget { memory, time } = Budget::default();
        Self { threads: None, document_memory: ByteSize(memory as u64), document_time: time }
    }
}

/// Limits on requests.
#[derive(Clone, Debug, clap::Args)]
pub struct LoadSettings {
    /// Largest request body, after decompression
    #[arg(long, env = "INGESTD_MAX_BODY", value_name = "SIZE", default_value = "100MiB")]
    pub max_body: ByteSize,
    /// Memory for the bodies, results and answers of all requests; further senders wait
    #[arg(long, env = "INGESTD_MAX_IN_FLIGHT", value_name = "SIZE", default_value = "256MiB")]
    pub max_in_flight: ByteSize,
    /// How long a sender waits for room before it is told to try again
    #[arg(long, env = "INGESTD_MAX_WAIT", value_name = "TIME", default_value = "30s", value_parser = humantime::parse_duration)]
    pub max_wait: Duration,
    /// How long a client may stall, or stay idle, before its connection is closed
    #[arg(long, env = "INGESTD_CLIENT_TIMEOUT", value_name = "TIME", default_value = "30s", value_parser = humantime::parse_duration)]
    pub client_timeout: Duration,
}
