//! A second worker, which takes half of a hand's fingers. It starts when guidance first sees a
//! hand, so that one finger costs no more memory.

use std::cell::Cell;
use std::rc::Rc;

use hoverprint_extract::{ExtractError, Inference, Options, Picture, Trace, extract_share};
use hoverprint_template::Template;
use wasm_bindgen::prelude::*;
use web_sys::ImageBitmap;

use crate::browser::Engine;
use crate::js;
use crate::protocol::BackendChoice;

const FIRST_HALF: [usize; 2] = [0, 2];
pub const SECOND_HALF: [usize; 2] = [1, 2];

pub struct Partner {
    engine: Engine,
    sees_hand: Cell<bool>,
    was_started: Cell<bool>,
    is_ready: Cell<bool>,
}

impl Partner {
    pub fn new(assets: &str) -> Rc<Self> {
        let engine = Engine::new(assets.to_owned(), BackendChoice::Cpu);
        let [sees_hand, was_started, is_ready] = Default::default();
        Rc::new(Self { engine, sees_hand, was_started, is_ready })
    }

    /// Hears how many fingertips guidance saw last.
    pub fn notice(self: Rc<Self>, fingertips: usize) {
        let cores = js::get(&js_sys::global(), &["navigator", "hardwareConcurrency"]).as_f64();
        self.sees_hand.set(fingertips > 2 && cores >= Some(2.0));
        if self.sees_hand.get() && !self.was_started.replace(true) {
            wasm_bindgen_futures::spawn_local(async move {
                self.is_ready.set(self.engine.warm_up().await.is_ok());
            });
        }
    }

    /// A second handle on a camera frame's pixels, if the partner should get one.
    pub async fn wants(&self, source: &JsValue) -> Option<ImageBitmap> {
        if !(self.sees_hand.get() && self.is_ready.get() && source.has_type::<ImageBitmap>()) {
            return None;
        }
        js::create_image_bitmap(source, &JsValue::UNDEFINED).await.ok().map(JsCast::unchecked_into)
    }

    /// Both workers find the same fingertips in the frame that `picture` was read from.
    pub async fn extract(
        &self,
        frame: ImageBitmap,
        inference: &impl Inference,
        picture: &Picture,
        options: &Options,
        trace: &mut impl Trace,
    ) -> Result<Template, ExtractError> {
        // The partner's half is posted first, since ours keeps this thread until it is done.
        let (second, first) = futures::future::join(
            self.engine.second_half(frame, options.kind),
            extract_share(inference, picture, options, FIRST_HALF, trace),
        )
        .await;
        let second = match second.ok().and_then(|bytes| Template::decode(&bytes).ok()) {
            Some(template) => Ok(template),
            // Whether it refused them or failed, the answer is found here.
            None => extract_share(inference, picture, options, SECOND_HALF, trace).await,
        };
        match (first, second) {
            (Ok(mut first), Ok(second)) => {
                first.fingers.extend(second.fingers);
                Ok(first)
            }
            (Ok(half), Err(error)) | (Err(error), Ok(half)) if error.is_refusal() => Ok(half),
            (Err(error), _) | (_, Err(error)) => Err(error),
        }
    }
}
