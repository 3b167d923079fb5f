//! `ingestd test`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Context;

use super::offline::{Offline, refuse};
use super::print::{self, BOLD, DIM, GREEN, RED, YELLOW, count, excerpt, paint};
use crate::testing::{self, Coverage, Difference, FileReport, TestSettings, Tester, junit};
use crate::text::printable::printable;

const EXAMPLES: &str = "\
Examples:
  ingestd test config/tests
  ingestd test nginx.test.yaml --update
  ingestd test packages/nginx --geoip-dir geoip --now 2024-08-06T00:00:00Z --ignore user_agent.name

A file named *.test.yaml:
  pipeline: nginx.yaml
  tests:
    - name: a request
      input: GET /index.html 200
      expected: {method: GET, path: /index.html, status: 200}

Exit code: 0 if all tests pass, 1 if any fails, 2 if none is found.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(skip)]
pub struct Args {
    /// Files of tests, or folders to search for *.test.yaml and Elastic integration packages
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    settings: TestSettings,
    /// List the steps that no test ran
    #[arg(long)]
    coverage: bool,
    /// Also write the results there as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    offline: Offline,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let started = Instant::now();
    let files = match args.paths.iter().map(|path| testing::find(path)).collect::<Result<Vec<_>, _>>() {
        Ok(files) => files.concat(),
        Err(error) => return refuse(&[error]),
    };
    let (runtime, blank) = args.offline.open()?;
    let (mut tester, mut reports) = (Tester::new(&runtime, &blank, &args.settings), Vec::new());
    let mut out = BufWriter::new(anstream::stdout().lock());
    for file in &files {
        let report = tester.run(file);
        write_report(&mut out, &report)?;
        out.flush()?;
        reports.push(report);
    }
    if let Some(path) = &args.junit {
        let mut xml = Vec::new();
        junit::write(&reports, &mut xml)?;
        std::fs::write(path, xml).with_context(|| format!("cannot write {}", path.display()))?;
    }
    write_coverage(&mut out, &tester.coverage, args.coverage)?;

    let sum = |of: fn(&FileReport) -> usize| reports.iter().map(of).sum::<usize>();
    let (failed, broken) = (sum(FileReport::failed), sum(|report| usize::from(!report.mistakes.is_empty())));
    let differing = sum(|report| report.differing().count());
    let mut parts = vec![format!("{} passed", count(sum(|report| report.tests.len()) - differing, "test"))];
    parts.extend((failed > 0).then(|| format!("{failed} failed")));
    parts.extend((differing > failed).then(|| format!("{} updated", differing - failed)));
    parts.extend((broken > 0).then(|| format!("{} with mistakes", count(broken, "file"))));
    let style = if failed + broken > 0 { RED } else { GREEN };
    writeln!(out, "{} in {}", paint(style.bold(), parts.join(", ")), print::time(started.elapsed()))?;
    out.flush()?;
    Ok(ExitCode::from(u8::from(failed + broken > 0)))
}

fn write_report(out: &mut impl Write, report: &FileReport) -> io::Result<()> {
    let (path, tests) = (report.path.to_string_lossy(), count(report.tests.len(), "test"));
    let (style, verdict, remark) = match (&report.skipped, report.differing().count()) {
        _ if !report.mistakes.is_empty() => (RED, "FAILED ", count(report.mistakes.len(), "mistake")),
        (Some(reason), _) => (YELLOW, "skipped", excerpt(reason)),
        (None, 0) => (GREEN, "ok     ", tests),
        (None, some) if report.updated => (YELLOW, "updated", format!("{some} of {tests}")),
        (None, some) => (RED, "FAILED ", format!("{some} of {tests}")),
    };
    writeln!(out, "{} {} {}", paint(style, verdict), printable(&path), paint(DIM, format!("({remark})")))?;
    for test in report.differing().filter(|_| !report.updated) {
        let place = test.line.map(|line| format!("{}:{line}", printable(&path))).unwrap_or_default();
        writeln!(out, "  {}  {}", paint(BOLD, excerpt(&test.name)), paint(DIM, place))?;
        test.differences.iter().try_for_each(|difference| write_difference(out, difference))?;
    }
    report.mistakes.iter().try_for_each(|error| print::mistake(out, error))
}

fn write_difference(out: &mut impl Write, difference: &Difference) -> io::Result<()> {
    match difference {
        Difference::Field(change) => {
            let [expected, got] =
                [&change.before, &change.after].map(|side| side.as_ref().map_or("nothing", |json| json.get()));
            let (expected, got) = (paint(GREEN, printable(expected)), paint(RED, printable(got)));
            writeln!(out, "    {}: expected {expected}, got {got}", excerpt(&change.field))
        }
        Difference::Failed(error) => writeln!(out, "    {} {}", paint(RED, "it failed:"), print::failure_line(error)),
        Difference::Other(text) => writeln!(out, "    {}", printable(text)),
    }
}

fn write_coverage(out: &mut impl Write, coverage: &Coverage, lists_steps: bool) -> io::Result<()> {
    writeln!(out)?;
    for (place, step) in coverage.unreached().filter(|_| lists_steps) {
        let name = print::step_name(step.kind, step.field.as_deref(), step.tag.as_deref());
        writeln!(out, "{} {name}  {}", paint(YELLOW, "never ran"), paint(DIM, printable(place)))?;
    }
    let (total, unreached) = (coverage.total(), coverage.unreached().count());
    let advice = if unreached > 0 && !lists_steps { "; --coverage lists the others" } else { "" };
    writeln!(out, "{} of {} ran{advice}", total - unreached, count(total, "step"))
}
