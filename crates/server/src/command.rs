//! `hoverprint serve`.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::serve::{Listener, ListenerExt};
use axum::{Extension, Router};
use bytes::Bytes;
use tokio::net::TcpListener;

use crate::data::{DataArguments, write_private};
use crate::http::{self, App, BeyondDemo, Settings};
use crate::https::HttpsArguments;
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
    https: HttpsArguments,
    #[command(flatten)]
    settings: Settings,
    /// error, warn, or info for a line a request; logs are JSON on stderr
    #[arg(long, value_name = "LEVEL", default_value = "info", env = "HOVERPRINT_LOG_LEVEL")]
    log_level: tracing::Level,
}

/// Serves until SIGINT or SIGTERM. `web_app` lists the files to serve beside the API, by name.
pub fn run(arguments: Arguments, web_app: Vec<(String, Bytes)>) -> Result<()> {
    let Arguments { port, bind, demo, models, data, https, settings, log_level } = arguments;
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
    let _folder = data.share()?;
    let service = Service::open(&data, models, demo)?;
    create_first_key(&service, &data)?;
    drop(service.indexes()?);
    let cores = std::thread::available_parallelism()?.get();
    // More threads than cores, because a request also waits for the disk.
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime.max_blocking_threads(4 * cores + 4).enable_all().build()?;
    let address = SocketAddr::new(bind, port);
    let plain = runtime.block_on(TcpListener::bind(address));
    let plain = plain.with_context(|| format!("cannot listen on {address}; try --port"))?;
    let secure = runtime.block_on(https.listen(&data.data))?;
    let secure_address = secure.as_ref().map(Listener::local_addr).transpose()?;
    let secure_origin = secure_address.map(|address| format!("https://{address}"));
    // It outlives the runtime's work, since a PostgreSQL connection cannot be closed inside that.
    let app = Arc::new(App::new(service, settings, secure_origin.clone()));
    let routes = http::router(&app, web_app);
    let outcome = runtime.block_on(async {
        let stop_requested = stop_requested()?;
        let second_line = secure_origin.map(|origin| format!("Listening on {origin}\n"));
        print!("Listening on http://{}\n{}", plain.local_addr()?, second_line.unwrap_or_default());
        let serving_plain = serve(&app, plain, routes.clone());
        let serving_secure = async {
            let Some(secure) = secure else { return Ok(()) };
            serve(&app, secure, routes.layer(Extension(BeyondDemo))).await
        };
        let out_of_patience = async {
            stop_requested.await;
            tracing::info!("stopping");
            app.stopping.send_replace(true);
            tokio::time::sleep(Duration::from_secs(SHUTDOWN_GRACE_S)).await;
        };
        tokio::spawn(keep_house(app.clone()));
        tokio::select! {
            outcome = async { tokio::try_join!(serving_plain, serving_secure) } => outcome.map(drop),
            () = out_of_patience => Ok(()),
        }
    });
    drop(runtime);
    outcome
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

/// Ends when the server is stopping and the requests in flight have been answered.
async fn serve(
    app: &Arc<App>,
    listener: impl Listener<Addr = SocketAddr>,
    routes: Router,
) -> Result<()> {
    let (app, routes) = (app.clone(), routes.into_make_service_with_connect_info::<SocketAddr>());
    // axum tells the peer's address of any listener that is tapped.
    let serving = axum::serve(listener.tap_io(|_| ()), routes);
    Ok(serving.with_graceful_shutdown(async move { app.stopped().await }).await?)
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
