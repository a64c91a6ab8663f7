//! The kiosk's page: pairing, the camera test, and the kiosk itself.

mod camera_test;
mod duty;
mod pairing;
mod updates;
mod wake_lock;

use hoverprint_capture::browser::Engine;
use leptos::prelude::*;

pub use duty::{DEFAULT_HOLD_MS, stand_duty};

use crate::address;
use crate::http::Server;
use crate::screen::{Event, Screen, screen_view};

pub fn page(engine: Engine) -> impl IntoView {
    if address::query("kiosk").as_deref() == Some("test") {
        return camera_test::page(engine).into_any();
    }
    let key = RwSignal::new(None);
    let pairing = pairing::Pairing::start(key);
    let listener = move |event| match event {
        // The operator has revoked the key.
        Event::Failed(problem) if problem.code == "invalid-credential" => pairing.ask(),
        _ => {}
    };
    let screen = Screen::new(engine, address::texts(), false, listener);
    screen.feedback.set(address::query("feedback").is_some());
    let hold_ms = address::query("hold").and_then(|text| text.parse().ok());
    Effect::new(move || match key.get() {
        Some(key) => {
            let server = Server { endpoint: address::folder(), credential: Some(key) };
            screen.occupy(stand_duty(screen, server, hold_ms.unwrap_or(DEFAULT_HOLD_MS)));
        }
        None => screen.stop(),
    });
    let form = move || pairing.view(screen);
    view! { <main class="kiosk">{screen_view(screen, form.into())}</main> }.into_any()
}
