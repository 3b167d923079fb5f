//! What the commands that need no server have in common.

use std::process::ExitCode;
use std::sync::Arc;

use jiff::Timestamp;

use super::print;
use crate::catalog::Snapshot;
use crate::config::EngineSettings;
use crate::error::Error;
use crate::resources::{ResourceSettings, Resources};
use crate::runtime::Runtime;

/// The flags of a command that runs documents.
#[derive(clap::Args)]
pub struct Offline {
    /// Stop the clock that pipelines see, as in 2024-08-06T00:00:00Z
    #[arg(long, value_name = "TIME")]
    now: Option<Timestamp>,
    #[command(flatten, next_help_heading = "Limits")]
    engine: EngineSettings,
    #[command(flatten, next_help_heading = "Files that processors read")]
    resources: ResourceSettings,
}

impl Offline {
    /// The runtime, and the resources with no pipelines yet.
    pub fn open(&self) -> anyhow::Result<(Arc<Runtime>, Snapshot)> {
        Ok((Runtime::offline(&self.engine, self.now)?, Snapshot::new(Resources::open(&self.resources)?)))
    }
}

/// Ends a command that `mistakes` in its files keep from doing its work.
pub fn refuse(mistakes: &[Error]) -> anyhow::Result<ExitCode> {
    mistakes.iter().try_for_each(|mistake| print::mistake(&mut anstream::stderr(), mistake))?;
    Ok(ExitCode::from(2))
}
