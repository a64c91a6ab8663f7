//! What fills the window while the camera is off.

use leptos::html::Div;
use leptos::prelude::*;

use super::view::alternatives;
use super::{Command, Phase, Screen};
use crate::handoff::laptop;
use crate::icon::{self, icon};

pub fn panel(screen: Screen, idle: ViewFn) -> impl IntoView {
    let frame = NodeRef::<Div>::new();
    let button = move |key: &'static str, is_main: bool, command: fn() -> Command| {
        let press = move |_| {
            // A pressed button disappears with its phase, and the keyboard's place would go with it.
            frame.get_untracked().map(|frame| frame.focus());
            screen.send(command());
        };
        let part = if is_main { "button primary" } else { "button" };
        view! {
            <button type="button" class="hp-button" class:hp-primary=is_main part=part on:click=press>
                {screen.text(key)}
            </button>
        }
        .into_any()
    };
    let actions = move |key, command: fn() -> Command| {
        view! { <div class="hp-actions">{button(key, true, command)} {alternatives(screen)}</div> }
    };
    let invitation = move |path, key| {
        view! {
            {badge(path, "")}
            <p>{screen.text(key)}</p>
            {actions("button.start", || Command::Proceed)}
        }
        .into_any()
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
        Phase::Ready => invitation(icon::PRINT, "ready"),
        Phase::Paused => invitation(icon::PAUSE, "paused"),
        Phase::HandOff(invitation) => laptop::view(screen, invitation, button),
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
    view! { <div class="hp-spinner"></div> <p>{screen.texts.read().get(key)}</p> }.into_any()
}

fn badge(path: &'static str, tone: &'static str) -> impl IntoView + use<> {
    view! { <div class=format!("hp-badge {tone}")>{icon(path)}</div> }
}
