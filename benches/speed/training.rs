//! The work that `scripts/release` lets an instrumented binary do, so that the compiler learns what is common.

use std::process::Stdio;

use crate::remote::{BATCH, Remote, send};
use crate::server::Server;
use crate::{interfaces, processors, resources, scripts, traffic};

/// Code that has hardly run is compiled for size, so each processor and script gets this many batches.
const BATCHES: usize = 40;

pub fn run() {
    traffic::report();
    interfaces::report();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("settings.yaml"), resources::settings().to_string()).unwrap();
    let server = Server::start_writing_to(Stdio::null(), folder, &["--config", "settings.yaml"]);
    for (_, steps, document) in processors::cases().chain(scripts::cases()) {
        server.put_pipeline("case", &steps);
        let request =
            Remote::of(&server).simulate("/_ingest/pipeline/case/_simulate", &vec![document.to_string(); BATCH]);
        (0..BATCHES).for_each(|_| send(&request));
    }
    server.stop();
}
