//! Handing a session over to a phone. The laptop shows a QR code, the phone claims it, and the
//! person confirms on the laptop that both show the same number.

pub mod laptop;
pub mod phone;

use gloo_timers::future::TimeoutFuture;
use hoverprint_capture::Problem;
use serde::de::DeserializeOwned;

use crate::http::{Server, may_pass};

const POLL_MS: u32 = 1000;

/// Waits a moment and asks the server, outlasting a lost connection and an unconfirmed hand-off.
async fn poll<T: DeserializeOwned>(server: &Server, route: &str) -> Result<T, Problem> {
    loop {
        TimeoutFuture::new(POLL_MS).await;
        match server.get(route).await {
            Err(problem) if may_pass(&problem) || problem.code == "handoff-unconfirmed" => {}
            answer => return answer,
        }
    }
}
