//! Tells apart the reasons why a camera does not open, since each has its own remedy.

use wasm_bindgen::JsValue;

use crate::{Problem, js};

/// What rules a camera out before one is asked for.
pub fn obstacle() -> Option<Problem> {
    let window = js_sys::global();
    // Only Chromium exposes the policy. Elsewhere a forbidden frame reads as a denied permission.
    let policy = js::get(&window, &["document", "featurePolicy"]);
    let allowed = js::call(&policy, "allowsFeature", &[&"camera".into()]);
    if js::get(&window, &["isSecureContext"]).is_falsy() {
        Some(Problem::new("camera-insecure", "the page is on neither HTTPS nor localhost"))
    } else if js::get(&window, &["navigator", "mediaDevices"]).is_falsy() {
        Some(Problem::new("camera-unsupported", "the browser has no navigator.mediaDevices"))
    } else if allowed == Ok(JsValue::FALSE) {
        let detail = "a permissions policy forbids the camera; an iframe needs allow=\"camera\"";
        Some(Problem::new("camera-forbidden", detail))
    } else {
        None
    }
}

/// Takes a rejection of `getUserMedia`.
pub fn explain(error: JsValue) -> Problem {
    let code = match js::get(&error, &["name"]).as_string().as_deref() {
        Some("NotAllowedError" | "SecurityError") => "camera-denied",
        Some("NotFoundError" | "OverconstrainedError") => "camera-absent",
        // Firefox reports a camera in use as an AbortError.
        Some("NotReadableError" | "AbortError") => "camera-busy",
        _ => "camera-unsupported",
    };
    Problem::new(code, js::message(&error))
}
