//! The frames of a playing `<video>`.

use std::cell::RefCell;

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{HtmlVideoElement, ImageBitmap};

use crate::js;

/// A video that is scrolled out of view may present no frames, though it still has them.
const FRAME_WAIT_MS: u32 = 100;

pub struct Frames {
    video: HtmlVideoElement,
    /// Settles once the video has a newer frame than the last one taken. It is asked for early,
    /// so that a frame which arrives while the worker is busy is not waited for again.
    newer: RefCell<Promise>,
}

impl Frames {
    pub fn new(video: &HtmlVideoElement) -> Self {
        Self { video: video.clone(), newer: RefCell::new(next_presentation(video)) }
    }

    /// The newest frame at full resolution, or `None` while there is none. `takePhoto` would give
    /// more pixels, but it rejects on many devices and races with `applyConstraints`.
    pub async fn next(&self) -> Option<ImageBitmap> {
        let newer = JsFuture::from(self.newer.borrow().clone());
        js::within(FRAME_WAIT_MS, newer).await;
        *self.newer.borrow_mut() = next_presentation(&self.video);
        let frame = js::create_image_bitmap(&self.video, &JsValue::UNDEFINED).await;
        frame.ok().map(JsCast::unchecked_into)
    }
}

fn next_presentation(video: &HtmlVideoElement) -> Promise {
    Promise::new(&mut |resolve, _| {
        js::call(video, "requestVideoFrameCallback", &[&resolve]).ok();
    })
}
