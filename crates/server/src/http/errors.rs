//! Every failure as problem+json (RFC 9457).

use axum::Json;
use axum::body::HttpBody;
use axum::extract::Request;
use axum::http::header::{CONNECTION, CONTENT_LENGTH, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use hoverprint_template::limits::MAX_BYTES as MAX_CAPTURE_BYTES;
use serde::Serialize;
use utoipa::ToSchema;

use crate::parameters::{MAX_JSON_BYTES, MAX_UPLOAD_BYTES};
use crate::problem::{Code, Problem};

pub const MEDIA_TYPE: &str = "application/problem+json";
/// A parser's message may quote the input, which can be megabytes.
const MAX_DETAIL_BYTES: usize = 4096;

#[derive(Serialize, ToSchema)]
#[schema(as = Problem)]
pub struct ProblemBody {
    status: u16,
    code: Code,
    title: &'static str,
    detail: String,
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let Self { code, mut detail, retry_after_s } = self;
        if matches!(code, Code::Internal | Code::StorageFull) {
            tracing::error!(cause = detail, "a request failed");
            detail = "the request failed; the server's log has the cause".to_owned();
        }
        let status = StatusCode::from_u16(code.status()).expect("each code has a valid status");
        let title = status.canonical_reason().unwrap_or_default();
        let body = Json(ProblemBody { status: code.status(), code, title, detail });
        let mut response = (status, [(CONTENT_TYPE, MEDIA_TYPE)], body).into_response();
        response.extensions_mut().insert(code);
        if let Some(seconds) = retry_after_s {
            response.headers_mut().insert(RETRY_AFTER, seconds.into());
        }
        if status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

/// Rewrites the plain-text refusals of axum and tower.
pub async fn as_problem(response: Response) -> Response {
    if response.status().as_u16() < 400 || response.extensions().get::<Code>().is_some() {
        return response;
    }
    let (mut original, body) = response.into_parts();
    let text = axum::body::to_bytes(body, MAX_DETAIL_BYTES).await;
    let text = text.unwrap_or("the request is malformed".into());
    let text = String::from_utf8_lossy(&text);
    let problem = match original.status.as_u16() {
        405 => Code::MethodNotAllowed.because("the route does not take this method"),
        408 => Code::Timeout.because("the request took too long"),
        413 => Code::TooLarge.because(format!(
            "the body is too large: the limit is {} bytes for a capture, {} MiB for templates and \
             images in JSON, and {} KiB otherwise",
            MAX_CAPTURE_BYTES,
            MAX_UPLOAD_BYTES >> 20,
            MAX_JSON_BYTES >> 10,
        )),
        415 => Code::UnsupportedMediaType.because(text),
        500.. => Problem::internal(text),
        _ => Code::InvalidRequest.because(text),
    };
    let mut response = problem.into_response();
    original.headers.remove(CONTENT_TYPE);
    original.headers.remove(CONTENT_LENGTH);
    response.headers_mut().extend(original.headers);
    response
}

/// hyper drops a connection whose request was refused unread, and a client that has already
/// pooled it loses its next request. So a small body is read first, and a large one is answered
/// with notice.
pub async fn keep_connection_usable(request: Request, next: Next) -> Response {
    if request.body().size_hint().upper().is_some_and(|size| size <= MAX_CAPTURE_BYTES as u64) {
        let (parts, body) = request.into_parts();
        return match axum::body::to_bytes(body, MAX_CAPTURE_BYTES).await {
            Ok(bytes) => next.run(Request::from_parts(parts, bytes.into())).await,
            Err(error) => Code::InvalidRequest.because(error).into_response(),
        };
    }
    let mut response = next.run(request).await;
    if !response.status().is_success() {
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    response
}
