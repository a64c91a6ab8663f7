//! `hoverprint serve`.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::Router;
use tokio::net::TcpListener;

use crate::data::{DataArguments, write_private};
use crate::http::{self, App, Settings};
use crate::models::Models;
use crate::parameters::{HOUSEKEEPING_S, SHUTDOWN_GRACE_S};
use crate::service::Service;
use crate::store::{ApiKey, Scope};

#[derive(clap::Args)]
pub struct Arguments {
    /// 0 picks a free port
    #[arg(long, default_value_t = 8080, env = "HOVERPRINT_PORT")]
    port: u16,
    /// The address to listen on; any but loopback needs --public-url
    #[arg(long, value_name = "IP", default_value = "127.0.0.1", env = "HOVERPRINT_BIND")]
    bind: IpAddr,
    /// Lets pages served here use the gallery "demo" without a key; loopback only
    #[arg(long, conflicts_with_all = ["public_url", "trusted_proxies"])]
    demo: bool,
    /// Use the networks and the calibration in this folder, here and in browsers
    #[arg(long, value_name = "DIR", env = "HOVERPRINT_MODELS")]
    models: Option<PathBuf>,
    #[command(flatten)]
    data: DataArguments,
    #[command(flatten)]
    settings: Settings,
    /// error, warn, or info for a line a request; logs are JSON on stderr
    #[arg(long, value_name = "LEVEL", default_value = "info", env = "HOVERPRINT_LOG_LEVEL")]
    log_level: tracing::Level,
}

/// Serves until SIGINT or SIGTERM. `web_app` answers whatever the API does not.
pub fn run(arguments: Arguments, web_app: Router) -> Result<()> {
    let Arguments { port, bind, demo, models, data, settings, log_level } = arguments;
    ensure!(bind.is_loopback() || !demo, "--demo needs a loopback address, not {bind}");
    ensure!(
        bind.is_loopback() || settings.public_url.is_some(),
        "to listen on {bind}, give the address that browsers use with --public-url"
    );
    let logger = tracing_subscriber::fmt().json().flatten_event(true).with_target(false);
    // Reporting a failure to log would panic, and a full disk would then stop reads too.
    let logger = logger.log_internal_errors(false);
    logger.with_max_level(log_level).with_writer(std::io::stderr).init();

    let models = match models {
        Some(folder) => Models::load(&folder)
            .with_context(|| format!("cannot use the models in {}", folder.display()))?,
        None => Models::default(),
    };
    let service = Service::open(&data, models, demo)?;
    create_first_key(&service, &data)?;
    let app = Arc::new(App::new(service, settings));
    let cores = std::thread::available_parallelism()?.get();
    // More threads than cores, because a request also waits for the disk.
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime.max_blocking_threads(4 * cores + 4).enable_all().build()?;
    runtime.block_on(serve(app, SocketAddr::new(bind, port), web_app))
}

fn create_first_key(service: &Service, data: &DataArguments) -> Result<()> {
    let path = data.data.join("first-api-key");
    Ok(service.store.write(|tx| {
        if tx.api_keys()?.is_empty() {
            let credential = tx.create_api_key(&ApiKey::new("first", Scope::Backend))?;
            write_private(&path, &format!("{credential}\n"))
                .map_err(|error| crate::Problem::internal(format!("{error:#}")))?;
        }
        Ok(())
    })?)
}

async fn serve(app: Arc<App>, address: SocketAddr, web_app: Router) -> Result<()> {
    let listener = TcpListener::bind(address).await;
    let listener = listener.with_context(|| format!("cannot listen on {address}; try --port"))?;
    let stop_requested = stop_requested()?;
    println!("Listening on http://{}", listener.local_addr()?);
    tokio::spawn(keep_house(app.clone()));

    let routes = http::router(&app, web_app).into_make_service_with_connect_info::<SocketAddr>();
    let stopping = app.clone();
    let serving = axum::serve(listener, routes).with_graceful_shutdown(async move {
        stop_requested.await;
        tracing::info!("stopping");
        stopping.stopping.send_replace(true);
    });
    let out_of_patience = async {
        app.stopped().await;
        tokio::time::sleep(Duration::from_secs(SHUTDOWN_GRACE_S)).await;
    };
    tokio::select! {
        outcome = serving => Ok(outcome?),
        () = out_of_patience => Ok(()),
    }
}

#[cfg(unix)]
fn stop_requested() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    })
}

#[cfg(not(unix))]
fn stop_requested() -> Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}

async fn keep_house(app: Arc<App>) {
    loop {
        app.forget_idle_clients();
        if let Err(problem) = app.work(Service::keep_house).await {
            tracing::error!(%problem, "housekeeping failed");
        }
        tokio::time::sleep(Duration::from_secs(HOUSEKEEPING_S)).await;
    }
}
