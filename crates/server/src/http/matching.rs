//! Enrolling, verifying and identifying with what the backend itself sends.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use hoverprint_template::Template;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::credentials::BackendKey;
use super::galleries::GalleryPath;
use super::subjects::SubjectPath;
use super::{Routes, Shared};
use crate::decision::Decision;
use crate::evidence;
use crate::parameters::MAX_TEMPLATES_PER_REQUEST;
use crate::problem::{Code, Problem, Result};
use crate::service::{EnrolOptions, Enrolled, IfExists, Image, Service, SubjectRecord};
use crate::values::{Base64, ConsentText, ErrorRate, Label, Time};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(enrol)).routes(routes!(verify)).routes(routes!(identify))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Enrolment {
    #[serde(default)]
    templates: Vec<Base64>,
    #[serde(default)]
    images: Vec<Image>,
    consent: ConsentText,
    display_name: Option<Label>,
    #[serde(default)]
    if_exists: IfExists,
    /// Refuses fingers that match another subject. True by default.
    duplicate_check: Option<bool>,
    /// Erases the subject sooner than the gallery's retention would.
    expires_at: Option<Time>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Probe {
    #[serde(default)]
    templates: Vec<Base64>,
    #[serde(default)]
    images: Vec<Image>,
    #[serde(default)]
    error_rate: ErrorRate,
}

fn read(service: &Service, templates: &[Base64], images: &[Image]) -> Result<Vec<Template>> {
    let fits = (1..=MAX_TEMPLATES_PER_REQUEST).contains(&(templates.len() + images.len()));
    let rule = format_args!("send 1 to {MAX_TEMPLATES_PER_REQUEST} templates and images");
    Code::InvalidRequest.unless(fits, rule)?;
    let at = |field: &'static str, index: usize| {
        move |problem: Problem| problem.code.because(format!("{field}[{index}]: {problem}"))
    };
    let decode = |bytes: &Base64| {
        let template = Template::decode(&bytes.0)?;
        evidence::check(&template).map(|()| template)
    };
    let decoded = templates.iter().enumerate();
    let decoded = decoded.map(|(index, bytes)| decode(bytes).map_err(at("templates", index)));
    let extracted = images.iter().enumerate();
    let extracted =
        extracted.map(|(index, image)| service.extract(image).map_err(at("images", index)));
    decoded.chain(extracted).collect()
}

/// Enrol a subject
#[utoipa::path(post, path = "/v1/galleries/{gallery}/subjects/{subject}/enrol", tag = "matching",
    security(("backend" = [])), params(SubjectPath),
    responses((status = 201, description = "A new subject", body = SubjectRecord),
              (status = 200, description = "An existing subject", body = SubjectRecord)))]
async fn enrol(
    State(app): Shared,
    BackendKey(key): BackendKey,
    Path(path): Path<SubjectPath>,
    Json(body): Json<Enrolment>,
) -> Result<(StatusCode, Json<SubjectRecord>)> {
    app.work(move |service| {
        let access = service.access(&key, Some(&path.gallery))?;
        let templates = read(service, &body.templates, &body.images)?;
        let options = EnrolOptions {
            consent: body.consent.to_string(),
            display_name: body.display_name.as_deref().map(str::to_owned),
            if_exists: body.if_exists,
            duplicate_check: body.duplicate_check.unwrap_or(true),
            expires_at: body.expires_at,
        };
        let (enrolled, record) = access.enrol(&path.subject, templates, &options, |_| Ok(()))?;
        let status =
            if enrolled == Enrolled::Created { StatusCode::CREATED } else { StatusCode::OK };
        Ok((status, Json(record)))
    })
    .await
}

/// Compare fingers with one subject's
#[utoipa::path(post, path = "/v1/galleries/{gallery}/subjects/{subject}/verify", tag = "matching",
    security(("backend" = [])), params(SubjectPath),
    responses((status = 200, description = "A match or none", body = Decision)))]
async fn verify(
    State(app): Shared,
    BackendKey(key): BackendKey,
    Path(path): Path<SubjectPath>,
    Json(probe): Json<Probe>,
) -> Result<Json<Decision>> {
    app.work(move |service| {
        let access = service.access(&key, Some(&path.gallery))?;
        let templates = read(service, &probe.templates, &probe.images)?;
        access.decide(Some(&path.subject), templates, probe.error_rate).map(Json)
    })
    .await
}

/// Search a gallery for fingers
#[utoipa::path(post, path = "/v1/galleries/{gallery}/identify", tag = "matching",
    security(("backend" = [])), params(GalleryPath),
    responses((status = 200, description = "A match or none", body = Decision)))]
async fn identify(
    State(app): Shared,
    BackendKey(key): BackendKey,
    Path(path): Path<GalleryPath>,
    Json(probe): Json<Probe>,
) -> Result<Json<Decision>> {
    app.work(move |service| {
        let access = service.access(&key, Some(&path.gallery))?;
        let templates = read(service, &probe.templates, &probe.images)?;
        access.decide(None, templates, probe.error_rate).map(Json)
    })
    .await
}
