//! What browsers are told about every answer.

use std::time::Duration;

use axum::extract::State;
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::{HeaderMap, Method};
use axum::response::{IntoResponse, Response};
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::Settings;

/// Pages may run WebAssembly and workers, and talk to this server alone. Trunk starts the app from
/// an inline script.
const CONTENT_POLICY: &str = "default-src 'self'; \
    script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' blob:; worker-src 'self' blob:; \
    style-src 'self' 'unsafe-inline'; img-src 'self' blob: data:; media-src 'self' blob:; \
    connect-src 'self' blob: data:; object-src 'none'; base-uri 'self'; form-action 'self'";

fn value(text: &str) -> HeaderValue {
    HeaderValue::from_str(text).expect("an origin was parsed as a URI")
}

pub fn protective(settings: &Settings) -> HeaderMap {
    let ancestors = settings.allowed_origins.join(" ");
    let policy = format!("{CONTENT_POLICY}; frame-ancestors 'self' {ancestors}");
    let mut headers = HeaderMap::from_iter([
        (header::CONTENT_SECURITY_POLICY, value(policy.trim_end())),
        (header::X_CONTENT_TYPE_OPTIONS, value("nosniff")),
        (header::REFERRER_POLICY, value("same-origin")),
        (HeaderName::from_static("permissions-policy"), value("camera=(self), microphone=()")),
    ]);
    if settings.public_url.as_ref().is_some_and(|url| url.starts_with("https:")) {
        headers.insert(header::STRICT_TRANSPORT_SECURITY, value("max-age=31536000"));
    }
    headers
}

pub async fn add(State(headers): State<HeaderMap>, response: Response) -> impl IntoResponse {
    (headers, response)
}

pub async fn never_store(response: Response) -> impl IntoResponse {
    ([(header::CACHE_CONTROL, "no-store")], response)
}

pub fn cors(settings: &Settings) -> CorsLayer {
    CorsLayer::new()
        .allow_origin(AllowOrigin::list(
            settings.allowed_origins.iter().map(|origin| value(origin)),
        ))
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE])
        .expose_headers([header::RETRY_AFTER])
        .max_age(Duration::from_secs(600))
}
