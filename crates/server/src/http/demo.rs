//! The demo's access without a key, for pages that this very server sent to this machine.

use axum::http::request::Parts;
use axum::http::uri::Authority;

use crate::parameters::DEMO_GALLERY;
use crate::problem::{Code, Result};
use crate::store::{ApiKey, Scope};

/// Marks the requests of a listener that other machines may reach.
#[derive(Clone)]
pub struct BeyondDemo;

pub fn admit(Parts { headers, extensions, .. }: &Parts, scopes: &[Scope]) -> Result<ApiKey> {
    let is_beyond = extensions.get::<BeyondDemo>().is_some();
    let header = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or("?"));
    // Host stops a site whose name has been pointed at loopback.
    let host = header("host").and_then(|host| host.parse::<Authority>().ok());
    let host = host.filter(|host| matches!(host.host(), "localhost" | "127.0.0.1" | "[::1]"));
    // Origin stops other sites' scripts; Sec-Fetch-Site their GET requests, which have no Origin.
    let is_own = host.is_some_and(|host| {
        header("origin").is_none_or(|origin| origin == format!("http://{host}"))
    }) && matches!(header("sec-fetch-site"), None | Some("same-origin" | "none"));
    let is_direct = ["forwarded", "x-forwarded-for"].into_iter().all(|name| header(name).is_none());
    let rule = "the demo answers only its own pages, on this machine";
    Code::ForeignOrigin.unless(is_own && is_direct && !is_beyond, rule)?;

    let scope = if scopes.contains(&Scope::Kiosk) { Scope::Kiosk } else { Scope::Backend };
    let (id, gallery) = ("demo".to_owned(), Some(DEMO_GALLERY.to_owned()));
    Ok(ApiKey { id, gallery, scope, ..ApiKey::new("demo", Scope::Backend) })
}
