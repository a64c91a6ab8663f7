//! Opening, reading and redeeming capture sessions.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::credentials::BackendKey;
use super::{Routes, Shared};
use crate::decision::{Decision, Reason};
use crate::problem::Result;
use crate::service::Redemption;
use crate::session::{CaptureStatus, Purpose, Session, Terms};
use crate::store::Credential;
use crate::values::{Label, Time};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(open_session))
        .routes(routes!(read_session))
        .routes(routes!(redeem_session))
}

#[derive(Serialize, ToSchema)]
struct OpenedSession {
    id: String,
    /// For the browser.
    token: String,
    expires_at: Time,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum SessionStatus {
    Open,
    Done,
    Failed,
    Expired,
}

#[derive(Serialize, ToSchema)]
struct SessionResult {
    id: String,
    purpose: Purpose,
    gallery: String,
    /// As in the request, or whom the session identified.
    subject: Option<String>,
    transaction_id: Label,
    status: SessionStatus,
    /// Why the last try failed.
    reason: Option<Reason>,
    decision: Option<Decision>,
    redeemed: bool,
    expires_at: Time,
}

impl From<Session> for SessionResult {
    fn from(session: Session) -> Self {
        let status = match session.progress.status {
            CaptureStatus::Done => SessionStatus::Done,
            CaptureStatus::Failed => SessionStatus::Failed,
            CaptureStatus::Retry if session.has_expired() => SessionStatus::Expired,
            CaptureStatus::Retry => SessionStatus::Open,
        };
        let subject = session.subject().map(str::to_owned);
        let Session { id, gallery, terms, reason, decision, redeemed, expires_at, .. } = session;
        let Terms { purpose, transaction_id, .. } = terms;
        Self {
            id,
            purpose,
            gallery,
            subject,
            transaction_id,
            status,
            reason,
            decision,
            redeemed,
            expires_at,
        }
    }
}

/// Open a capture session
#[utoipa::path(post, path = "/v1/sessions", tag = "sessions", security(("backend" = [])),
    responses((status = 201, description = "The session and its token", body = OpenedSession)))]
async fn open_session(
    State(app): Shared,
    BackendKey(key): BackendKey,
    Json(terms): Json<Terms>,
) -> Result<(StatusCode, Json<OpenedSession>)> {
    app.work(move |service| {
        let access = service.access(&key, terms.gallery.as_deref())?;
        let session = access.open_session(terms)?;
        let token = service.store.credential(&session, Credential::Token);
        let Session { id, expires_at, .. } = session;
        Ok((StatusCode::CREATED, Json(OpenedSession { id, token, expires_at })))
    })
    .await
}

/// Read a session without redeeming it
#[utoipa::path(get, path = "/v1/sessions/{id}", tag = "sessions", security(("backend" = [])),
    responses((status = 200, description = "The session", body = SessionResult)))]
async fn read_session(
    State(app): Shared,
    BackendKey(key): BackendKey,
    Path(id): Path<String>,
) -> Result<Json<SessionResult>> {
    app.work(move |service| Ok(Json(service.session(&key, &id)?.into()))).await
}

/// Take an ended session's result, once
#[utoipa::path(post, path = "/v1/sessions/{id}/redeem", tag = "sessions",
    security(("backend" = [])),
    responses((status = 200, description = "The session", body = SessionResult)))]
async fn redeem_session(
    State(app): Shared,
    BackendKey(key): BackendKey,
    Path(id): Path<String>,
    Json(expected): Json<Redemption>,
) -> Result<Json<SessionResult>> {
    app.work(move |service| Ok(Json(service.redeem(&key, &id, &expected)?.into()))).await
}
