//! What fills the window while the camera is off.

use leptos::html::Div;
use leptos::prelude::*;

use super::view::alternatives;
use super::{Command, Phase, Screen};
use crate::icon::{self, icon};

pub fn panel(screen: Screen, idle: ViewFn) -> impl IntoView {
    let frame = NodeRef::<Div>::new();
    // A pressed button disappears with its phase, and the keyboard's place would go with it.
    let keep_focus = move || frame.get_untracked().map(|frame| frame.focus());
    let actions = move |key: &'static str, command: fn() -> Command| {
        let press = move |_| {
            keep_focus();
            screen.send(command());
        };
        view! {
            <div class="hp-actions">
                <button type="button" class="hp-button hp-primary" part="button primary" on:click=press>
                    {screen.text(key)}
                </button>
                {alternatives(screen)}
            </div>
        }
    };
    let content = move || {
        match screen.phase() {
        Phase::Idle => idle.run(),
        Phase::Live => ().into_any(),
        Phase::Loading => waiting(screen, "loading"),
        Phase::Working => waiting(screen, "working"),
        Phase::Consent(text) => view! {
            <h3>{screen.text("consent.title")}</h3>
            <p class="hp-consent" part="consent" dir="auto" tabindex="0">{text}</p>
            {actions("button.agree", || Command::Agree)}
        }
        .into_any(),
        Phase::Ready => view! {
            {badge(icon::PRINT, "")}
            <p>{screen.text("ready")}</p>
            {actions("button.start", || Command::Proceed)}
        }
        .into_any(),
        Phase::Paused => view! {
            {badge(icon::PAUSE, "")}
            <p>{screen.text("paused")}</p>
            {actions("button.start", || Command::Proceed)}
        }
        .into_any(),
        Phase::Trouble { problem, can_retry } => view! {
            {badge(icon::ALERT, "hp-warning")}
            <p data-code=problem.code.clone()>{screen.texts.read().remedy(&problem)}</p>
            <p class="hp-reference" dir="ltr">{problem.code}</p>
            {can_retry.then(|| actions("button.retry", || Command::Proceed))}
        }
        .into_any(),
        Phase::Finished { success, message } => view! {
            {if success { badge(icon::CHECK, "hp-success") } else { badge(icon::CROSS, "hp-failure") }}
            <h3 data-success=success.to_string()>{message}</h3>
        }
        .into_any(),
    }
    };
    view! {
        <div class="hp-panel" part="panel" node_ref=frame tabindex="-1" aria-live="polite">{content}</div>
    }
}

fn waiting(screen: Screen, key: &'static str) -> AnyView {
    view! { <div class="hp-spinner"></div> <p>{screen.text(key)}</p> }.into_any()
}

fn badge(path: &'static str, tone: &'static str) -> impl IntoView + use<> {
    view! { <div class=format!("hp-badge {tone}")>{icon(path)}</div> }
}
