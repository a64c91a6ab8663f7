use std::cell::RefCell;

use hoverprint_capture::js;
use leptos::prelude::window;
use wasm_bindgen::JsValue;

/// Keeps the screen on until it is dropped.
#[derive(Default)]
pub struct WakeLock(RefCell<JsValue>);

impl WakeLock {
    /// Browsers release the lock whenever the page is hidden.
    pub async fn renew(&self) {
        if js::get(&self.0.borrow(), &["released"]) != JsValue::FALSE {
            let locks = js::get(&window(), &["navigator", "wakeLock"]);
            let lock = js::settled(js::call(&locks, "request", &[])).await;
            self.0.replace(lock.unwrap_or_default());
        }
    }
}

impl Drop for WakeLock {
    fn drop(&mut self) {
        js::call(self.0.get_mut(), "release", &[]).ok();
    }
}
