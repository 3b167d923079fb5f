//! `ingestd run --profile`.

use std::io::{self, Write};
use std::time::Duration;

use super::{BOLD, DIM, paint, step_name, time};
use crate::catalog::Snapshot;
use crate::runtime::profile::Profile;
use crate::text::printable::printable;

/// Writes a table of the steps that were reached, the slowest first.
pub fn profile(out: &mut impl Write, profile: &Profile, pipelines: &Snapshot) -> io::Result<()> {
    let mut rows = Vec::new();
    for stored in pipelines.matching("*") {
        let reached = profile.steps_of(&stored.pipeline).filter(|(_, sums)| sums.ran + sums.skipped + sums.failed > 0);
        rows.extend(reached.map(|(info, sums)| (stored, info, sums)));
    }
    rows.sort_by_key(|(.., sums)| std::cmp::Reverse(sums.time));
    let total: Duration = rows.iter().map(|(.., sums)| sums.time).sum();
    writeln!(out, "{}", paint(BOLD, " share     total      each        ran    skipped     failed  step"))?;
    for (stored, info, sums) in rows {
        let share = 100.0 * sums.time.div_duration_f64(total.max(Duration::from_nanos(1)));
        let (all, each) = (time(sums.time), time(sums.time.div_f64((sums.ran + sums.skipped).max(1) as f64)));
        let name = step_name(info.kind, info.field.as_deref(), info.tag.as_deref());
        write!(out, "{share:>5.1}% {all:>9} {each:>9} {:>10} {:>10} {:>10}", sums.ran, sums.skipped, sums.failed)?;
        writeln!(out, "  {name}  {}", paint(DIM, printable(&stored.place_of(&info.position))))?;
    }
    Ok(())
}
