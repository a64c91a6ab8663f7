//! A gallery on a running server.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use ureq::http::{Request, Uri};

use super::gallery::{Answer, Enrolment};

const TIMEOUT: Duration = Duration::from_secs(120);
const MAX_TRIES: usize = 20;
const MAX_WAIT_S: u64 = 60;

pub struct RemoteGallery {
    agent: ureq::Agent,
    url: String,
    authorization: String,
}

/// The API key and the templates must not cross a network unencrypted.
pub fn parse_server(text: &str) -> anyhow::Result<Uri> {
    let uri: Uri = text.parse()?;
    match uri.scheme_str() {
        Some("https") => Ok(uri),
        Some("http") if is_loopback(&uri) => Ok(uri),
        _ => bail!("expected https://HOST, or http:// for this machine"),
    }
}

fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

impl RemoteGallery {
    /// Creates the gallery if there is none.
    pub fn open(server: &Uri, api_key: &str, gallery: &str) -> anyhow::Result<Self> {
        // It fails only if a provider is there already.
        Arc::unwrap_or_clone(hoverprint_server::tls_provider()).install_default().ok();
        let settings = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(TIMEOUT))
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback(server)));
        let remote = Self {
            agent: settings.build().into(),
            url: format!(
                "{}/v1/galleries/{}",
                server.to_string().trim_end_matches('/'),
                segment(gallery)
            ),
            authorization: format!("Bearer {}", api_key.trim()),
        };
        let (mut status, mut body) = remote.send("GET", "/subjects?limit=1", None)?;
        if body["code"] == "gallery-not-found" {
            let settings = json!({"retention_days": hoverprint_server::DEFAULT_RETENTION_DAYS});
            (status, body) = remote.send("PUT", "", Some(&settings))?;
        }
        ensure!(matches!(status, 200 | 201), "the server answered {status}: {}", detail(&body));
        Ok(remote)
    }

    pub fn enrol(&self, enrolment: &Enrolment) -> anyhow::Result<Answer> {
        let templates = enrolment
            .templates
            .iter()
            .map(|template| Ok(BASE64_STANDARD.encode(template.encode()?)));
        let request = json!({
            "templates": templates.collect::<anyhow::Result<Vec<_>>>()?,
            "consent": enrolment.consent,
            "display_name": enrolment.display_name,
            "if_exists": enrolment.if_exists,
            "duplicate_check": enrolment.duplicate_check,
        });
        let route = format!("/subjects/{}/enrol", segment(enrolment.subject));
        match self.send("POST", &route, Some(&request))? {
            (201, _) => Ok(Answer::New),
            (200, _) => Ok(Answer::Known),
            (status, body) => Answer::of_problem(status, detail(&body)),
        }
    }

    /// Waits and tries again while the server is busy. Enrolment is idempotent, so that is safe.
    fn send(
        &self,
        method: &str,
        route: &str,
        body: Option<&Value>,
    ) -> anyhow::Result<(u16, Value)> {
        for _ in 0..MAX_TRIES {
            let request = Request::builder()
                .method(method)
                .uri(format!("{}{route}", self.url))
                .header("authorization", &self.authorization)
                .header("content-type", "application/json");
            let sent = match body {
                Some(body) => self.agent.run(request.body(body.to_string())?),
                None => self.agent.run(request.body(())?),
            };
            let mut response = sent.with_context(|| format!("cannot reach {}", self.url))?;
            let status = response.status().as_u16();
            if !matches!(status, 429 | 503) {
                let body = serde_json::from_slice(&response.body_mut().read_to_vec()?);
                return Ok((
                    status,
                    body.with_context(|| {
                        format!("{} answered {status}, and not as Hoverprint does", self.url)
                    })?,
                ));
            }
            let wait = response
                .headers()
                .get("retry-after")
                .and_then(|wait| wait.to_str().ok()?.parse().ok());
            std::thread::sleep(Duration::from_secs(wait.unwrap_or(1).min(MAX_WAIT_S)));
        }
        bail!("the server stays busy")
    }
}

fn segment(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

fn detail(problem: &Value) -> &str {
    problem["detail"].as_str().unwrap_or("no reason was given")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_only_for_this_machine() {
        for url in
            ["http://localhost:1", "http://127.0.0.1", "http://[::1]:2/base", "https://a.invalid"]
        {
            assert!(parse_server(url).is_ok(), "{url}");
        }
        for url in ["http://a.invalid", "http://localhost.invalid", "localhost:1"] {
            assert!(parse_server(url).is_err(), "{url}");
        }
    }
}
