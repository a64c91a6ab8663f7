//! Galleries, their subjects and their audit trail.

use axum::Json;
use axum::extract::{Path, Query, State};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::credentials::BackendKey;
use super::{Routes, Shared};
use crate::problem::Result;
use crate::service::{Service, SubjectRecord};
use crate::store::{AuditEntry, Gallery};
use crate::values::{GalleryName, PageSize};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_galleries))
        .routes(routes!(put_gallery))
        .routes(routes!(list_subjects))
        .routes(routes!(read_audit))
}

#[derive(Deserialize, IntoParams)]
pub struct GalleryPath {
    #[param(inline)]
    pub gallery: GalleryName,
}

#[derive(Serialize, ToSchema)]
struct GalleryRecord {
    name: String,
    retention_days: u16,
    subjects: usize,
}

fn record(service: &Service, Gallery { name, retention_days }: Gallery) -> Result<GalleryRecord> {
    Ok(GalleryRecord { subjects: service.subject_count(&name)?, name, retention_days })
}

#[derive(Serialize, ToSchema)]
struct GalleryList {
    galleries: Vec<GalleryRecord>,
}

/// List the galleries that the key reaches
#[utoipa::path(get, path = "/v1/galleries", tag = "galleries", security(("backend" = [])),
    responses((status = 200, description = "The galleries", body = GalleryList)))]
async fn list_galleries(
    State(app): Shared,
    BackendKey(key): BackendKey,
) -> Result<Json<GalleryList>> {
    app.work(move |service| {
        let galleries = service.galleries(&key)?.into_iter().map(|found| record(service, found));
        Ok(Json(GalleryList { galleries: galleries.collect::<Result<_>>()? }))
    })
    .await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct GallerySettings {
    /// How long after an enrolment its subject is erased.
    retention_days: u16,
}

/// Create a gallery, or set its retention for later enrolments
#[utoipa::path(put, path = "/v1/galleries/{gallery}", tag = "galleries",
    security(("backend" = [])), params(GalleryPath),
    responses((status = 200, description = "The gallery", body = GalleryRecord)))]
async fn put_gallery(
    State(app): Shared,
    BackendKey(key): BackendKey,
    Path(path): Path<GalleryPath>,
    Json(settings): Json<GallerySettings>,
) -> Result<Json<GalleryRecord>> {
    app.work(move |service| {
        let gallery = service.put_gallery(&key, &path.gallery, settings.retention_days)?;
        record(service, gallery).map(Json)
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct Page {
    /// The previous page's `next`.
    #[serde(default)]
    after: i64,
    #[serde(default)]
    #[param(inline)]
    limit: PageSize,
}

#[derive(Serialize, ToSchema)]
struct SubjectList {
    subjects: Vec<SubjectRecord>,
    /// Null on the last page.
    next: Option<i64>,
}

/// List subjects in the order of their first enrolment
#[utoipa::path(get, path = "/v1/galleries/{gallery}/subjects", tag = "galleries",
    security(("backend" = [])), params(GalleryPath, Page),
    responses((status = 200, description = "One page", body = SubjectList)))]
async fn list_subjects(
    State(app): Shared,
    BackendKey(key): BackendKey,
    Path(path): Path<GalleryPath>,
    Query(page): Query<Page>,
) -> Result<Json<SubjectList>> {
    app.work(move |service| {
        let access = service.access(&key, Some(&path.gallery))?;
        let (subjects, next) = access.subjects(page.after, page.limit.get())?;
        Ok(Json(SubjectList { subjects, next }))
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct AuditPage {
    /// The last `id` that you have.
    #[serde(default)]
    after: i64,
    #[serde(default)]
    #[param(inline)]
    limit: PageSize,
    /// Only the entries about this subject, enrolled or erased.
    subject: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct AuditList {
    entries: Vec<AuditEntry>,
}

/// Read who did what, oldest first
#[utoipa::path(get, path = "/v1/galleries/{gallery}/audit", tag = "galleries",
    security(("backend" = [])), params(GalleryPath, AuditPage),
    responses((status = 200, description = "One page", body = AuditList)))]
async fn read_audit(
    State(app): Shared,
    BackendKey(key): BackendKey,
    Path(path): Path<GalleryPath>,
    Query(page): Query<AuditPage>,
) -> Result<Json<AuditList>> {
    app.work(move |service| {
        let access = service.access(&key, Some(&path.gallery))?;
        let entries = access.audit(page.subject.as_deref(), page.after, page.limit.get())?;
        Ok(Json(AuditList { entries }))
    })
    .await
}
