//! `ingestd run`.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use super::offline::{Offline, refuse};
use super::print::{self, RED, paint};
use crate::catalog::Snapshot;
use crate::catalog::files::folder_of;
use crate::error::Error;
use crate::ingest::profile::Profile;
use crate::ingest::stream::{Batch, Format, STDIN, Stop, Stream, Watch};
use crate::java::regex::{Flags, Regex};
use crate::text::printable::printable;

const EXAMPLES: &str = "\
Examples:
  ingestd run nginx.yaml access.log.gz > events.ndjson
  tail -f app.log | ingestd run app.yaml --multiline '^\\d{4}-'
  head -1 access.log | ingestd run nginx.yaml --explain
  ingestd run nginx.yaml access.log --profile > /dev/null

Exit code: 0 if no document failed, 1 if any did, 2 if the pipeline or a file could not be read.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(skip)]
pub struct Args {
    /// JSON or YAML file of the pipeline, or the id of one in --pipelines
    pipeline: PathBuf,
    /// Logs or documents, gzipped or not; - is standard input
    #[arg(value_name = "FILE", default_value = STDIN)]
    files: Vec<PathBuf>,
    /// What the input holds [default: by the file's name, or else by its first line]
    #[arg(long)]
    format: Option<Format>,
    /// Join lines into events; each one starts at a line that matches this
    #[arg(long, value_name = "REGEX", conflicts_with = "format")]
    multiline: Option<String>,
    /// Show what each step did to each document, instead of NDJSON
    #[arg(long, conflicts_with = "profile")]
    explain: bool,
    /// Show the time of each step at the end
    #[arg(long)]
    profile: bool,
    /// Show no progress and no summary
    #[arg(long, short)]
    quiet: bool,
    /// What the documents see as _index
    #[arg(long, value_name = "NAME")]
    index: Option<String>,
    /// Folder of the pipelines that are called [default: beside the pipeline]
    #[arg(long, env = "INGESTD_PIPELINES", value_name = "DIR")]
    pipelines: Option<PathBuf>,
    #[command(flatten)]
    offline: Offline,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (engine, mut pipelines) = args.offline.open()?;
    let id = match load(&args, &mut pipelines) {
        Ok(id) => id,
        Err(mistakes) => return refuse(&mistakes),
    };
    let first_line = args.multiline.as_deref().map(|pattern| Regex::java(pattern, Flags::NONE)).transpose();
    let first_line = first_line.map_err(|error| anyhow::anyhow!("--multiline: {error}"))?;
    let stream = Stream {
        engine: &engine,
        main: pipelines.require(&id)?,
        others: &pipelines,
        index: args.index.as_deref(),
        format: args.format,
        first_line: first_line.as_ref(),
        watch: args.explain.then_some(Watch::Explain).or(args.profile.then_some(Watch::Profile)),
    };
    if args.files.iter().any(|file| file == STDIN) && io::stdin().is_terminal() {
        eprintln!("Reading from the terminal: type or paste lines, and end with Ctrl-D.");
    }

    let (started, mut totals, progress) = (Instant::now(), Totals::default(), progress_bar(&args)?);
    let ended = stream.run(&args.files, |batch| {
        progress.inc(batch.consumed);
        deliver(batch, &progress, &mut totals)
    });
    progress.finish_and_clear();
    let mut stderr = anstream::stderr();
    match ended {
        Ok(()) => {}
        Err(Stop::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(totals.exit_code()),
        Err(Stop::Output(error)) => anyhow::bail!("cannot write the results: {error}"),
        Err(Stop::Input(error)) => return refuse(&[error]),
    }
    if args.profile {
        print::profile(&mut stderr, &totals.profile, &pipelines)?;
    }
    if !args.quiet {
        let advice = if totals.failed > 0 && !args.explain { "; --explain shows why" } else { "" };
        writeln!(stderr, "{}{advice}", totals.summary(started))?;
    }
    Ok(totals.exit_code())
}

/// Loads the pipeline and those that it calls, and returns its id.
fn load(args: &Args, pipelines: &mut Snapshot) -> Result<String, Vec<Error>> {
    match &args.pipelines {
        Some(folder) if !args.pipeline.is_file() && args.pipeline.components().count() == 1 => {
            let mistakes = pipelines.load_folder(folder);
            if mistakes.is_empty() { Ok(args.pipeline.to_string_lossy().into()) } else { Err(mistakes) }
        }
        folder => {
            folder.iter().try_for_each(|folder| pipelines.load_scripts(folder))?;
            let id = pipelines.load_file(&args.pipeline)?;
            pipelines.load_callees(folder.as_deref().unwrap_or(folder_of(&args.pipeline))).map(|()| id)
        }
    }
}

/// It shows only on a terminal, and not among results.
fn progress_bar(args: &Args) -> anyhow::Result<ProgressBar> {
    if args.quiet || io::stdout().is_terminal() {
        return Ok(ProgressBar::hidden());
    }
    let size = |file: &PathBuf| Some(file.metadata().ok().filter(|about| file != STDIN && about.is_file())?.len());
    let (bar, layout) = match args.files.iter().map(size).sum() {
        Some(total) => (ProgressBar::new(total), "{wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left"),
        None => (ProgressBar::no_length(), "{spinner} {bytes}, {bytes_per_sec}"),
    };
    Ok(bar.with_style(ProgressStyle::with_template(layout)?))
}

#[derive(Default)]
struct Totals {
    format: Option<Format>,
    events: usize,
    dropped: usize,
    failed: usize,
    profile: Profile,
}

impl Totals {
    fn exit_code(&self) -> ExitCode {
        ExitCode::from(u8::from(self.failed > 0))
    }

    fn summary(&self, started: Instant) -> String {
        let Self { events, dropped, failed, .. } = *self;
        let read = print::count(events, if self.format == Some(Format::Lines) { "log event" } else { "document" });
        let time = started.elapsed();
        let rate = (events as f64 / time.as_secs_f64()) as usize;
        let [kept, dropped, failed, rate] =
            [events - dropped - failed, dropped, failed, rate].map(|n| HumanCount(n as u64));
        format!("{read} in {} ({rate}/s): {kept} kept, {dropped} dropped, {failed} failed", print::time(time))
    }
}

fn deliver(batch: Batch<'_>, progress: &ProgressBar, totals: &mut Totals) -> io::Result<()> {
    let (file, mut failures) = (name_of(batch.file), Vec::new());
    totals.format = Some(batch.format);
    for part in batch.parts {
        totals.events += part.events;
        totals.dropped += part.dropped;
        totals.failed += part.failures.len();
        totals.profile.merge(part.profile);
        io::stdout().write_all(&part.documents)?;
        if part.explained.is_empty() {
            failures.extend(part.failures);
        } else {
            let mut out = BufWriter::new(anstream::stdout().lock());
            part.explained.iter().try_for_each(|explained| print::trace(&mut out, &file, explained))?;
            out.flush()?;
        }
    }
    if failures.is_empty() {
        return Ok(());
    }
    progress.suspend(|| {
        let mut out = BufWriter::new(anstream::stderr().lock());
        for (line, error) in &failures {
            writeln!(out, "{} {}", paint(RED, format!("{file}:{line}:")), print::failure_line(error))?;
        }
        out.flush()
    })
}

fn name_of(file: &Path) -> String {
    if file == STDIN { "<stdin>".into() } else { printable(&file.to_string_lossy()).to_string() }
}
