//! The networks on WebGPU, through the wasm module of `crates/webgpu`.

use hoverprint_extract::{Inference, InferenceError, Network};
use js_sys::{Float32Array, Uint8Array};
use wasm_bindgen::prelude::*;

use super::Models;
use crate::js;

#[wasm_bindgen(inline_js = "export const import_module = (url) => import(url);")]
extern "C" {
    #[wasm_bindgen(catch)]
    async fn import_module(url: &str) -> Result<JsValue, JsValue>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adapter {
    Absent,
    Software,
    Hardware,
}

pub async fn adapter() -> Adapter {
    let gpu = js::get(&js_sys::global(), &["navigator", "gpu"]);
    match js::settled(js::call(&gpu, "requestAdapter", &[])).await {
        Ok(adapter) if adapter.is_object() => {
            // The flag moved from the adapter to its `info` in 2025.
            let paths: [&[&str]; 2] = [&["info", "isFallbackAdapter"], &["isFallbackAdapter"]];
            let emulated = paths.iter().any(|path| js::get(&adapter, path).is_truthy());
            if emulated { Adapter::Software } else { Adapter::Hardware }
        }
        _ => Adapter::Absent,
    }
}

pub struct GpuInference {
    models: Vec<(Network, JsValue)>,
    patience_ms: u32,
}

impl GpuInference {
    /// Needs an [`adapter`].
    pub async fn load(
        assets: &str,
        files: &Models,
        patience_ms: u32,
    ) -> Result<Self, InferenceError> {
        let url = format!("{assets}hoverprint-webgpu.js");
        let module = import_module(&url).await.map_err(failure)?;
        js::settled(js::call(&module, "default", &[])).await.map_err(failure)?;
        let mut models = Vec::new();
        for network in Network::ALL {
            let onnx = Uint8Array::from(files.file(network));
            let model = patiently(patience_ms, js::call(&module, "load", &[&onnx])).await?;
            models.push((network, model));
        }
        Ok(Self { models, patience_ms })
    }
}

impl Inference for GpuInference {
    async fn run(&self, network: Network, input: Vec<f32>) -> Result<Vec<f32>, InferenceError> {
        let (_, model) = self.models.iter().find(|(name, _)| *name == network).expect("all load");
        let output = js::call(model, "run", &[&Float32Array::from(input.as_slice())]);
        Ok(patiently(self.patience_ms, output).await?.unchecked_into::<Float32Array>().to_vec())
    }
}

/// A panic in wonnx leaves its promise pending for ever, and so does a hung driver.
async fn patiently(
    limit_ms: u32,
    promise: Result<JsValue, JsValue>,
) -> Result<JsValue, InferenceError> {
    let result = js::within(limit_ms, js::settled(promise)).await;
    result
        .ok_or(InferenceError(format!("the GPU gave no answer in {limit_ms} ms")))?
        .map_err(failure)
}

fn failure(error: JsValue) -> InferenceError {
    InferenceError(js::message(&error))
}
