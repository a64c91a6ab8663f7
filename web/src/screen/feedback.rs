use hoverprint_capture::js;
use leptos::prelude::window;
use serde_json::json;
use wasm_bindgen::JsValue;

const TAP_MS: u32 = 40;
const TONE_HZ: u32 = 880;
const TONE_S: f64 = 0.1;
const LOUDNESS: f64 = 0.1;

thread_local! {
    /// Browsers allow a page only a few of these.
    static AUDIO: JsValue = js::construct("AudioContext", &[]).unwrap_or_default();
}

/// A short tone and a tap, for people who are looking at their hand.
pub fn acknowledge() {
    js::call(&window().navigator(), "vibrate", &[&TAP_MS.into()]).ok();
    AUDIO.with(beep).ok();
}

fn beep(audio: &JsValue) -> Result<JsValue, JsValue> {
    js::call(audio, "resume", &[])?;
    let node = |class, options| js::construct(class, &[audio, &js::dictionary(options)]);
    let tone = node("OscillatorNode", json!({ "frequency": TONE_HZ }))?;
    let volume = node("GainNode", json!({ "gain": LOUDNESS }))?;
    js::call(&tone, "connect", &[&volume])?;
    js::call(&volume, "connect", &[&js::get(audio, &["destination"])])?;
    js::call(&tone, "start", &[])?;
    let end_s = js::get(audio, &["currentTime"]).as_f64().unwrap_or_default() + TONE_S;
    js::call(&tone, "stop", &[&end_s.into()])
}
