//! The files of `--models`, served in place of the web app's own.

use axum::Router;
use axum::http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL, ETAG, IF_NONE_MATCH};
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use axum::routing::get;

use crate::models::Models;

pub fn in_front_of(web_app: Router, models: &Models) -> Router {
    let router = models.files.iter().fold(Router::new(), |router, (name, bytes)| {
        let (bytes, tag) = (bytes.clone(), format!("\"{}\"", blake3::hash(bytes)));
        let send = async move |request: HeaderMap| {
            let cached = request.get(IF_NONE_MATCH).and_then(|tags| tags.to_str().ok());
            let body = match cached {
                Some(tags) if tags.contains(&tag) => Err(StatusCode::NOT_MODIFIED),
                _ => Ok(bytes),
            };
            let sharing = [(CACHE_CONTROL, "no-cache"), (ACCESS_CONTROL_ALLOW_ORIGIN, "*")];
            (sharing, [(ETAG, tag)], body).into_response()
        };
        router.route(&format!("/models/{name}"), get(send))
    });
    router.fallback_service(web_app)
}
