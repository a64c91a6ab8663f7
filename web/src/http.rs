//! Calls to the matching server.

use gloo_net::http::{Method, RequestBuilder};
use hoverprint_capture::Problem;
use js_sys::Uint8Array;
use serde::de::DeserializeOwned;
use web_sys::AbortSignal;

const PATIENCE_MS: u32 = 30_000;

#[derive(Clone)]
pub struct Server {
    /// The URL that `/v1` hangs from.
    pub endpoint: String,
    pub credential: Option<String>,
}

pub enum Body<'a> {
    Empty,
    Json(serde_json::Value),
    Template(&'a [u8]),
}

/// Whether a failure may pass, so that the same request is worth repeating.
pub fn may_pass(problem: &Problem) -> bool {
    ["network", "bad-answer", "timeout", "busy", "internal", "rate-limited", "storage-full"]
        .contains(&problem.code.as_str())
}

impl Server {
    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Problem> {
        self.call(Method::GET, path, Body::Empty).await
    }

    pub async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: Body<'_>,
    ) -> Result<T, Problem> {
        let text = self.exchange(method, path, body).await?;
        serde_json::from_str(&text).map_err(|error| Problem::new("bad-answer", error))
    }

    /// A refusal is problem+json, whose `code` and `detail` are a [`Problem`]'s.
    pub async fn exchange(
        &self,
        method: Method,
        path: &str,
        body: Body<'_>,
    ) -> Result<String, Problem> {
        let url = format!("{}/v1/{path}", self.endpoint.trim_end_matches('/'));
        let deadline = AbortSignal::timeout_with_u32(PATIENCE_MS);
        let mut request = RequestBuilder::new(&url).method(method).abort_signal(Some(&deadline));
        if let Some(credential) = &self.credential {
            if !credential.bytes().all(|byte| byte.is_ascii_graphic()) {
                return Err(Problem::new("invalid-credential", "it cannot stand in a header"));
            }
            request = request.header("Authorization", &format!("Bearer {credential}"));
        }
        let request = match body {
            Body::Empty => request.build(),
            Body::Json(value) => request.json(&value),
            Body::Template(bytes) => request
                .header("Content-Type", "application/octet-stream")
                .body(Uint8Array::from(bytes)),
        };
        let offline = |error| Problem::new("network", format!("{url}: {error}"));
        let response = request.map_err(offline)?.send().await.map_err(offline)?;
        let text = response.text().await.map_err(offline)?;
        if response.ok() {
            return Ok(text);
        }
        let foreign =
            |_| Problem::new("bad-answer", format!("{url}: status {}", response.status()));
        Err(serde_json::from_str(&text).unwrap_or_else(foreign))
    }
}
