//! The routes of a kiosk, and the feed of its recognitions.

use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Query, State};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::capture::TemplateBytes;
use super::credentials::{Anyone, FeedKey, KioskKey};
use super::handoff::OneTimeCode;
use super::{Routes, Shared};
use crate::parameters::{EVENT_POLL_MS, MAX_EVENT_WAIT_S};
use crate::problem::{Code, Result};
use crate::session::CaptureStatus;
use crate::store::Event;
use crate::values::{GalleryName, Label, PageSize};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(pair_kiosk))
        .routes(routes!(read_kiosk))
        .routes(routes!(identify_at_kiosk))
}

pub fn feed_routes() -> Routes {
    Routes::new().routes(routes!(follow_events))
}

#[derive(Serialize, ToSchema)]
struct PairedKiosk {
    /// It cannot be shown again.
    key: String,
    name: String,
}

/// Exchange a pairing code for the kiosk's key, once
#[utoipa::path(post, path = "/v1/kiosk/pair", tag = "kiosk",
    responses((status = 200, description = "The key", body = PairedKiosk)))]
async fn pair_kiosk(
    State(app): Shared,
    _: Anyone,
    Json(OneTimeCode { code }): Json<OneTimeCode>,
) -> Result<Json<PairedKiosk>> {
    let (kiosk, key) = app.work(move |service| service.pair_kiosk(&code)).await?;
    Ok(Json(PairedKiosk { key, name: kiosk.name }))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct Heartbeat {
    /// One line for the operator, such as `ready`.
    #[param(inline)]
    status: Option<Label>,
}

#[derive(Serialize, ToSchema)]
struct Kiosk {
    name: String,
    descriptor_space: u32,
}

/// Read the kiosk's settings, and record a heartbeat
#[utoipa::path(get, path = "/v1/kiosk", tag = "kiosk", params(Heartbeat), security(("kiosk" = [])),
    responses((status = 200, description = "The kiosk", body = Kiosk)))]
async fn read_kiosk(
    State(app): Shared,
    KioskKey(key): KioskKey,
    Query(Heartbeat { status }): Query<Heartbeat>,
) -> Result<Json<Kiosk>> {
    app.work(move |service| {
        service.store.write_unsynced(|tx| tx.record_heartbeat(&key.id, status.as_deref()))
    })
    .await?;
    Ok(Json(Kiosk { name: key.name, descriptor_space: app.service.models.space().0 }))
}

#[derive(Serialize, ToSchema)]
struct Greeting {
    status: CaptureStatus,
    display_name: Option<String>,
}

/// Identify a capture
#[utoipa::path(post, path = "/v1/kiosk/identify", tag = "kiosk", security(("kiosk" = [])),
    request_body(content = TemplateBytes, content_type = "application/octet-stream"),
    responses((status = 200, description = "Done or retry", body = Greeting)))]
async fn identify_at_kiosk(
    State(app): Shared,
    KioskKey(key): KioskKey,
    body: Bytes,
) -> Result<Json<Greeting>> {
    let Some(subject) = app.work(move |service| service.access(&key, None)?.greet(&body)).await?
    else {
        return Ok(Json(Greeting { status: CaptureStatus::Retry, display_name: None }));
    };
    app.new_events.send_replace(());
    Ok(Json(Greeting { status: CaptureStatus::Done, display_name: subject.profile.display_name }))
}

#[derive(Clone, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct FeedQuery {
    /// By default the key's gallery, or `default`.
    #[param(inline)]
    gallery: Option<GalleryName>,
    /// The previous answer's `next`.
    #[serde(default)]
    after: i64,
    #[serde(default)]
    #[param(inline)]
    limit: PageSize,
    /// How long to wait for an event, up to 30.
    #[serde(default)]
    wait_s: u8,
}

#[derive(Serialize, ToSchema)]
struct Feed {
    events: Vec<Event>,
    next: i64,
}

/// Follow a gallery's kiosk recognitions
#[utoipa::path(get, path = "/v1/events", tag = "kiosk", params(FeedQuery),
    security(("events" = []), ("backend" = [])),
    responses((status = 200, description = "The events after the cursor", body = Feed)))]
async fn follow_events(
    State(app): Shared,
    FeedKey(key): FeedKey,
    Query(query): Query<FeedQuery>,
) -> Result<Json<Feed>> {
    let rule = format!("wait_s is at most {MAX_EVENT_WAIT_S}");
    Code::InvalidRequest.unless(query.wait_s <= MAX_EVENT_WAIT_S, rule)?;
    let deadline = tokio::time::Instant::now() + Duration::from_secs(query.wait_s.into());
    let mut new_events = app.new_events.subscribe();
    let events = loop {
        let (key, FeedQuery { gallery, after, limit, .. }) = (key.clone(), query.clone());
        let events = app.work(move |service| {
            let gallery = service.access(&key, gallery.as_deref())?.gallery;
            service.store.read(|tx| tx.events_after(&gallery.name, after, limit.get()))
        });
        let events = events.await?;
        if !events.is_empty() {
            break events;
        }
        tokio::select! {
            _ = new_events.changed() => {}
            () = tokio::time::sleep(Duration::from_millis(EVENT_POLL_MS)) => {}
            () = tokio::time::sleep_until(deadline) => break events,
            () = app.stopped() => break events,
        }
    };
    Ok(Json(Feed { next: events.last().map_or(query.after, |event| event.id), events }))
}
