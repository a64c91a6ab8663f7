//! The web app that Trunk built, served from inside the binary.

use axum::Router;
use axum::http::header::{
    ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH,
};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use base64::prelude::{BASE64_STANDARD, Engine};

/// A debug build reads the folder at run time.
#[derive(rust_embed::Embed)]
#[folder = "../../dist"]
#[allow_missing = true]
struct Dist;

const INDEX: &str = "index.html";
const NO_WEB_APP: &str =
    "This binary was built without the web app; `./dev build` includes it. The API is under /v1.\n";

pub fn web_app() -> Router {
    Dist::iter()
        .fold(Router::new(), |router, name| router.route(&format!("/{name}"), get(file)))
        .route("/", get(file))
}

async fn file(uri: Uri, request: HeaderMap) -> Response {
    let name = Some(&uri.path()[1..]).filter(|name| !name.is_empty()).unwrap_or(INDEX);
    let Some(file) = Dist::get(name) else {
        return (StatusCode::NOT_FOUND, NO_WEB_APP).into_response();
    };
    let tag = format!("\"{}\"", BASE64_STANDARD.encode(file.metadata.sha256_hash()));
    // Names hold no hash, so browsers must ask each time. Portals load the files from other origins.
    let headers =
        [(ETAG, tag.as_str()), (CACHE_CONTROL, "no-cache"), (ACCESS_CONTROL_ALLOW_ORIGIN, "*")];
    let cached = request.get(IF_NONE_MATCH).and_then(|tags| tags.to_str().ok());
    if cached.is_some_and(|tags| tags.contains(&tag)) {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    (headers, [(CONTENT_TYPE, file.metadata.mimetype())], file.data).into_response()
}
