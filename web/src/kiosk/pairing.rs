//! Trades an operator's single-use code for the kiosk's key, which the browser then keeps.

use gloo_net::http::Method;
use gloo_timers::future::TimeoutFuture;
use hoverprint_capture::Problem;
use leptos::prelude::*;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use wasm_bindgen_futures::spawn_local;
use web_sys::Storage;

use crate::address;
use crate::http::{Body, Server, may_pass};
use crate::icon::{self, icon};
use crate::screen::Screen;

const STORED_KEY: &str = "hoverprint-kiosk-key";
const RETRY_MS: u32 = 4_000;
const PARDON_POLL_MS: u32 = 60_000;

#[derive(Deserialize)]
struct Paired {
    key: String,
}

#[derive(Clone, Copy)]
pub struct Pairing {
    key: RwSignal<Option<String>>,
    /// A start-up script brings the same, spent code at every boot, so it is tried only in need.
    given_code: StoredValue<Option<String>>,
    complaint: RwSignal<Option<Problem>>,
}

impl Pairing {
    /// Sets `key` to the stored one, or else to that of the code in `#pair=`.
    pub fn start(key: RwSignal<Option<String>>) -> Self {
        let given_code = StoredValue::new(address::secret("pair"));
        let pairing = Self { key, given_code, complaint: RwSignal::default() };
        address::forget_secrets();
        match storage().and_then(|storage| storage.get_item(STORED_KEY).ok()?) {
            Some(stored) => key.set(Some(stored)),
            None => pairing.ask(),
        }
        pairing
    }

    /// Asks to be paired, since there is no key or the server refuses it.
    pub fn ask(self) {
        let refused = self.key.write().take();
        spawn_local(async move {
            if let Some(code) = self.given_code.try_update_value(Option::take).flatten() {
                self.redeem(code).await;
            }
            if refused.is_some() {
                self.wait_for_pardon(Server { endpoint: address::folder(), credential: refused })
                    .await;
            }
        });
    }

    /// A server that was started on the wrong data for a while must not unpair every kiosk.
    async fn wait_for_pardon(self, server: Server) {
        while self.key.get_untracked().is_none() {
            if server.get::<IgnoredAny>("kiosk").await.is_ok() {
                return self.key.set(server.credential);
            }
            TimeoutFuture::new(PARDON_POLL_MS).await;
        }
    }

    async fn redeem(self, code: String) {
        let server = Server { endpoint: address::folder(), credential: None };
        loop {
            let body = Body::Json(json!({ "code": code }));
            match server.call(Method::POST, "kiosk/pair", body).await {
                Ok(Paired { key }) => {
                    storage().map(|storage| storage.set_item(STORED_KEY, &key));
                    self.complaint.set(None);
                    return self.key.set(Some(key));
                }
                Err(problem) if may_pass(&problem) => {
                    self.complaint.set(Some(Problem::new("network", problem.detail)));
                    TimeoutFuture::new(RETRY_MS).await;
                }
                Err(problem) if problem.code == "invalid-credential" => {
                    return self.complaint.set(Some(Problem::new("wrong-code", problem.detail)));
                }
                Err(problem) => return self.complaint.set(Some(problem)),
            }
        }
    }

    pub fn view(self, screen: Screen) -> impl IntoView {
        let code = RwSignal::new(String::new());
        let submit = move |event: leptos::ev::SubmitEvent| {
            event.prevent_default();
            // Browsers grant it only on a person's gesture.
            document().document_element().map(|page| page.request_fullscreen());
            spawn_local(self.redeem(code.get_untracked()));
        };
        let remedy = move || Some(screen.texts.read().remedy(&self.complaint.get()?));
        view! {
            <div class="hp-badge">{icon(icon::LOCK)}</div>
            <h1>{screen.text("pairing.title")}</h1>
            <form class="hp-actions" on:submit=submit>
                <input
                    aria-label=screen.text("pairing.code")
                    placeholder=screen.text("pairing.code")
                    dir="ltr"
                    autocomplete="off"
                    autocapitalize="characters"
                    maxlength="40"
                    required
                    on:input:target=move |event| code.set(event.target().value())
                />
                <button class="hp-button hp-primary">{screen.text("button.pair")}</button>
            </form>
            <p class="pairing-complaint" role="alert">{remedy}</p>
            <a href="?kiosk=test">{screen.text("pairing.test")}</a>
        }
    }
}

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}
