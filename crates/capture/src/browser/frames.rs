//! The frames of a playing `<video>`.

use std::cell::RefCell;

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlVideoElement;

use crate::js;

/// A video that is scrolled out of view may present no frames, though it still has them.
const FRAME_WAIT_MS: u32 = 100;

/// A `VideoFrame` or an `ImageBitmap`. Whoever has it last closes it, or a camera runs out of them.
pub struct Frame(pub JsValue);

impl Frame {
    pub fn close(self) {
        js::call(&self.0, "close", &[]).ok();
    }
}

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
    pub async fn next(&self) -> Option<Frame> {
        let newer = JsFuture::from(self.newer.borrow().clone());
        js::within(FRAME_WAIT_MS, newer).await;
        *self.newer.borrow_mut() = next_presentation(&self.video);
        match self.video_frame() {
            Some(frame) => Some(frame),
            None => js::create_image_bitmap(&self.video, &JsValue::UNDEFINED).await.ok().map(Frame),
        }
    }

    /// Costs this thread nothing, where a bitmap costs it a conversion of every pixel. `None`
    /// without WebCodecs, or if the frame is not turned as the video is.
    fn video_frame(&self) -> Option<Frame> {
        let frame = Frame(js::construct("VideoFrame", &[&self.video]).ok()?);
        if js::get(&frame.0, &["displayWidth"]) == self.video.video_width() {
            return Some(frame);
        }
        frame.close();
        None
    }
}

fn next_presentation(video: &HtmlVideoElement) -> Promise {
    Promise::new(&mut |resolve, _| {
        js::call(video, "requestVideoFrameCallback", &[&resolve]).ok();
    })
}
