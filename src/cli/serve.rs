//! `ingestd serve`.

use std::process::ExitCode;

use crate::server::{self, Settings};

pub fn run(settings: &Settings) -> anyhow::Result<ExitCode> {
    server::serve(settings, reread).map(|()| ExitCode::SUCCESS)
}

/// The settings as they are now. Only those of the settings file can have changed.
fn reread() -> anyhow::Result<Settings> {
    let cli = super::parse()?;
    Ok(if let Some(super::Command::Serve(settings)) = cli.command { *settings } else { cli.serve })
}
