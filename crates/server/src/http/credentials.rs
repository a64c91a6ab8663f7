//! Extractors that admit a request. Each runs before a large body is read.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{ConnectInfo, FromRequestParts};
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;

use super::{App, demo};
use crate::problem::{Code, Problem, Result};
use crate::store::{ApiKey, Scope};

macro_rules! key_of_scope {
    ($name:ident: $($scope:ident),+) => {
        pub struct $name(pub ApiKey);

        impl FromRequestParts<Arc<App>> for $name {
            type Rejection = Problem;

            async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
                admit(parts, app, &[$(Scope::$scope),+]).await.map(Self)
            }
        }
    };
}

key_of_scope!(BackendKey: Backend);
key_of_scope!(KioskKey: Kiosk);
key_of_scope!(FeedKey: Events, Backend);
key_of_scope!(MetricsKey: Metrics);

/// A client without a key, within its address's rate.
pub struct Anyone;

impl FromRequestParts<Arc<App>> for Anyone {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let peer = ConnectInfo::<SocketAddr>::from_request_parts(parts, app).await;
        let client = app.settings.client(peer.map_err(Problem::internal)?.ip(), &parts.headers);
        app.rate_by_address.check_key(&client).map(|()| Self).map_err(|_| rate_limited())
    }
}

/// A session's token, which the service has yet to check.
pub struct Token(pub String);

impl FromRequestParts<Arc<App>> for Token {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        Anyone::from_request_parts(parts, app).await?;
        bearer(parts).map(Self)
    }
}

async fn admit(parts: &Parts, app: &Arc<App>, scopes: &[Scope]) -> Result<ApiKey> {
    let key = if app.service.is_demo && !parts.headers.contains_key(AUTHORIZATION) {
        demo::admit(parts, scopes)?
    } else {
        let credential = bearer(parts)?;
        let key = app.work(move |service| service.store.read(|tx| tx.api_key(&credential))).await?;
        key.ok_or_else(|| Code::InvalidCredential.because("the key is unknown or revoked"))?
    };
    let rule = format!("this route needs a key of scope {:?}", scopes[0]).to_lowercase();
    Code::WrongScope.unless(scopes.contains(&key.scope), rule)?;
    app.rate_by_key.check_key(&key.id).map_err(|_| rate_limited())?;
    Ok(key)
}

fn bearer(parts: &Parts) -> Result<String> {
    let header = parts.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    match header.and_then(|header| header.split_once(' ')) {
        Some((scheme, credential)) if scheme.eq_ignore_ascii_case("bearer") => {
            Ok(credential.trim().to_owned())
        }
        _ => Err(Code::MissingCredential.because("send the header Authorization: Bearer …")),
    }
}

fn rate_limited() -> Problem {
    Code::RateLimited.because("too many requests").retry_after(1)
}
