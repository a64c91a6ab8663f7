//! The web app's files and the models, served from memory.

use std::collections::HashMap;
use std::io::Write;
use std::sync::{Arc, OnceLock};

use axum::body::Bytes;
use axum::extract::State;
use axum::http::header::{
    ACCEPT_ENCODING, ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE,
    ETAG, HeaderName, IF_NONE_MATCH, VARY,
};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use flate2::Compression;
use flate2::write::GzEncoder;

const NO_WEB_APP: &str =
    "This binary was built without the web app; `./dev build` includes it. The API is under /v1.\n";

struct File {
    bytes: Bytes,
    tag: OnceLock<String>,
    gzipped: OnceLock<Bytes>,
}

type Files = Arc<HashMap<String, File>>;

/// Of two files with one name, the later is served.
pub fn service(files: impl IntoIterator<Item = (String, Bytes)>) -> MethodRouter {
    let file = |bytes| File { bytes, tag: OnceLock::new(), gzipped: OnceLock::new() };
    let files = files.into_iter().map(|(name, bytes)| (format!("/{name}"), file(bytes)));
    get(async |State(files): State<Files>, uri: Uri, request: HeaderMap| {
        // The first request for a file compresses it.
        let response = tokio::task::spawn_blocking(move || send(&files, uri.path(), &request));
        response.await.map_err(crate::Problem::internal)
    })
    .with_state(Arc::new(files.collect()))
}

fn send(files: &Files, path: &str, request: &HeaderMap) -> Response {
    let path = if path.ends_with('/') { &format!("{path}index.html") } else { path };
    let Some(file) = files.get(path) else {
        let text = if path == "/index.html" { NO_WEB_APP } else { "There is no such file.\n" };
        return (StatusCode::NOT_FOUND, text).into_response();
    };
    let lists = |header: HeaderName, item: &str| {
        request
            .get(header)
            .and_then(|list| list.to_str().ok())
            .is_some_and(|list| list.contains(item))
    };
    let tag = file.tag.get_or_init(|| format!("W/\"{}\"", blake3::hash(&file.bytes)));
    // Names hold no hash, so browsers must ask each time. Portals load the files from other origins.
    let headers = [
        (ETAG, tag.as_str()),
        (CACHE_CONTROL, "no-cache"),
        (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (VARY, "accept-encoding"),
    ];
    if lists(IF_NONE_MATCH, tag) {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    let kind = [(CONTENT_TYPE, mime_guess::from_path(path).first_or_octet_stream().to_string())];
    if lists(ACCEPT_ENCODING, "gzip") {
        let body = file.gzipped.get_or_init(|| gzip(&file.bytes)).clone();
        return (headers, kind, [(CONTENT_ENCODING, "gzip")], body).into_response();
    }
    (headers, kind, file.bytes.clone()).into_response()
}

fn gzip(bytes: &[u8]) -> Bytes {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("memory takes any write").into()
}
