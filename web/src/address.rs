//! What the page's own address asks for.

use leptos::prelude::{location, window};
use wasm_bindgen::JsValue;
use web_sys::{Url, UrlSearchParams};

use crate::texts::Texts;

/// The URL of the page's folder, which holds its files and its server's `/v1`.
pub fn folder() -> String {
    let page = location().href().unwrap_or_default();
    Url::new_with_base(".", &page).expect("a page has a folder").href()
}

/// A parameter after `?`.
pub fn query(name: &str) -> Option<String> {
    UrlSearchParams::new_with_str(&location().search().ok()?).ok()?.get(name)
}

/// A parameter after `#`, which no browser sends to a server.
pub fn secret(name: &str) -> Option<String> {
    let fragment = location().hash().ok()?;
    UrlSearchParams::new_with_str(fragment.trim_start_matches('#')).ok()?.get(name)
}

pub fn forget_secrets() {
    let address =
        location().pathname().unwrap_or_default() + &location().search().unwrap_or_default();
    if let Ok(history) = window().history() {
        history.replace_state_with_url(&JsValue::NULL, "", Some(&address)).ok();
    }
}

/// In the language of `?lang=`, or else the browser's.
pub fn texts() -> Texts {
    let language = query("lang").or_else(|| window().navigator().language());
    Texts::new(&language.unwrap_or_default(), Default::default())
}
