//! The page's handle on the worker.

use std::cell::RefCell;
use std::rc::Rc;

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, unbounded};
use futures::lock::Mutex;
use gloo_events::EventListener;
use hoverprint_template::Kind;
use js_sys::Array;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;
use serde_json::json;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, ImageBitmap, Url, Worker};

use crate::guidance::Sighting;
use crate::parameters::{FORCED_GPU_PATIENCE_MS, WORKER_PATIENCE_MS};
use crate::protocol::{BackendChoice, Drawing, Extraction, Request, Similarity, Started};
use crate::{Problem, js};

/// The part of loading that is the download. The rest prepares the networks.
const DOWNLOAD_SHARE: f64 = 0.95;

/// Starts the worker when it is first needed, and again after it has crashed. Dropping the last
/// clone ends the worker.
#[derive(Clone)]
pub struct Engine(Rc<State>);

struct State {
    assets: String,
    backend: BackendChoice,
    link: Mutex<Option<Link>>,
    started: RefCell<Option<Started>>,
    report: RefCell<Report>,
}

type Report = Rc<dyn Fn(f64)>;

impl Engine {
    /// `assets` is the absolute URL of the folder that holds `worker.js`, with its final slash.
    pub fn new(assets: String, backend: BackendChoice) -> Self {
        Self(Rc::new(State {
            assets,
            backend,
            link: Mutex::default(),
            started: RefCell::default(),
            report: RefCell::new(Rc::new(drop)),
        }))
    }

    /// `report` hears how far the networks have loaded, from 0 to 1.
    pub fn on_loading(&self, report: impl Fn(f64) + 'static) {
        self.0.report.replace(Rc::new(report));
    }

    /// Loads the networks now, so that the first frame does not wait for them.
    pub async fn warm_up(&self) -> Result<(), Problem> {
        self.connect(&mut *self.0.link.lock().await).await
    }

    pub fn gpu_refusal(&self) -> Option<String> {
        self.0.started.borrow().as_ref()?.gpu_refusal.clone()
    }

    pub async fn look(&self, frame: JsValue) -> Result<Sighting, Problem> {
        self.ask(Request::Look { frame }).await
    }

    /// `source` is an `ImageBitmap` or a `VideoFrame`, which this uses up, or an image file.
    pub async fn extract(
        &self,
        source: JsValue,
        kind: Option<Kind>,
        pictures: bool,
    ) -> Result<Extraction, Problem> {
        self.ask(Request::Extract { source, kind, pictures }).await
    }

    pub(crate) async fn second_half(
        &self,
        frame: ImageBitmap,
        kind: Option<Kind>,
    ) -> Result<ByteBuf, Problem> {
        self.ask(Request::SecondHalf { frame: frame.into(), kind }).await
    }

    pub async fn compare(
        &self,
        probe: Vec<u8>,
        references: Vec<Vec<u8>>,
    ) -> Result<Vec<Similarity>, Problem> {
        let references = references.into_iter().map(ByteBuf::from).collect();
        self.ask(Request::Compare { probe: probe.into(), references }).await
    }

    pub async fn simulate(
        &self,
        person: u32,
        kind: Kind,
        impression: u32,
    ) -> Result<ImageBitmap, Problem> {
        let request = Request::Simulate { person, kind, impression, hand: false };
        let drawing: Drawing = self.ask(request).await?;
        let bitmap = js::create_image_bitmap(&drawing.pixels, &JsValue::UNDEFINED).await;
        Ok(bitmap.map_err(js::problem("worker-failed"))?.unchecked_into())
    }

    async fn ask<T: DeserializeOwned>(&self, request: Request) -> Result<T, Problem> {
        let mut slot = self.0.link.lock().await;
        self.connect(&mut slot).await?;
        let answer = slot.as_mut().expect("connected above").ask(&request).await;
        answer.inspect_err(|_| *slot = None)?
    }

    async fn connect(&self, slot: &mut Option<Link>) -> Result<(), Problem> {
        if slot.is_none() {
            let State { assets, backend, started, report, .. } = &*self.0;
            let report = Rc::clone(&report.borrow());
            let patience_ms = match backend {
                BackendChoice::Webgpu => FORCED_GPU_PATIENCE_MS,
                _ => WORKER_PATIENCE_MS,
            };
            let link = Link::open(assets, patience_ms, Rc::clone(&report));
            let mut link = link.map_err(js::problem("load-failed"))?;
            let start = Request::Start { assets: assets.clone(), backend: *backend };
            let answer = link.ask(&start).await;
            started.replace(Some(answer.map_err(|e| Problem::new("load-failed", e.detail))??));
            *slot = Some(link);
            report(1.0);
        }
        Ok(())
    }
}

/// One running worker, which answers requests in order.
struct Link {
    worker: Worker,
    replies: UnboundedReceiver<JsValue>,
    /// More than one when a caller gave up waiting. Its reply must not reach the next caller.
    replies_due: usize,
    patience_ms: u32,
    report: Report,
    _listeners: [EventListener; 2],
}

impl Link {
    fn open(assets: &str, patience_ms: u32, report: Report) -> Result<Self, JsValue> {
        let script = format!("{assets}worker.js");
        let options = js::dictionary(json!({ "type": "module" }));
        let origin = js::get(&js_sys::global(), &["origin"]).as_string();
        let worker = if Some(Url::new(&script)?.origin()) == origin {
            Worker::new_with_options(&script, &options)?
        } else {
            // A worker's script must be of the page's origin, but what it imports need not be.
            let source = Array::of1(&format!("import {};", json!(script)).into());
            let kind = js::dictionary(json!({ "type": "text/javascript" }));
            let blob = Blob::new_with_str_sequence_and_options(&source, &kind)?;
            Worker::new_with_options(&Url::create_object_url_with_blob(&blob)?, &options)?
        };
        let (sender, replies) = unbounded();
        // An error event has no `data`, so it reads as a crash.
        let _listeners = ["message", "error"].map(|name| {
            let sender = sender.clone();
            EventListener::new(&worker, name, move |event| {
                sender.unbounded_send(js::get(event, &["data"])).ok();
            })
        });
        Ok(Self { worker, replies, replies_due: 0, patience_ms, report, _listeners })
    }

    /// The outer error means that the worker is beyond use.
    async fn ask<T: DeserializeOwned>(
        &mut self,
        request: &Request,
    ) -> Result<Result<T, Problem>, Problem> {
        let crashed = |cause: String| Problem::new("worker-failed", cause);
        let message = serde_wasm_bindgen::to_value(request).map_err(|e| crashed(e.to_string()))?;
        let frames = match request {
            Request::Look { frame: source }
            | Request::SecondHalf { frame: source, .. }
            | Request::Extract { source, .. }
                if !source.has_type::<Blob>() =>
            {
                Array::of1(source)
            }
            _ => Array::new(),
        };
        let sent = self.worker.post_message_with_transfer(&message, &frames);
        sent.map_err(js::problem("worker-failed"))?;
        self.replies_due += 1;
        loop {
            let reply = js::within(self.patience_ms, self.replies.next()).await;
            let reply = reply.flatten().unwrap_or_default();
            if let Some(downloaded) = reply.as_f64() {
                (self.report)(DOWNLOAD_SHARE * downloaded);
                continue;
            }
            self.replies_due -= 1;
            if !reply.is_object() {
                return Err(crashed(reply.as_string().unwrap_or("the worker has stopped".into())));
            }
            if self.replies_due == 0 {
                return serde_wasm_bindgen::from_value(reply).map_err(|e| crashed(e.to_string()));
            }
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
