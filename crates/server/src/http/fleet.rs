//! The operator's routes for kiosks.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::credentials::BackendKey;
use super::{Routes, Shared};
use crate::problem::Result;
use crate::service::KioskRecord;
use crate::store::PairingCode;
use crate::values::{GalleryName, Label};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(add_kiosk, list_kiosks)).routes(routes!(remove_kiosk))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewKiosk {
    /// Names it in its events.
    name: Label,
    /// By default the key's gallery, or `default`.
    gallery: Option<GalleryName>,
}

/// Make a pairing code for a new kiosk
#[utoipa::path(post, path = "/v1/kiosks", tag = "kiosk", security(("backend" = [])),
    responses((status = 201, description = "The code", body = PairingCode)))]
async fn add_kiosk(
    State(app): Shared,
    BackendKey(key): BackendKey,
    Json(NewKiosk { name, gallery }): Json<NewKiosk>,
) -> Result<(StatusCode, Json<PairingCode>)> {
    let code = app.work(move |service| service.access(&key, gallery.as_deref())?.add_kiosk(&name));
    Ok((StatusCode::CREATED, Json(code.await?)))
}

#[derive(Serialize, ToSchema)]
struct KioskList {
    kiosks: Vec<KioskRecord>,
}

/// List kiosks, each with its last heartbeat
#[utoipa::path(get, path = "/v1/kiosks", tag = "kiosk", security(("backend" = [])),
    responses((status = 200, description = "Those that the key reaches", body = KioskList)))]
async fn list_kiosks(State(app): Shared, BackendKey(key): BackendKey) -> Result<Json<KioskList>> {
    Ok(Json(KioskList { kiosks: app.work(move |service| service.kiosks(&key)).await? }))
}

/// Revoke a kiosk's key or pairing code
#[utoipa::path(delete, path = "/v1/kiosks/{id}", tag = "kiosk", security(("backend" = [])),
    responses((status = 204, description = "The key reaches no such kiosk any more")))]
async fn remove_kiosk(
    State(app): Shared,
    BackendKey(key): BackendKey,
    Path(id): Path<String>,
) -> Result<StatusCode> {
    app.work(move |service| service.remove_kiosk(&key, &id)).await?;
    Ok(StatusCode::NO_CONTENT)
}
