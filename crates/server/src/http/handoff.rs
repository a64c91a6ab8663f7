//! The routes by which a laptop passes its session to a phone.

use axum::Json;
use axum::extract::State;
use axum::http::header::ORIGIN;
use axum::http::{HeaderMap, StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::credentials::{Anyone, Token};
use super::{Routes, Shared};
use crate::handoff::Stage;
use crate::problem::Result;
use crate::session::{Answer, Purpose, Session};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(hand_off, watch_handoff))
        .routes(routes!(claim_handoff))
        .routes(routes!(confirm_handoff))
}

/// A secret that works once.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OneTimeCode {
    pub code: String,
}

/// Make a code for a phone, and cancel any earlier one
#[utoipa::path(post, path = "/v1/capture/handoff", tag = "hand-off", security(("token" = [])),
    responses((status = 201, description = "The code", body = OneTimeCode)))]
async fn hand_off(
    State(app): Shared,
    Token(token): Token,
    headers: HeaderMap,
) -> Result<(StatusCode, Json<OneTimeCode>)> {
    let is_sender = |origin: &&String| headers.get(ORIGIN).is_some_and(|sent| sent == *origin);
    let origin = app.settings.allowed_origins.iter().find(is_sender).cloned();
    let code = app.work(move |service| service.hand_off(&token, origin)).await?;
    Ok((StatusCode::CREATED, Json(OneTimeCode { code })))
}

#[derive(Serialize, ToSchema)]
struct Claim {
    /// For `/v1/capture`, once the laptop has confirmed.
    token: String,
    /// Null for a page of this server.
    site: Option<String>,
    purpose: Purpose,
    confirmation: Option<String>,
}

/// Take a session over, once
#[utoipa::path(post, path = "/v1/handoff/claim", tag = "hand-off",
    responses((status = 200, description = "What the phone shows, and its token", body = Claim)))]
async fn claim_handoff(
    State(app): Shared,
    _: Anyone,
    Json(OneTimeCode { code }): Json<OneTimeCode>,
) -> Result<Json<Claim>> {
    let (mut session, token) = app.work(move |service| service.claim_handoff(&code)).await?;
    let (purpose, handoff) = (session.terms.purpose, session.handoff()?);
    Ok(Json(Claim {
        token,
        site: handoff.site.take(),
        purpose,
        confirmation: handoff.confirmation.take(),
    }))
}

#[derive(Serialize, ToSchema)]
struct HandoffProgress {
    stage: Stage,
    /// Null until a phone has claimed the code.
    confirmation: Option<String>,
    #[serde(flatten)]
    progress: Answer,
}

fn progress(mut session: Session) -> Result<Json<HandoffProgress>> {
    let (progress, handoff) = (session.progress, session.handoff()?);
    Ok(Json(HandoffProgress {
        stage: handoff.stage,
        confirmation: handoff.confirmation.take(),
        progress,
    }))
}

/// Follow the phone, also after the session has ended
#[utoipa::path(get, path = "/v1/capture/handoff", tag = "hand-off", security(("token" = [])),
    responses((status = 200, description = "How far it is", body = HandoffProgress)))]
async fn watch_handoff(State(app): Shared, Token(token): Token) -> Result<Json<HandoffProgress>> {
    let session = app.work(move |service| service.session_to_watch(&token)).await?;
    if session.handoff.is_none() {
        session.require_unspent()?;
    }
    progress(session)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Confirmation {
    confirmation: String,
}

/// Let the phone that shows these digits capture
#[utoipa::path(post, path = "/v1/capture/handoff/confirm", tag = "hand-off",
    security(("token" = [])),
    responses((status = 200, description = "How far it is", body = HandoffProgress)))]
async fn confirm_handoff(
    State(app): Shared,
    Token(token): Token,
    Json(Confirmation { confirmation }): Json<Confirmation>,
) -> Result<Json<HandoffProgress>> {
    progress(app.work(move |service| service.confirm_handoff(&token, &confirmation)).await?)
}
