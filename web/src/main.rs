//! The page's wasm module. On its own page it is the demo, the kiosk or a hand-off's phone; on a
//! portal's page it only serves `<hoverprint-capture>` and the headless API.

mod address;
mod demo;
mod element;
mod handoff;
mod headless;
mod http;
mod icon;
mod kiosk;
mod qr;
mod screen;
mod session;
mod texts;

use hoverprint_capture::browser::Engine;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

fn main() {
    console_error_panic_hook::set_once();
    let Some(root) = document().get_element_by_id("hoverprint-app") else { return };
    root.set_text_content(None);
    leptos::mount::mount_to(root.unchecked_into(), page).forget();
}

fn page() -> AnyView {
    let backend = serde_json::from_value(address::query("backend").into()).unwrap_or_default();
    let engine = Engine::new(address::folder(), backend);
    if let Some(code) = address::secret("handoff") {
        handoff::phone::page(engine, code).into_any()
    } else if address::query("kiosk").is_some() {
        kiosk::page(engine).into_any()
    } else {
        demo::page(engine).into_any()
    }
}
