//! Tells an operator whether this device's camera can read a finger. It sends nothing anywhere.

use std::convert::Infallible;

use gloo_timers::future::TimeoutFuture;
use hoverprint_capture::browser::Engine;
use hoverprint_capture::guidance::{Instruction, Wanted};
use hoverprint_capture::{Problem, js};
use leptos::prelude::*;

use crate::address;
use crate::screen::{Phase, Screen, screen_view};

const COUNTED_FRAMES: u32 = 15;
const RESULT_SHOWN_MS: u32 = 4_000;

/// Each finding's text key and value.
type Findings = RwSignal<[(&'static str, Option<String>); 4]>;
const PICTURE: usize = 0;
const RATE: usize = 1;
const BACKEND: usize = 2;
const QUALITY: usize = 3;

pub fn page(engine: Engine) -> impl IntoView {
    let screen = Screen::new(engine, address::texts(), false, drop);
    let keys = ["test.picture", "test.rate", "test.backend", "test.quality"];
    let findings = RwSignal::new(keys.map(|key| (key, None)));
    screen.occupy(async move {
        loop {
            let Err(problem) = examine(screen, findings).await;
            screen.enter(Phase::Trouble { problem, can_retry: false });
            TimeoutFuture::new(RESULT_SHOWN_MS).await;
        }
    });
    let finding = move |(key, value): (&'static str, Option<String>)| {
        view! { <div><dt>{screen.text(key)}</dt><dd dir="ltr">{value.unwrap_or("–".into())}</dd></div> }
    };
    view! {
        <main class="single wide" lang=move || screen.texts.read().language dir=screen.text("direction")>
            <div class="card-heading">
                <h1>{screen.text("test.title")}</h1>
                <a href="?kiosk">{screen.text("test.back")}</a>
            </div>
            <section class="card">
                {screen_view(screen, ViewFn::default())}
                <dl class="facts">{move || findings.get().map(finding).collect_view()}</dl>
            </section>
        </main>
    }
}

async fn examine(screen: Screen, findings: Findings) -> Result<Infallible, Problem> {
    let note = |index: usize, value| findings.update(|findings| findings[index].1 = Some(value));
    let viewfinder = screen.viewfinder();
    loop {
        screen.enter(Phase::Live);
        viewfinder.open().await?;
        let started_ms = js::now_ms();
        for _ in 0..COUNTED_FRAMES {
            viewfinder.sees_hand(Instruction::ShowFinger).await?;
        }
        let rate = 1e3 * f64::from(COUNTED_FRAMES) / (js::now_ms() - started_ms);
        let size = screen.frame_px();
        note(PICTURE, format!("{}×{}", size.x, size.y));
        note(RATE, format!("{rate:.0}"));

        let capture = viewfinder.capture(Wanted::Any, false).await?;
        let took_ms: f64 = capture.extraction.timings.iter().map(|(_, ms)| ms).sum();
        note(BACKEND, format!("{took_ms:.0} ms, {}", capture.extraction.backend.to_uppercase()));
        note(QUALITY, format!("{} / 100", capture.quality()));
        let message = screen.texts.read_untracked().get("test.passed");
        screen.enter(Phase::Finished { success: true, message });
        TimeoutFuture::new(RESULT_SHOWN_MS).await;
    }
}
