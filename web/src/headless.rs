//! The inside of the headless API in a browser, whose outside is `static/headless.js`.

use std::pin::pin;

use futures::future::{Either, select};
use hoverprint_capture::browser::{Engine, Glimpse, Viewfinder};
use hoverprint_capture::headless::{compared, extracted, option};
use hoverprint_capture::plan::{self, Plan};
use hoverprint_capture::{Problem, js};
use js_sys::Promise;
use serde_json::json;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};
use web_sys::HtmlVideoElement;

/// Freeing it ends the worker, once the calls under way have ended.
#[wasm_bindgen]
pub struct Headless(Engine);

#[wasm_bindgen]
impl Headless {
    pub async fn load(assets: String, options: JsValue) -> Result<Self, Problem> {
        let engine = Engine::new(assets, option(&options, "backend")?.unwrap_or_default());
        engine.on_loading(move |share| drop(js::call(&options, "onProgress", &[&share.into()])));
        engine.warm_up().await?;
        Ok(Self(engine))
    }

    /// `source` is a `Blob` or an `ImageBitmap`, which this uses up.
    pub fn extract(&self, source: JsValue, options: JsValue) -> Promise {
        self.run(async move |engine| {
            let extraction = engine.extract(source, option(&options, "kind")?, false).await?;
            extracted(&extraction.template, &extraction.backend)
        })
    }

    /// Gives up when `aborted` settles.
    pub fn capture(&self, video: HtmlVideoElement, options: JsValue, aborted: Promise) -> Promise {
        self.run(async move |engine| {
            let name = option::<String>(&options, "plan")?;
            let mut plan = Plan::new(&plan::named(name.as_deref().unwrap_or("any"))?, 1);
            let (Some(step), (_, 1)) = (plan.step(), plan.progress()) else {
                return Err(Problem::new("invalid-argument", "this plan takes several captures"));
            };
            let guide = move |Glimpse { instruction, sighting, .. }| {
                let tips = sighting.fingertips.iter().map(|tip| {
                    let (centre, angle) = (tip.centre, tip.direction.to_angle());
                    json!({ "x": centre.x, "y": centre.y, "angle": angle, "width": tip.width_px })
                });
                let tips: Vec<_> = tips.collect();
                let guidance = json!({ "instruction": instruction.code(), "fingertips": tips });
                js::call(&options, "onGuidance", &[&js::dictionary(guidance)]).ok();
            };
            let viewfinder = Viewfinder::new(video, engine, guide).borrowing();
            let capture = pin!(viewfinder.capture(step.wanted(), false));
            let Either::Left((capture, _)) = select(capture, JsFuture::from(aborted)).await else {
                return Err(Problem::new("aborted", "the capture was aborted"));
            };
            let capture = capture?;
            plan.accept(capture.template);
            extracted(&plan.template().expect("accepted").encode()?, &capture.extraction.backend)
        })
    }

    pub fn compare(&self, a: Vec<u8>, b: Vec<u8>, options: JsValue) -> Promise {
        self.run(async move |engine| compared(engine.compare(a, vec![b]).await?[0].score, &options))
    }

    fn run(&self, job: impl AsyncFnOnce(Engine) -> Result<JsValue, Problem> + 'static) -> Promise {
        let engine = self.0.clone();
        future_to_promise(async { Ok(job(engine).await?) })
    }
}
