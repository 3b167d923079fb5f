//! `ingestd serve`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{anyhow, bail};
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::catalog::{Folder, IndexRule, Store, files};
use crate::http::{App, ListenSettings, Listener, LoadSettings};
use crate::ingest::{Engine, EngineSettings, STACK_BYTES};
use crate::output::{Output, OutputSettings};
use crate::pipeline::OneOrMany;
use crate::resources::{ResourceSettings, Resources};
use crate::text::config_text::from_flag;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten, next_help_heading = "The port")]
    listener: ListenSettings,
    /// Folder of JSON and YAML pipelines, loaded at start and on SIGHUP
    #[arg(long, help_heading = "Pipelines", env = "INGESTD_PIPELINES", value_name = "DIR")]
    pipelines: Option<PathBuf>,
    /// Also write what is stored through the API into that folder
    #[arg(long, help_heading = "Pipelines", env = "INGESTD_PERSIST")]
    persist: bool,
    /// Pipelines for indices, as in '{pattern: logs-*, default_pipeline: a, final_pipeline: b}'; repeatable
    #[arg(long, help_heading = "Pipelines", env = "INGESTD_INDEX_PIPELINES", value_name = "RULE", value_parser = from_flag::<OneOrMany<IndexRule>>)]
    index_pipelines: Vec<OneOrMany<IndexRule>>,
    #[command(flatten, next_help_heading = "The output")]
    output: OutputSettings,
    #[command(flatten, next_help_heading = "Limits")]
    load: LoadSettings,
    #[command(flatten)]
    engine: EngineSettings,
    #[command(flatten, next_help_heading = "Files that processors read")]
    resources: ResourceSettings,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.persist && args.pipelines.is_none() {
        bail!("--persist needs a folder to write into: add --pipelines DIR");
    }
    let listener = Listener::new(args.listener)?;
    let rules = args.index_pipelines.into_iter().flat_map(|rules| rules.0).collect();
    let folder = args.pipelines.map(|path| Folder { path, persist: args.persist });
    let store = Store::open(Resources::open(&args.resources)?, rules, folder)
        .map_err(|mistakes| anyhow!("{}", mistakes.iter().map(files::describe).collect::<Vec<_>>().join("\n")))?;
    let app = Arc::new(App::new(store, Engine::new(&args.engine)?, Output::open(&args.output)?, args.load));
    let runtime = tokio::runtime::Builder::new_multi_thread().thread_stack_size(STACK_BYTES).enable_all().build()?;
    runtime.block_on(serve(app, listener, args.resources))?;
    Ok(ExitCode::SUCCESS)
}

async fn serve(app: Arc<App>, listener: Listener, resources: ResourceSettings) -> anyhow::Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    tokio::spawn(reload_on(signal(SignalKind::hangup())?, app.clone(), resources));
    listener
        .serve(app, async move {
            tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
        })
        .await
}

async fn reload_on(mut hangup: Signal, app: Arc<App>, resources: ResourceSettings) {
    while hangup.recv().await.is_some() {
        let resources = resources.clone();
        match app.work(usize::MAX, move |app| Ok(app.store.reload(Resources::open(&resources)?))).await {
            Ok(mistakes) => {
                for mistake in mistakes {
                    tracing::error!("{}; the old version keeps serving", files::describe(&mistake));
                }
                tracing::info!("reloaded the pipelines");
            }
            Err(error) => tracing::error!("cannot reload the pipelines: {error}"),
        }
    }
}
