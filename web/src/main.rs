//! The page's wasm module. On its own page it is the demo or the kiosk; on a portal's page it
//! only serves `<hoverprint-capture>`.

mod demo;
mod element;
mod http;
mod icon;
mod kiosk;
mod screen;
mod session;
mod texts;

use hoverprint_capture::browser::Engine;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::Url;

fn main() {
    console_error_panic_hook::set_once();
    let Some(root) = document().get_element_by_id("hoverprint-app") else { return };
    let address = Url::new(&location().href().unwrap_or_default()).expect("a page has a URL");
    let folder = Url::new_with_base(".", &address.href()).expect("a page has a folder").href();
    let query = address.search_params();
    let backend = serde_json::from_value(query.get("backend").into()).unwrap_or_default();
    let engine = Engine::new(folder.clone(), backend);
    let language = query.get("lang");
    root.set_text_content(None);
    leptos::mount::mount_to(root.unchecked_into(), move || match query.has("kiosk") {
        true => kiosk::page(engine, folder, language).into_any(),
        false => demo::page(engine, folder, language).into_any(),
    })
    .forget();
}
