//! The page that the QR code opens.

use std::rc::Rc;

use gloo_net::http::Method;
use hoverprint_capture::Problem;
use hoverprint_capture::browser::Engine;
use leptos::prelude::*;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use super::poll;
use crate::address;
use crate::http::{Body, Server};
use crate::icon::{self, icon};
use crate::screen::{Command, Phase, Screen, screen_view};
use crate::session::Purpose;

#[derive(Clone, Serialize, Deserialize)]
struct Claim {
    token: String,
    confirmation: String,
    site: Option<String>,
    purpose: Purpose,
}

pub fn page(engine: Engine, code: String) -> impl IntoView {
    let screen = Screen::new(engine.clone(), address::texts(), false, drop);
    screen.plan.set(address::secret("plan"));
    let claim = RwSignal::new(None::<Claim>);
    screen.enter(Phase::Loading);
    // A failure here shows itself again at the first frame.
    spawn_local(async move { engine.warm_up().await.unwrap_or(()) });
    spawn_local(async move {
        match join(screen, &code, claim).await {
            Ok(server) => screen.begin(Rc::new(server), Some(Command::Proceed)),
            Err(problem) => screen.enter(Phase::Trouble { problem, can_retry: false }),
        }
    });
    let requester = move || {
        let Claim { site, purpose, .. } = claim.get()?;
        let site = site.unwrap_or_else(|| location().origin().unwrap_or_default());
        Some(view! {
            <p class="requester">
                <strong dir="ltr">{site.trim_start_matches("https://").to_owned()}</strong>
                {screen.texts.read().get(&format!("phone.{}", purpose.code()))}
            </p>
        })
    };
    let confirmation = move || {
        view! {
            <p>{screen.text("phone.compare")}</p>
            <p class="hp-code" dir="ltr">{claim.get().map(|claim| claim.confirmation)}</p>
            <p class="hp-hint">{screen.text("phone.warning")}</p>
        }
    };
    let is_finished = move || matches!(screen.phase(), Phase::Finished { .. });
    view! {
        <main class="single handed-over" lang=move || screen.texts.read().language dir=screen.text("direction")>
            <div class="brand">{icon(icon::PRINT)} <h1>"Hoverprint"</h1></div>
            <section class="card">
                {requester}
                {screen_view(screen, confirmation.into())}
            </section>
            <p role="status">{move || is_finished().then(screen.text("phone.return"))}</p>
        </main>
    }
}

/// Claims the code, and waits until the person has confirmed on the laptop.
async fn join(
    screen: Screen,
    code: &str,
    shown: RwSignal<Option<Claim>>,
) -> Result<Server, Problem> {
    let mut server = Server { endpoint: address::folder(), credential: None };
    let claim = claim_once(&server, code).await?;
    server.credential = Some(claim.token.clone());
    shown.set(Some(claim));
    screen.enter(Phase::Idle);
    poll::<IgnoredAny>(&server, "capture").await?;
    Ok(server)
}

/// The tab keeps its claim, since a phone may reload a page at any time.
async fn claim_once(server: &Server, code: &str) -> Result<Claim, Problem> {
    let (storage, key) = (window().session_storage().ok().flatten(), format!("handoff {code}"));
    let kept = storage.as_ref().and_then(|storage| storage.get_item(&key).ok()?);
    if let Some(claim) = kept.and_then(|text| serde_json::from_str(&text).ok()) {
        return Ok(claim);
    }
    let body = Body::Json(json!({ "code": code }));
    let claim = server.call(Method::POST, "handoff/claim", body).await?;
    storage.map(|storage| storage.set_item(&key, &json!(claim).to_string()));
    Ok(claim)
}
