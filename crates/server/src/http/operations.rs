//! Health, metrics and the OpenAPI document.

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use utoipa::openapi::security::{HttpAuthScheme, HttpBuilder, SecurityScheme};
use utoipa::openapi::{Content, Info, OpenApi, Ref, ResponseBuilder, Server};
use utoipa::{PartialSchema, ToSchema};
use utoipa_axum::routes;

use super::credentials::MetricsKey;
use super::errors::{MEDIA_TYPE, ProblemBody};
use super::{Routes, Settings, Shared};
use crate::problem::{Code, Result};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(health)).routes(routes!(readiness)).routes(routes!(metrics))
}

/// Whether the process answers
#[utoipa::path(get, path = "/healthz", tag = "operations",
    responses((status = 200, description = "It does", body = String)))]
async fn health() -> &'static str {
    "ok\n"
}

/// Whether the queue has room and the database answers
#[utoipa::path(get, path = "/readyz", tag = "operations",
    responses((status = 200, description = "Both do", body = String)))]
async fn readiness(State(app): Shared) -> Result<&'static str> {
    app.work(|service| service.store.read(|tx| tx.galleries())).await?;
    Ok("ready\n")
}

/// Metrics for Prometheus
#[utoipa::path(get, path = "/metrics", tag = "operations", security(("metrics" = [])),
    responses((status = 200, description = "OpenMetrics text", body = String,
               content_type = "application/openmetrics-text")))]
async fn metrics(State(app): Shared, MetricsKey(key): MetricsKey) -> Result<impl IntoResponse> {
    let text = app.work(move |service| {
        Code::WrongScope.unless(key.gallery.is_none(), "metrics cover every gallery")?;
        for gallery in service.galleries(&key)? {
            service.metrics.set_subjects(&gallery.name, service.subject_count(&gallery.name)?);
        }
        service.metrics.render()
    });
    Ok((
        [(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        text.await?,
    ))
}

/// Adds what all routes share to what each has said of itself.
pub fn describe(mut api: OpenApi, settings: &Settings) -> OpenApi {
    api.info = Info::new("Hoverprint", env!("CARGO_PKG_VERSION"));
    api.servers = settings.public_url.as_ref().map(|url| vec![Server::new(url)]);
    let components = api.components.get_or_insert_default();
    components.schemas.insert(ProblemBody::name().into(), ProblemBody::schema());
    components.schemas.insert(Code::name().into(), Code::schema());
    for credential in ["backend", "kiosk", "events", "metrics", "token"] {
        let bearer = HttpBuilder::new().scheme(HttpAuthScheme::Bearer).build();
        components.add_security_scheme(credential, SecurityScheme::Http(bearer));
    }
    let content = Content::new(Some(Ref::from_schema_name(ProblemBody::name())));
    let problem =
        ResponseBuilder::new().description("A problem").content(MEDIA_TYPE, content).build();
    for path in api.paths.paths.values_mut() {
        let operations = [&mut path.get, &mut path.post, &mut path.put, &mut path.delete];
        for operation in operations.into_iter().flatten() {
            operation.responses.responses.insert("default".to_owned(), problem.clone().into());
        }
    }
    api
}
