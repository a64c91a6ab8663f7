//! One open camera, playing in a `<video>`.

use std::cell::Cell;

use futures::channel::oneshot;
use js_sys::Array;
use serde_json::{Map, json};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{HtmlVideoElement, MediaStream, MediaStreamTrack};

use super::camera_error;
use crate::lens::{self, Lens};
use crate::{Problem, js};

const REMEMBERED_LENS: &str = "hoverprint-camera";

/// What the camera can do, and how it is set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Controls {
    pub lenses: Vec<Lens>,
    pub lens_id: String,
    /// For the preview alone: a mirrored print never matches.
    pub mirrored: bool,
    pub torch: Option<bool>,
    pub zoom: Option<Zoom>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Zoom {
    pub min: f64,
    pub max: f64,
    pub value: f64,
}

pub struct Camera {
    feed: Feed,
    video: HtmlVideoElement,
    lenses: Vec<Lens>,
    can_focus: bool,
    torch: Cell<Option<bool>>,
    zoom: Cell<Option<Zoom>>,
}

impl Camera {
    /// Makes this the camera that [`Camera::open`] prefers, on later visits too.
    pub fn remember(lens_id: &str) {
        let storage = js::get(&js_sys::global(), &["localStorage"]);
        js::call(&storage, "setItem", &[&REMEMBERED_LENS.into(), &lens_id.into()]).ok();
    }

    pub async fn open(video: &HtmlVideoElement) -> Result<Self, Problem> {
        camera_error::obstacle().map_or(Ok(()), Err)?;
        let storage = js::get(&js_sys::global(), &["localStorage"]);
        let remembered = js::call(&storage, "getItem", &[&REMEMBERED_LENS.into()]);
        let remembered = remembered.unwrap_or_default().as_string();

        // Cameras have names and capabilities only once the permission is given.
        let mut feed = Feed::open(remembered.as_deref().map(|id| json!({ "ideal": id }))).await?;
        let lenses = list_lenses().await;
        let better = lens::choose(&lenses, remembered.as_deref());
        if let Some(better) = better.filter(|lens| feed.setting("deviceId") != lens.id) {
            // Phones open one camera at a time.
            drop(feed);
            feed = match Feed::open(Some(json!({ "exact": better.id }))).await {
                Ok(feed) => feed,
                Err(_) => Feed::open(None).await?,
            };
        }

        // Without these, iOS plays the preview full screen or not at all.
        video.set_muted(true);
        video.set_attribute("playsinline", "").ok();
        video.set_src_object(Some(&feed.stream));
        js::settled(video.play().map(Into::into)).await.map_err(js::problem("camera-busy"))?;

        let capabilities = capabilities(&feed.track);
        let limit = |end| js::get(&capabilities, &["zoom", end]).as_f64();
        let zoom = limit("min").zip(limit("max")).filter(|(min, max)| min < max);
        let value = feed.setting("zoom").as_f64();
        let camera = Self {
            video: video.clone(),
            lenses,
            can_focus: offers(&capabilities, "focusMode", "continuous".into()),
            torch: Cell::new(offers(&capabilities, "torch", JsValue::TRUE).then_some(false)),
            zoom: Cell::new(zoom.map(|(min, max)| Zoom { min, max, value: value.unwrap_or(min) })),
            feed,
        };
        camera.apply();
        Ok(camera)
    }

    pub fn controls(&self) -> Controls {
        Controls {
            lenses: self.lenses.clone(),
            lens_id: self.feed.setting("deviceId").as_string().unwrap_or_default(),
            mirrored: self.feed.setting("facingMode") != "environment",
            torch: self.torch.get(),
            zoom: self.zoom.get(),
        }
    }

    pub fn set_torch(&self, on: bool) {
        self.torch.set(self.torch.get().map(|_| on));
        self.apply();
    }

    pub fn set_zoom(&self, value: f64) {
        self.zoom.set(self.zoom.get().map(|z| Zoom { value: value.clamp(z.min, z.max), ..z }));
        self.apply();
    }

    pub fn has_ended(&self) -> bool {
        self.feed.track.ready_state() == web_sys::MediaStreamTrackState::Ended
    }

