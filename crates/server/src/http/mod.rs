//! The routes, and the limits that apply to all of them.

mod capture;
mod credentials;
mod demo;
mod errors;
mod fleet;
mod galleries;
mod handoff;
mod headers;
mod kiosk;
mod matching;
mod operations;
mod sessions;
mod settings;
mod subjects;
mod web_files;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, MatchedPath, Request, State};
use axum::http::StatusCode;
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::{any, get};
use axum::{Json, Router};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use tokio::sync::{Semaphore, watch};
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::timeout::TimeoutLayer;
use utoipa_axum::router::OpenApiRouter;

pub use demo::BeyondDemo;
pub use settings::Settings;

use crate::parameters::{MAX_JSON_BYTES, MAX_UPLOAD_BYTES, REQUEST_TIMEOUT_S};
use crate::problem::{Code, Problem, Result};
use crate::service::Service;

pub struct App {
    service: Service,
    settings: Settings,
    /// Where a phone reaches this server, if one can.
    phone_origin: Option<String>,
    queue: Arc<Semaphore>,
    rate_by_key: DefaultKeyedRateLimiter<String>,
    rate_by_address: DefaultKeyedRateLimiter<IpAddr>,
    /// Wakes the followers of the event feed.
    new_events: watch::Sender<()>,
    pub stopping: watch::Sender<bool>,
}

type Routes = OpenApiRouter<Arc<App>>;
type Shared = State<Arc<App>>;

impl App {
    pub fn new(service: Service, settings: Settings, https_origin: Option<String>) -> Self {
        Self {
            phone_origin: settings.public_url.clone().or(https_origin),
            queue: Arc::new(Semaphore::new(settings.queue_length.get().into())),
            rate_by_key: RateLimiter::keyed(Quota::per_second(settings.key_rate)),
            rate_by_address: RateLimiter::keyed(Quota::per_second(settings.browser_rate)),
            new_events: watch::Sender::new(()),
            stopping: watch::Sender::new(false),
            service,
            settings,
        }
    }

    /// Runs blocking work, or refuses at once if too much is waiting.
    pub async fn work<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl FnOnce(&Service) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let place = self.queue.clone().try_acquire_owned();
        let place = place.map_err(|_| Code::Busy.because("the server is busy").retry_after(1))?;
        let app = self.clone();
        let task = tokio::task::spawn_blocking(move || {
            let _place = place;
            job(&app.service)
        });
        task.await.map_err(Problem::internal)?
    }

    pub async fn stopped(&self) {
        let _ = self.stopping.subscribe().wait_for(|&stopping| stopping).await;
    }

    pub fn forget_idle_clients(&self) {
        self.rate_by_key.retain_recent();
        self.rate_by_address.retain_recent();
    }
}

pub fn router(app: &Arc<App>, web_app: Vec<(String, Bytes)>) -> Router {
    let models = app.service.models.files.iter();
    let models = models.map(|(name, bytes)| (format!("models/{name}"), bytes.clone()));
    let for_browsers = capture::routes().merge(handoff::routes()).merge(kiosk::routes());
    let for_browsers = for_browsers
        .layer(DefaultBodyLimit::max(hoverprint_template::limits::MAX_BYTES))
        .layer(headers::cors(&app.settings));
    let (api, paths) = sessions::routes()
        .merge(galleries::routes())
        .merge(subjects::routes())
        .merge(fleet::routes())
        .merge(kiosk::feed_routes())
        .merge(operations::routes())
        .layer(DefaultBodyLimit::max(MAX_JSON_BYTES))
        .merge(matching::routes().layer(DefaultBodyLimit::max(MAX_UPLOAD_BYTES)))
        .merge(for_browsers)
        .split_for_parts();
    let openapi = operations::describe(paths, &app.settings);
    let timeout = Duration::from_secs(REQUEST_TIMEOUT_S);
    api.route("/v1/openapi.json", get(async move || Json(openapi)))
        .route("/v1/{*unknown}", any(async || Code::NotFound.because("there is no such route")))
        .layer(middleware::from_fn(errors::keep_connection_usable))
        .layer(TimeoutLayer::with_status_code(StatusCode::REQUEST_TIMEOUT, timeout))
        .layer(CatchPanicLayer::new())
        .layer(middleware::map_response(errors::as_problem))
        .layer(middleware::map_response(headers::never_store))
        .layer(middleware::from_fn_with_state(app.clone(), observe))
        .fallback_service(web_files::service(web_app.into_iter().chain(models)))
        .layer(middleware::map_response_with_state(
            headers::protective(&app.settings),
            headers::add,
        ))
        .with_state(app.clone())
}

/// Logs the route's pattern rather than the path, which may name a subject.
async fn observe(State(app): Shared, request: Request, next: Next) -> Response {
    let (started, method) = (Instant::now(), request.method().clone());
    let route = request.extensions().get::<MatchedPath>().cloned();
    let route = route.as_ref().map_or("", MatchedPath::as_str);
    let response = next.run(request).await;
    let (status, duration) = (response.status().as_u16(), started.elapsed());
    let code = response.extensions().get::<Code>().map(|code| code.as_str());
    tracing::info!(%method, route, status, code, ms = duration.as_millis() as u64, "request");
    app.service.metrics.time_request(route, status, duration);
    response
}
