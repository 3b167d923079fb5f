//! `/metrics`, in Prometheus's text format.

use std::fmt::{Display, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};

use super::Traffic;
use crate::catalog::Snapshot;
use crate::http::App;
use crate::output::Output;
use crate::pipeline::Totals;

pub async fn metrics(State(app): State<Arc<App>>) -> Response {
    // It takes no turn with other work, all of which may be waiting for a cluster.
    let page = tokio::task::block_in_place(|| {
        let mut page = Page::default();
        page.family("build_info", "gauge", "The version.").labelled("version", env!("CARGO_PKG_VERSION"), 1);
        page.output(&app.output);
        page.traffic(&app.traffic);
        page.family("http_requests_turned_away_total", "counter", "Requests that found no room or came too slowly.")
            .value(app.load.turned_away.load(Relaxed));
        page.family("in_flight_bytes", "gauge", "Room taken by request bodies.").value(app.load.bytes_in_flight());
        page.pipelines(&app.pipelines_in_use());
        page.text
    });
    ([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], page).into_response()
}

#[derive(Default)]
struct Page {
    text: String,
    /// The metric that samples are being written for.
    name: &'static str,
}

impl Page {
    fn output(&mut self, output: &Output) {
        let all = output.counters();
        self.family("documents_total", "counter", "Documents, by what became of them.");
        for (outcome, count) in [("delivered", &all.delivered), ("dropped", &all.dropped), ("failed", &all.failed)] {
            self.labelled("outcome", outcome, count.load(Relaxed));
        }
        for (name, help, count) in [
            ("dead_letters_total", "Failed documents that were kept.", &all.dead_lettered),
            ("output_retries_total", "Deliveries repeated after a passing fault.", &all.retries),
            ("output_failed_requests_total", "Requests that the output failed, to be resent.", &all.failed_requests),
        ] {
            self.family(name, "counter", help).value(count.load(Relaxed));
        }
        self.family("output_healthy", "gauge", "0 while the output fails.").value(u8::from(output.is_healthy()));
    }

    fn traffic(&mut self, traffic: &Traffic) {
        self.family("http_requests_total", "counter", "Requests, by the status of their answer.");
        for (status, count) in traffic.statuses() {
            self.labelled("status", &status.to_string(), count);
        }
        self.family("http_request_duration_seconds", "histogram", "Time from a request's head to its answer.");
        self.name = "http_request_duration_seconds_bucket";
        let mut all = 0;
        for (bound, count) in traffic.durations() {
            self.labelled("le", &if bound.is_finite() { bound.to_string() } else { "+Inf".into() }, count);
            all = count;
        }
        self.name = "http_request_duration_seconds_sum";
        self.value(traffic.total_time().as_secs_f64());
        self.name = "http_request_duration_seconds_count";
        self.value(all);
    }

    fn pipelines(&mut self, snapshot: &Snapshot) {
        let pipelines = snapshot.matching("*").into_iter().map(|stored| &stored.pipeline);
        let all: Vec<_> = pipelines.map(|pipeline| (pipeline.id(), pipeline.totals())).collect();
        self.family("pipelines", "gauge", "Pipelines in memory.").value(all.len());
        let mut for_each = |name, help, figure: fn(&Totals) -> f64| {
            self.family(name, "counter", help);
            all.iter().for_each(|(id, totals)| self.labelled("pipeline", id, figure(totals)));
        };
        for_each("pipeline_documents_total", "Documents that a pipeline ran.", |totals| totals.count as f64);
        for_each("pipeline_failures_total", "Documents that a pipeline failed.", |totals| totals.failed as f64);
        for_each("pipeline_seconds_total", "Time in a pipeline, from a sample.", |totals| totals.time.as_secs_f64());
    }

    fn family(&mut self, name: &'static str, kind: &str, help: &str) -> &mut Self {
        _ = writeln!(self.text, "# HELP ingestd_{name} {help}\n# TYPE ingestd_{name} {kind}");
        self.name = name;
        self
    }

    fn value(&mut self, value: impl Display) {
        _ = writeln!(self.text, "ingestd_{} {value}", self.name);
    }

    fn labelled(&mut self, label: &str, text: &str, value: impl Display) {
        let text = text.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n");
        _ = writeln!(self.text, "ingestd_{}{{{label}=\"{text}\"}} {value}", self.name);
    }
}
