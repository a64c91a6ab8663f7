//! The inside of `<hoverprint-capture>`, whose outside is `static/hoverprint.js`.

use std::any::Any;
use std::rc::Rc;

use hoverprint_capture::browser::Engine;
use hoverprint_capture::guidance::Instruction;
use hoverprint_capture::js;
use js_sys::Function;
use leptos::prelude::*;
use serde_json::json;
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

use crate::http::Server;
use crate::kiosk::{DEFAULT_HOLD_MS, stand_duty};
use crate::screen::{Command, Event, Phase, Screen, screen_view};
use crate::session::Status;
use crate::texts::Texts;

/// Freeing it ends the worker.
#[wasm_bindgen]
pub struct Mounted {
    screen: Screen,
    _view: Box<dyn Any>,
}

#[wasm_bindgen]
impl Mounted {
    /// `emit` is called with an event's name and its detail.
    #[wasm_bindgen(constructor)]
    pub fn new(parent: HtmlElement, assets: String, backend: JsValue, emit: Function) -> Self {
        let engine =
            Engine::new(assets, serde_wasm_bindgen::from_value(backend).unwrap_or_default());
        let listener = move |event| {
            let (name, detail) = match event {
                Event::Progress { phase, instruction, loaded } => {
                    let instruction = instruction.map(Instruction::code);
                    (
                        "progress",
                        json!({ "phase": phase, "instruction": instruction, "loaded": loaded }),
                    )
                }
                Event::Captured(capture) => {
                    let fingers = capture.template.fingers.len();
                    (
                        "captured",
                        json!({ "fingers": fingers, "backend": capture.extraction.backend }),
                    )
                }
                Event::Answered(Status::Retry) => ("retry", json!({})),
                Event::Answered(status) => ("result", json!({ "status": status })),
                Event::Failed(problem) => ("error", json!(problem)),
            };
            emit.call2(&JsValue::NULL, &name.into(), &js::dictionary(detail)).ok();
        };
        let made = Rc::new(std::cell::Cell::new(None));
        let slot = Rc::clone(&made);
        let view = leptos::mount::mount_to(parent, move || {
            let screen = Screen::new(engine, Texts::new("", Default::default()), false, listener);
            slot.set(Some(screen));
            screen_view(screen, ViewFn::default()).into_any()
        });
        Self { screen: made.get().expect("mounting is synchronous"), _view: Box::new(view) }
    }

    pub fn translate(&self, language: &str, replacements: JsValue) -> Result<(), JsValue> {
        let replacements = serde_wasm_bindgen::from_value(replacements)?;
        self.screen.texts.set(Texts::new(language, replacements));
        Ok(())
    }

    #[wasm_bindgen(js_name = setFeedback)]
    pub fn set_feedback(&self, on: bool) {
        self.screen.feedback.set(on);
    }

    pub fn begin(&self, endpoint: String, token: String, plan: Option<String>, start: bool) {
        self.screen.plan.set(plan);
        let session = Server { endpoint, credential: Some(token) };
        self.screen.begin(Rc::new(session), start.then_some(Command::Proceed));
    }

    #[wasm_bindgen(js_name = beginKiosk)]
    pub fn begin_kiosk(&self, endpoint: String, key: String) {
        let server = Server { endpoint, credential: Some(key) };
        self.screen.occupy(stand_duty(self.screen, server, DEFAULT_HOLD_MS));
    }

    #[wasm_bindgen(js_name = isIdle)]
    pub fn is_idle(&self) -> bool {
        untrack(|| self.screen.phase() == Phase::Idle)
    }

    pub fn proceed(&self) {
        self.screen.send(Command::Proceed);
    }

    pub fn pause(&self) {
        self.screen.send(Command::Pause);
    }

    pub fn stop(&self) {
        self.screen.stop();
    }
}
