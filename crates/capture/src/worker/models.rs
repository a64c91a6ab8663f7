//! The files of `models/`. They come from the server, so `serve --models` changes them here too.

use std::cell::Cell;

use futures::future::try_join_all;
use hoverprint_extract::{CpuInference, Inference, InferenceError, Network, check_answers};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use crate::{Problem, js};

const CALIBRATION: &str = "calibration.json";
const KNOWN_ANSWERS: &str = "known-answers.bin";

pub struct Models {
    /// In the order of [`Network::ALL`].
    networks: Vec<Vec<u8>>,
    known_answers: Vec<u8>,
}

impl Models {
    /// `read` gives a file by its name. The calibration goes straight to the matcher.
    pub async fn read(
        read: impl AsyncFn(String) -> Result<Vec<u8>, Problem>,
    ) -> Result<Self, Problem> {
        let networks = try_join_all(Network::ALL.map(|n| read(format!("{}.onnx", n.name()))));
        let (networks, known_answers, calibration) =
            futures::try_join!(networks, read(KNOWN_ANSWERS.into()), read(CALIBRATION.into()))?;
        hoverprint_matcher::add_calibration(&calibration)
            .map_err(|error| Problem::new("load-failed", format!("{CALIBRATION}: {error}")))?;
        Ok(Self { networks, known_answers })
    }

    /// `report` hears what share of the networks has arrived.
    pub async fn fetch(assets: &str, report: impl Fn(f64)) -> Result<Self, Problem> {
        let arrived = Cell::new(0.0);
        Self::read(async |name| {
            let weight = if name.ends_with(".onnx") { 1.0 } else { 0.0 };
            let advance = |share: f64| {
                arrived.update(|arrived| arrived + weight * share / Network::ALL.len() as f64);
                report(arrived.get());
            };
            let url = format!("{assets}models/{name}");
            let failed = |e| Problem::new("load-failed", format!("{url}: {}", js::message(&e)));
            download(&url, advance).await.map_err(failed)
        })
        .await
    }

    pub fn file(&self, network: Network) -> &[u8] {
        &self.networks[network as usize]
    }

    pub fn on_cpu(&self) -> Result<CpuInference, Problem> {
        CpuInference::load(|network| self.file(network))
            .map_err(|InferenceError(cause)| Problem::new("load-failed", cause))
    }

    /// Checks that a backend computes with these files what PyTorch does.
    pub async fn check(&self, inference: &impl Inference) -> Result<(), InferenceError> {
        check_answers(inference, &self.known_answers).await
    }
}

/// `advance` hears each further share of the file. The shares add up to 1.
async fn download(url: &str, advance: impl Fn(f64)) -> Result<Vec<u8>, JsValue> {
    let response = js::settled(js::call(&js_sys::global(), "fetch", &[&url.into()])).await?;
    if js::get(&response, &["ok"]).is_falsy() {
        let status = js::get(&response, &["status"]).as_f64().unwrap_or_default();
        return Err(JsError::new(&format!("status {status}")).into());
    }
    // The length may be absent, or that of the compressed file: it is only an estimate.
    let length = js::call(&js::get(&response, &["headers"]), "get", &[&"content-length".into()])?;
    let length = length.as_string().and_then(|text| text.parse().ok()).unwrap_or(f64::INFINITY);
    let share = |bytes: &[u8]| (bytes.len() as f64 / length.max(1.0)).min(1.0);
    let reader = js::call(&js::get(&response, &["body"]), "getReader", &[])?;
    let mut bytes = Vec::new();
    loop {
        let (before, chunk) = (share(&bytes), js::settled(js::call(&reader, "read", &[])).await?);
        let Ok(chunk) = js::get(&chunk, &["value"]).dyn_into::<Uint8Array>() else {
            advance(1.0 - before);
            return Ok(bytes);
        };
        bytes.append(&mut chunk.to_vec());
        advance(share(&bytes) - before);
    }
}
