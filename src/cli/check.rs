//! `ingestd check`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use super::offline::refuse;
use super::print::{self, GREEN, RED, count, paint};
use crate::catalog::Snapshot;
use crate::check::{self, Checker, Target};
use crate::resources::{ResourceSettings, Resources};

const EXAMPLES: &str = "\
Examples:
  ingestd check config/pipelines
  ingestd check nginx.yaml --target opensearch

Exit code: 0 if there is no error, 1 if there is any, 2 if no pipeline is found.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(skip)]
pub struct Args {
    /// Pipeline files, folders of them, or Elastic integration packages
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Also fail on what this server does not have
    #[arg(long, value_name = "SERVER")]
    target: Option<Target>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Folder of the pipelines that are called [default: beside each pipeline]
    #[arg(long, env = "INGESTD_PIPELINES", value_name = "DIR")]
    pipelines: Option<PathBuf>,
    #[command(flatten)]
    resources: ResourceSettings,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let files = match args.paths.iter().map(|path| check::find(path)).collect::<Result<Vec<_>, _>>() {
        Ok(files) => files.concat(),
        Err(error) => return refuse(&[error]),
    };
    let blank = Snapshot::new(Resources::open(&args.resources)?);
    let mut checker = Checker::new(&blank, args.target, args.pipelines.as_deref());
    let (mut out, mut errors, mut warnings) = (anstream::stdout().lock(), 0, 0);
    for finding in files.iter().flat_map(|file| checker.check(file)) {
        if finding.is_warning {
            warnings += 1;
            print::warning(&mut out, &finding.error)?;
        } else {
            errors += 1;
            print::mistake(&mut out, &finding.error)?;
        }
    }
    let fails = errors > 0 || args.strict && warnings > 0;
    let summary = format!("{}: {}, {}", count(files.len(), "file"), count(errors, "error"), count(warnings, "warning"));
    writeln!(out, "{}", paint(if fails { RED } else { GREEN }.bold(), summary))?;
    Ok(ExitCode::from(u8::from(fails)))
}
