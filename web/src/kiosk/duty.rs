//! Identifies one person after another, with no touch, and outlasts every failure.

use std::convert::Infallible;
use std::pin::pin;

use futures::StreamExt;
use futures::channel::mpsc::unbounded;
use futures::future::{Either, select};
use gloo_events::EventListener;
use gloo_net::http::Method;
use gloo_timers::future::TimeoutFuture;
use hoverprint_capture::browser::Viewfinder;
use hoverprint_capture::guidance::{Instruction, Wanted};
use hoverprint_capture::{Problem, js};
use leptos::prelude::*;
use serde::Deserialize;

use super::updates::Updates;
use super::wake_lock::WakeLock;
use crate::http::{Body, Server};
use crate::screen::{Event, Phase, Screen};
use crate::session::Status;
use crate::texts::Texts;

pub const DEFAULT_HOLD_MS: u32 = 2_500;
const TROUBLE_SHOWN_MS: u32 = 4_000;
const HEARTBEAT_MS: u32 = 30_000;

#[derive(Deserialize)]
struct Settings {
    descriptor_space: u32,
}

#[derive(Deserialize)]
struct Recognition {
    status: Status,
    display_name: Option<String>,
}

struct Kiosk {
    screen: Screen,
    server: Server,
    updates: Updates,
    wake_lock: WakeLock,
    hold_ms: u32,
}

/// Never ends. Each outcome is shown for `hold_ms`.
pub async fn stand_duty(screen: Screen, server: Server, hold_ms: u32) {
    let (updates, wake_lock) = Default::default();
    let kiosk = Kiosk { screen, server, updates, wake_lock, hold_ms };
    loop {
        let Err(problem) = kiosk.shift().await;
        screen.enter(Phase::Trouble { problem: problem.clone(), can_retry: false });
        let is_reachable = kiosk.heartbeat(&problem.code).await.is_ok();
        TimeoutFuture::new(TROUBLE_SHOWN_MS).await;
        if is_reachable && (problem.code == "outdated-client" || kiosk.updates.is_due()) {
            return reload();
        }
    }
}

impl Kiosk {
    /// Lasts until something fails.
    async fn shift(&self) -> Result<Infallible, Problem> {
        let viewfinder = self.screen.viewfinder();
        self.screen.enter(Phase::Live);
        viewfinder.open().await?;
        let (Either::Left((failure, _)) | Either::Right((failure, _))) =
            select(pin!(self.stay_in_touch()), pin!(self.serve(&viewfinder))).await;
        failure
    }

    /// Nothing of a person outlives one turn of this loop.
    async fn serve(&self, viewfinder: &Viewfinder) -> Result<Infallible, Problem> {
        let screen = self.screen;
        loop {
            while !viewfinder.sees_hand(Instruction::ShowFinger).await? {
                if self.updates.is_due() && self.heartbeat("updating").await.is_ok() {
                    reload();
                    return std::future::pending().await;
                }
            }
            let capture = match viewfinder.capture(Wanted::Any, false).await {
                // The person has walked away.
                Err(problem) if problem.code == "timeout" => continue,
                result => result?,
            };
            let template = capture.extraction.template.clone();
            screen.emit(Event::Captured(capture));
            screen.enter(Phase::Working);
            let answer =
                self.server.call(Method::POST, "kiosk/identify", Body::Template(&template));
            screen.enter(outcome(&screen.texts.get_untracked(), answer.await?));
            TimeoutFuture::new(self.hold_ms).await;
            screen.enter(Phase::Live);
            viewfinder.wait_until_empty().await?;
        }
    }

    async fn stay_in_touch(&self) -> Result<Infallible, Problem> {
        let (sender, mut reconnections) = unbounded();
        let _online = EventListener::new(&window(), "online", move |_| {
            sender.unbounded_send(()).ok();
        });
        loop {
            self.heartbeat("ready").await?;
            js::within(HEARTBEAT_MS, reconnections.next()).await;
        }
    }

    async fn heartbeat(&self, status: &str) -> Result<(), Problem> {
        self.wake_lock.renew().await;
        let settings: Settings = self.server.get(&format!("kiosk?status={status}")).await?;
        self.updates.check(&self.server.endpoint, settings.descriptor_space).await;
        Ok(())
    }
}

fn reload() {
    location().reload().ok();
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
