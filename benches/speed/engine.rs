//! Timing in process: documents from JSON text, through a pipeline, to JSON text.

use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use ingestd::{EngineSettings, Ingest, Outcome};
use serde_json::Value;

use crate::inputs::enlarged;

/// The least time that `work` takes, which is the one that other programs have disturbed least.
pub fn least_time(patience: Duration, mut work: impl FnMut()) -> Duration {
    let (started, mut least) = (Instant::now(), Duration::MAX);
    for round in 0.. {
        let before = Instant::now();
        work();
        least = least.min(before.elapsed());
        if round >= 2 && started.elapsed() > patience {
            break;
        }
    }
    least
}

/// A name, a pipeline and a document for it.
pub type Case = (&'static str, Value, Value);

/// Runs batches.
pub struct Timer {
    ingest: RefCell<Ingest>,
    patience: Duration,
}

/// What a batch costs.
pub struct Cost {
    pub nanos_each: f64,
    pub failed: usize,
}

impl Timer {
    /// Each measurement goes on for `patience_millis`.
    pub fn new(threads: usize, patience_millis: u64) -> Self {
        let settings = EngineSettings { threads: NonZeroUsize::new(threads), ..EngineSettings::default() };
        let ingest = Ingest::with_settings(&settings, &crate::resources::samples()).unwrap();
        Self { ingest: ingest.into(), patience: Duration::from_millis(patience_millis) }
    }

    pub fn store(&self, id: &str, pipeline: &Value) {
        self.ingest.borrow_mut().put_pipeline(id, &pipeline.to_string()).unwrap();
    }

    pub fn cost(&self, pipeline: &Value, documents: &[String]) -> Cost {
        self.store("timed", pipeline);
        let (ingest, mut outcomes) = (self.ingest.borrow(), Vec::new());
        let time = least_time(self.patience, || outcomes = ingest.run("timed", documents).unwrap());
        let failed = outcomes.iter().filter(|outcome| matches!(outcome, Outcome::Failed(_))).count();
        Cost { nanos_each: time.as_nanos() as f64 / documents.len() as f64, failed }
    }

    /// What `pipeline` adds to reading and writing `document`.
    pub fn own_cost(&self, pipeline: &Value, document: &Value) -> Cost {
        let text = document.to_string();
        let documents = vec![text.clone(); (200_000 / text.len()).clamp(20, 2000)];
        let (with, without) = (self.cost(pipeline, &documents), self.cost(&Value::Array(vec![]), &documents));
        Cost { nanos_each: (with.nanos_each - without.nanos_each).max(0.0), ..with }
    }

    /// Prints the costs of each named pipeline on its document and on a larger one, the dearest first.
    pub fn print_by_cost(&self, cases: impl Iterator<Item = Case>) {
        let costs =
            |(name, steps, input)| (name, [1, 100].map(|times| self.own_cost(&steps, &enlarged(&input, times))));
        let mut rows: Vec<_> = cases.map(costs).collect();
        rows.sort_by(|(_, [left, _]), (_, [right, _])| right.nanos_each.total_cmp(&left.nanos_each));
        let shown = |cost: Cost| format!("{:.0}{}", cost.nanos_each, if cost.failed > 0 { '*' } else { ' ' });
        println!("{:32}{:>12}{:>20}", "ns a document; * if it fails", "small input", "100 times as large");
        for (name, [small, large]) in rows {
            println!("{name:32}{:>13}{:>20}", shown(small), shown(large));
        }
    }
}
