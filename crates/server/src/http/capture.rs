//! The routes by which a browser captures for a session.

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use hoverprint_template::{FingerPosition, Kind};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::credentials::Token;
use super::{Routes, Shared};
use crate::problem::Result;
use crate::session::{Answer, Purpose, Session};
use crate::values::{ConsentText, Label, Time};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(read_plan, submit_capture))
}

/// The bytes of one `.hpt` file.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "it only describes a body")]
pub struct TemplateBytes(Vec<u8>);

#[derive(Serialize, ToSchema)]
struct Plan {
    purpose: Purpose,
    transaction_id: Label,
    consent: Option<ConsentText>,
    #[schema(value_type = Vec<String>)]
    fingers: Vec<FingerPosition>,
    min_fingers: usize,
    captures: u8,
    #[schema(value_type = String)]
    kind: Kind,
    descriptor_space: u32,
    allow_upload: bool,
    expires_at: Time,
    captures_left: u8,
    tries_left: u8,
    /// Where a phone reaches this server, if one can.
    phone_origin: Option<String>,
}

/// What the session asks the browser to capture
#[utoipa::path(get, path = "/v1/capture", tag = "capture", security(("token" = [])),
    responses((status = 200, description = "The plan", body = Plan)))]
async fn read_plan(State(app): Shared, Token(token): Token) -> Result<Json<Plan>> {
    let session = app.work(move |service| service.session_to_capture(&token)).await?.session;
    session.require_unspent()?;
    let Session { terms, expires_at, progress, .. } = session;
    Ok(Json(Plan {
        purpose: terms.purpose,
        min_fingers: terms.min_fingers(),
        captures: terms.captures(),
        kind: terms.kind(),
        descriptor_space: app.service.models.space().0,
        allow_upload: terms.allow_upload.unwrap_or(terms.purpose == Purpose::Enrol),
        expires_at,
        captures_left: progress.captures_left,
        tries_left: progress.tries_left,
        phone_origin: app.phone_origin.clone(),
        transaction_id: terms.transaction_id,
        consent: terms.consent,
        fingers: terms.fingers,
    }))
}

/// Submit one capture
#[utoipa::path(post, path = "/v1/capture", tag = "capture", security(("token" = [])),
    request_body(content = TemplateBytes, content_type = "application/octet-stream"),
    responses((status = 200, description = "Done, retry or failed", body = Answer)))]
async fn submit_capture(
    State(app): Shared,
    Token(token): Token,
    body: Bytes,
) -> Result<Json<Answer>> {
    app.work(move |service| service.submit(&token, &body)).await.map(Json)
}
