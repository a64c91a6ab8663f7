//! The screen's frame: a heading, the viewing window, and the controls under it.

use hoverprint_capture::plan::{LEFT_HAND, Step};
use leptos::html::Input;
use leptos::prelude::*;
use web_sys::File;

use super::live::{camera_controls, overlay};
use super::panel::panel;
use super::{Command, Phase, Screen, Stage};
use crate::icon::{self, icon};

/// `idle` fills the window while no session runs.
pub fn screen_view(screen: Screen, idle: ViewFn) -> impl IntoView {
    let is_live = Memo::new(move |_| screen.phase() == Phase::Live);
    let is_attended = Memo::new(move |_| screen.sighting.read().has_hand());
    let shape = Memo::new(move |_| match screen.sighting.read().frame_px {
        size if size.x > size.y => "wide",
        size if size.x < size.y => "tall",
        _ => "",
    });
    let notice = move || screen.notice.get().map(|key| view! { <p>{screen.text(key)}</p> });
    view! {
        <div
            class="hp-screen"
            part="screen"
            lang=move || screen.texts.read().language
            dir=screen.text("direction")
            data-frame=move || shape.get()
            class:hp-attended=move || is_attended.get()
            data-phase=move || screen.phase.read().code()
        >
            {move || heading(screen)}
            <div class="hp-notice" part="notice" role="status">{notice}</div>
            <div class="hp-window" part="window">
                <div class="hp-picture" class:hp-mirrored=move || screen.controls.read().mirrored>
                    <video node_ref=screen.video aria-hidden="true"></video>
                    {overlay(screen)}
                </div>
                <p class="hp-instruction" part="instruction" role="status">
                    {move || is_live.get().then(|| instruction(screen))}
                </p>
                {panel(screen, idle)}
                {loading_bar(screen)}
            </div>
            // Built once: Leptos keeps a dropped effect listed with each signal that it read, and a
            // kiosk would gather those with every person.
            <div class="hp-controls" part="controls" hidden=move || !is_live.get()>
                {camera_controls(screen)}
                {move || (is_live.get() && screen.terms.read().is_some()).then(|| alternatives(screen))}
            </div>
            <p class="hp-privacy" part="privacy">{icon(icon::LOCK)} {screen.text("privacy")}</p>
        </div>
    }
}

fn instruction(screen: Screen) -> String {
    let texts = screen.texts.read();
    match screen.instruction.get() {
        Some(instruction) => texts.instruction(instruction.code()),
        None if screen.loaded_percent.get() < 100 => texts.get("loading"),
        None => texts.get("starting"),
    }
}

fn loading_bar(screen: Screen) -> impl IntoView {
    let percent = move || screen.loaded_percent.get();
    let is_hidden = move || !(1..100).contains(&percent());
    view! {
        <progress class="hp-loading" part="loading" max="100" value=percent hidden=is_hidden aria-label=screen.text("loading") />
    }
}

fn heading(screen: Screen) -> Option<impl IntoView> {
    let (terms, texts, stage) = (screen.terms.get()?, screen.texts.read(), screen.stage.get());
    let title = match stage.map(|stage| stage.step) {
        Some(Step::Finger(position)) => {
            let code = serde_json::to_value(position).unwrap_or_default();
            format!("finger.{}", code.as_str().unwrap_or_default())
        }
        Some(Step::Hand(LEFT_HAND)) => "hand.left".to_owned(),
        Some(Step::Hand(_)) => "hand.right".to_owned(),
        _ => format!("title.{}", terms.purpose.code()),
    };
    let counter = stage.filter(|stage| stage.count > 1).map(|stage| {
        let (number, count) = (stage.number.to_string(), stage.count.to_string());
        let text = texts.fill("counter", &[("number", &number), ("count", &count)]);
        view! { <p class="hp-counter" part="counter">{text}</p> }
    });
    Some(view! {
        <div class="hp-heading" part="heading">
            <div>
                <h2 aria-live="polite">{texts.get(&title)}</h2>
                <p class="hp-reference">{texts.fill("reference", &[("id", &terms.transaction_id)])}</p>
            </div>
            {counter}
        </div>
    })
}

/// What the session allows in place of showing this finger to the camera.
pub fn alternatives(screen: Screen) -> impl IntoView {
    let button = move |key, command: fn() -> Command| {
        view! {
            <button type="button" class="hp-button" part="button" on:click=move |_| screen.send(command())>
                {screen.text(key)}
            </button>
        }
    };
    move || {
        let (terms, stage) = (screen.terms.get()?, screen.stage.get());
        let for_step = stage.map(|Stage { step, can_skip, can_retake, .. }| {
            let upload = terms.allow_upload.then(|| {
                let send = move |file: File| screen.send(Command::Picture(file.into()));
                file_button(Signal::derive(screen.text("button.upload")), send)
            });
            let skip = if matches!(step, Step::Hand(_)) { "button.split" } else { "button.skip" };
            let skip = can_skip.then(|| button(skip, || Command::Skip));
            (upload, skip, can_retake.then(|| button("button.retake", || Command::Retake)))
        });
        let is_consenting = matches!(*screen.phase.read_untracked(), Phase::Consent(_));
        let phone = (screen.can_hand_off() && (stage.is_some() || is_consenting))
            .then(|| button("button.phone", || Command::HandOff).attr("data-handoff", ""));
        Some((phone, for_step))
    }
}

pub fn file_button(label: Signal<String>, chosen: impl Fn(File) + 'static) -> impl IntoView {
    let input = NodeRef::<Input>::new();
    let changed = move |event| {
        let input = event_target::<web_sys::HtmlInputElement>(&event);
        let file = input.files().and_then(|files| files.get(0));
        // Else the same file, chosen again, would fire no event.
        input.set_value("");
        file.map(&chosen);
    };
    let open = move |_| input.get_untracked().iter().for_each(|input| input.click());
    view! {
        <button type="button" class="hp-button" part="button" on:click=open>{label}</button>
        <input type="file" accept="image/*,.wsq" hidden node_ref=input on:change=changed />
    }
}