    /// All at once, because on iOS a change of zoom alone puts the torch out.
    fn apply(&self) {
        let mut settings = Map::new();
        settings.extend(self.can_focus.then(|| ("focusMode".into(), json!("continuous"))));
        settings.extend(self.torch.get().map(|on| ("torch".into(), json!(on))));
        settings.extend(self.zoom.get().map(|zoom| ("zoom".into(), json!(zoom.value))));
        if !settings.is_empty() {
            spawn_local(constrain(self.feed.handle(), settings.into()));
        }
    }
}

impl Drop for Camera {
    fn drop(&mut self) {
        self.video.set_src_object(None);
        self.feed.torch_is_on = self.torch.get() == Some(true);
    }
}

/// A stream that stops when dropped.
struct Feed {
    stream: MediaStream,
    track: MediaStreamTrack,
    torch_is_on: bool,
}

impl Feed {
    async fn open(device_id: Option<serde_json::Value>) -> Result<Self, Problem> {
        let mut video = json!({ "width": { "ideal": 3840 }, "height": { "ideal": 2160 } });
        match device_id {
            Some(id) => video["deviceId"] = id,
            None => video["facingMode"] = json!({ "ideal": "environment" }),
        }
        let constraints: JsValue = js::dictionary(json!({ "video": video }));
        let request = js::call(&media_devices(), "getUserMedia", &[&constraints]);
        // In a task of its own, so that a stream granted after the caller gave up is stopped.
        let (sender, receiver) = oneshot::channel();
        spawn_local(async move {
            let feed = js::settled(request).await.map(|stream| {
                let stream: MediaStream = stream.unchecked_into();
                let track = stream.get_video_tracks().get(0).unchecked_into();
                Self { stream, track, torch_is_on: false }
            });
            sender.send(feed.map_err(camera_error::explain)).ok();
        });
        receiver.await.expect("the task always answers")
    }

    /// Not `track.clone()`, which is JavaScript's and starts a second track.
    fn handle(&self) -> MediaStreamTrack {
        Clone::clone(&self.track)
    }

    fn setting(&self, name: &str) -> JsValue {
        js::get(&js::call(&self.track, "getSettings", &[]).unwrap_or_default(), &[name])
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        let track = self.handle();
        if self.torch_is_on {
            // Some Android phones leave the torch on after the track has stopped.
            spawn_local(async move {
                constrain(Clone::clone(&track), json!({ "torch": false })).await;
                track.stop();
            });
        } else {
            track.stop();
        }
    }
}

/// Failure is ignored: sharpness and light are judged from the ridges, never from a setting.
async fn constrain(track: MediaStreamTrack, settings: serde_json::Value) {
    let constraints: JsValue = js::dictionary(json!({ "advanced": [settings] }));
    js::settled(js::call(&track, "applyConstraints", &[&constraints])).await.ok();
}

fn media_devices() -> JsValue {
    js::get(&js_sys::global(), &["navigator", "mediaDevices"])
}

fn capabilities(track_or_device: &JsValue) -> JsValue {
    js::call(track_or_device, "getCapabilities", &[]).unwrap_or_default()
}

/// A capability is a list of values, but Chromium gives `torch` as one boolean.
fn offers(capabilities: &JsValue, name: &str, value: JsValue) -> bool {
    let offered = js::get(capabilities, &[name]);
    offered == value || offered.dyn_ref::<Array>().is_some_and(|list| list.includes(&value, 0))
}

async fn list_lenses() -> Vec<Lens> {
    let devices = js::settled(js::call(&media_devices(), "enumerateDevices", &[])).await;
    let devices: Array = devices.map(JsCast::unchecked_into).unwrap_or_default();
    let text = |device: &JsValue, name| js::get(device, &[name]).as_string().unwrap_or_default();
    let lens = |device: JsValue| Lens {
        id: text(&device, "deviceId"),
        label: text(&device, "label"),
        faces_away: offers(&capabilities(&device), "facingMode", "environment".into()),
        can_focus: offers(&capabilities(&device), "focusMode", "continuous".into()),
    };
    devices.iter().filter(|device| text(device, "kind") == "videoinput").map(lens).collect()
}
