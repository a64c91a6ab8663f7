//! The worker's wasm module, which `static/worker.js` loads.

use wasm_bindgen::prelude::*;

fn main() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen]
pub async fn answer(request: JsValue) -> Result<JsValue, JsValue> {
    hoverprint_capture::worker::answer(request).await
}
