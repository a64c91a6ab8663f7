//! The side that began the session, and waits for the phone.

use std::pin::pin;

use futures::StreamExt;
use futures::channel::mpsc::UnboundedReceiver;
use futures::future::{Either, select};
use gloo_net::http::Method;
use hoverprint_capture::{Problem, plan};
use leptos::prelude::*;
use serde::Deserialize;
use serde_json::json;

use super::poll;
use crate::http::{Body, Server};
use crate::icon::{self, icon};
use crate::qr::qr_code;
use crate::screen::{Command, Phase, Screen};
use crate::session::{Status, Terms};

const ROUTE: &str = "capture/handoff";

#[derive(Clone, PartialEq)]
pub struct Invitation {
    url: String,
    progress: Progress,
}

#[derive(Clone, PartialEq, Deserialize)]
struct Progress {
    stage: Stage,
    confirmation: Option<String>,
    status: Status,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Stage {
    Waiting,
    Claimed,
    Confirmed,
}

#[derive(Deserialize)]
struct Issued {
    code: String,
}

/// Gives the end of the session, or `None` if the person returns to this device.
pub async fn wait_for_phone(
    screen: Screen,
    server: &Server,
    terms: &Terms,
    commands: &mut UnboundedReceiver<Command>,
) -> Result<Option<Status>, Problem> {
    let mut invitation = invite(screen, server, terms).await?;
    while invitation.progress.status == Status::Retry {
        screen.enter(Phase::HandOff(invitation.clone()));
        match select(pin!(poll(server, ROUTE)), commands.next()).await {
            Either::Left((progress, _)) => invitation.progress = progress?,
            Either::Right((Some(Command::Confirm), _)) => {
                let body = Body::Json(json!({ "confirmation": invitation.progress.confirmation }));
                let route = format!("{ROUTE}/confirm");
                invitation.progress = server.call(Method::POST, &route, body).await?;
            }
            // A new code shuts out the phone that claimed the last one.
            Either::Right((Some(Command::HandOff), _)) => {
                invitation = invite(screen, server, terms).await?;
            }
            Either::Right((Some(Command::Pause), _)) => {}
            Either::Right(_) => return Ok(None),
        }
    }
    Ok(Some(invitation.progress.status))
}

async fn invite(screen: Screen, server: &Server, terms: &Terms) -> Result<Invitation, Problem> {
    screen.enter(Phase::Loading);
    let Issued { code } = server.call(Method::POST, ROUTE, Body::Empty).await?;
    let origin = terms.phone_origin.as_ref().unwrap_or(&server.endpoint).trim_end_matches('/');
    let plan = screen.plan.get_untracked().filter(|plan| plan::named(plan).is_ok());
    let plan = plan.map(|plan| format!("&plan={plan}")).unwrap_or_default();
    let progress = Progress { stage: Stage::Waiting, confirmation: None, status: Status::Retry };
    Ok(Invitation { url: format!("{origin}/#handoff={code}{plan}"), progress })
}

/// `button` makes one that sends a command; its second argument says whether it is the main one.
pub fn view(
    screen: Screen,
    Invitation { url, progress }: Invitation,
    button: impl Fn(&'static str, bool, fn() -> Command) -> AnyView,
) -> AnyView {
    let back = button("button.this-device", false, || Command::Proceed);
    match progress.stage {
        Stage::Waiting => view! {
            <h3>{screen.text("handoff.scan")}</h3>
            <a href=url.clone() target="_blank" rel="noreferrer">
                {qr_code(&url, screen.text("handoff.qr")())}
            </a>
            <p class="hp-hint">
                {screen.text(if url.starts_with("https:") { "handoff.why" } else { "handoff.insecure" })}
            </p>
            <div class="hp-actions">{back}</div>
        }
        .into_any(),
        Stage::Claimed => view! {
            <h3>{screen.text("handoff.compare")}</h3>
            <p class="hp-code" part="code" dir="ltr">{progress.confirmation}</p>
            <div class="hp-actions">
                {button("button.same", true, || Command::Confirm)}
                {button("button.different", false, || Command::HandOff)}
            </div>
        }
        .into_any(),
        Stage::Confirmed => view! {
            <div class="hp-badge">{icon(icon::PHONE)}</div>
            <h3>{screen.text("handoff.continue")}</h3>
            <p class="hp-hint">{screen.text("handoff.keep-open")}</p>
            <div class="hp-actions">{back}</div>
        }
        .into_any(),
    }
}
