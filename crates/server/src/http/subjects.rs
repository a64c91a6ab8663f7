//! Reading, exporting and erasing one subject.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::credentials::BackendKey;
use super::{Routes, Shared};
use crate::problem::Result;
use crate::service::SubjectRecord;
use crate::values::{Base64, GalleryName, SubjectId};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(read_subject, erase_subject))
        .routes(routes!(export_subject))
        .routes(routes!(lift_throttle))
}

#[derive(Deserialize, IntoParams)]
pub struct SubjectPath {
    #[param(inline)]
    pub gallery: GalleryName,
    #[param(inline)]
    pub subject: SubjectId,
}

/// Read a subject's record
#[utoipa::path(get, path = "/v1/galleries/{gallery}/subjects/{subject}", tag = "subjects",
    security(("backend" = [])), params(SubjectPath),
    responses((status = 200, description = "The subject", body = SubjectRecord)))]
async fn read_subject(
    State(app): Shared,
    BackendKey(key): BackendKey,
    Path(SubjectPath { gallery, subject }): Path<SubjectPath>,
) -> Result<Json<SubjectRecord>> {
    app.work(move |service| service.access(&key, Some(&gallery))?.subject(&subject)).await.map(Json)
}

#[derive(Serialize, ToSchema)]
struct Export {
    #[serde(flatten)]
    record: SubjectRecord,
    templates: Vec<Base64>,
}

/// Read a subject's record and templates
#[utoipa::path(get, path = "/v1/galleries/{gallery}/subjects/{subject}/export", tag = "subjects",
    security(("backend" = [])), params(SubjectPath),
    responses((status = 200, description = "The subject", body = Export)))]
async fn export_subject(
    State(app): Shared,
    BackendKey(key): BackendKey,
    Path(SubjectPath { gallery, subject }): Path<SubjectPath>,
) -> Result<Json<Export>> {
    let (record, captures) =
        app.work(move |service| service.access(&key, Some(&gallery))?.export(&subject)).await?;
    let templates = captures.iter().map(|capture| capture.encode().map(Base64));
    Ok(Json(Export { record, templates: templates.collect::<Result<_, _>>()? }))
}

/// Erase a subject, with its sessions and events
#[utoipa::path(delete, path = "/v1/galleries/{gallery}/subjects/{subject}", tag = "subjects",
    security(("backend" = [])), params(SubjectPath),
    responses((status = 204, description = "The gallery does not hold the subject")))]
async fn erase_subject(
    State(app): Shared,
    BackendKey(key): BackendKey,
    Path(SubjectPath { gallery, subject }): Path<SubjectPath>,
) -> Result<StatusCode> {
    app.work(move |service| service.access(&key, Some(&gallery))?.erase(&subject)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Forget a subject's failed attempts
#[utoipa::path(delete, path = "/v1/galleries/{gallery}/subjects/{subject}/throttle",
    tag = "subjects", security(("backend" = [])), params(SubjectPath),
    responses((status = 204, description = "The subject is not throttled")))]
async fn lift_throttle(
    State(app): Shared,
    BackendKey(key): BackendKey,
    Path(SubjectPath { gallery, subject }): Path<SubjectPath>,
) -> Result<StatusCode> {
    app.work(move |service| service.access(&key, Some(&gallery))?.lift_throttle(&subject)).await?;
    Ok(StatusCode::NO_CONTENT)
}
