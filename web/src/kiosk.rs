//! The kiosk: identifies one person after another, with no touch.

use std::convert::Infallible;
use std::pin::pin;

use futures::future::{Either, select};
use gloo_net::http::Method;
use gloo_timers::future::TimeoutFuture;
use hoverprint_capture::browser::Engine;
use hoverprint_capture::guidance::Wanted;
use hoverprint_capture::{Problem, js};
use leptos::prelude::*;
use serde::Deserialize;
use serde::de::IgnoredAny;
use wasm_bindgen::JsValue;

use crate::http::{Body, Server};
use crate::screen::{Phase, Screen, screen_view};
use crate::session::Status;
use crate::texts::Texts;

const STORED_KEY: &str = "hoverprint-kiosk-key";
const OUTCOME_SHOWN_MS: u32 = 2_500;
const TROUBLE_SHOWN_MS: u32 = 4_000;
const HEARTBEAT_MS: u32 = 30_000;

#[derive(Deserialize)]
struct Recognition {
    status: Status,
    display_name: Option<String>,
}

pub fn page(engine: Engine, endpoint: String, language: Option<String>) -> impl IntoView {
    let language = language.or_else(|| window().navigator().language()).unwrap_or_default();
    let screen = Screen::new(engine, Texts::new(&language, Default::default()), false, drop);
    let server = Server { endpoint, credential: kiosk_key() };
    screen.occupy(async move {
        loop {
            let (Either::Left((Err(problem), _)) | Either::Right((Err(problem), _))) =
                select(pin!(stay_in_touch(&server)), pin!(serve(screen, &server))).await;
            let is_outdated = problem.code == "outdated-client";
            screen.enter(Phase::Trouble { problem, can_retry: false });
            TimeoutFuture::new(TROUBLE_SHOWN_MS).await;
            if is_outdated {
                location().reload().ok();
            }
        }
    });
    view! { <main class="kiosk">{screen_view(screen, ViewFn::default())}</main> }
}

/// An operator gives the key once, as `#key=…`, which no browser sends to a server.
fn kiosk_key() -> Option<String> {
    let storage = window().local_storage().ok().flatten();
    let given = location().hash().ok()?.strip_prefix("#key=").map(str::to_owned);
    let Some(key) = given else { return storage?.get_item(STORED_KEY).ok()? };
    if storage.is_some_and(|storage| storage.set_item(STORED_KEY, &key).is_ok()) {
        let address = location().search().ok();
        window()
            .history()
            .ok()?
            .replace_state_with_url(&JsValue::NULL, "", address.as_deref())
            .ok();
    }
    Some(key)
}

/// Sends the heartbeat, and renews the wake lock, which browsers drop with the page's visibility.
async fn stay_in_touch(server: &Server) -> Result<Infallible, Problem> {
    let mut lock = JsValue::UNDEFINED;
    loop {
        server.get::<IgnoredAny>("kiosk").await?;
        if js::get(&lock, &["released"]) != JsValue::FALSE {
            let wake_lock = js::get(&window(), &["navigator", "wakeLock"]);
            lock = js::settled(js::call(&wake_lock, "request", &[])).await.unwrap_or_default();
        }
        TimeoutFuture::new(HEARTBEAT_MS).await;
    }
}

/// Nothing of a person outlives one turn of this loop.
async fn serve(screen: Screen, server: &Server) -> Result<Infallible, Problem> {
    let viewfinder = screen.viewfinder();
    screen.enter(Phase::Live);
    loop {
        viewfinder.wait_for_finger().await?;
        let capture = match viewfinder.capture(Wanted::Any, false).await {
            // The person has walked away.
            Err(problem) if problem.code == "timeout" => continue,
            result => result?,
        };
        screen.enter(Phase::Working);
        let body = Body::Template(&capture.extraction.template);
        let recognition = server.call(Method::POST, "kiosk/identify", body).await?;
        screen.enter(outcome(&screen.texts.get_untracked(), recognition));
        TimeoutFuture::new(OUTCOME_SHOWN_MS).await;
        screen.enter(Phase::Live);
        viewfinder.wait_until_empty().await?;
    }
}

fn outcome(texts: &Texts, Recognition { status, display_name }: Recognition) -> Phase {
    let success = status == Status::Done;
    let message = match display_name {
        Some(name) => texts.fill("welcome", &[("name", &name)]),
        None if success => texts.get("done.identify"),
        None => texts.get("failed.identify"),
    };
    Phase::Finished { success, message }
}
