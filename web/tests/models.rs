//! Each shipped model gives PyTorch's outputs in the browser. `./dev test wasm` serves the files
//! that this fetches.

use hoverprint_capture::parameters::FORCED_GPU_PATIENCE_MS;
use hoverprint_capture::worker::Models;
use hoverprint_capture::worker::gpu::{Adapter, GpuInference, adapter};
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

const ASSETS: &str = match option_env!("DEMO_URL") {
    Some(url) => url,
    None => "run these tests with `./dev test wasm`",
};

#[wasm_bindgen_test]
async fn the_cpu_gives_pytorchs_outputs() {
    let models = Models::fetch(ASSETS, drop).await.unwrap();
    models.check(&models.on_cpu().unwrap()).await.unwrap();
}

#[wasm_bindgen_test]
async fn wonnx_gives_pytorchs_outputs() {
    assert_ne!(adapter().await, Adapter::Absent, "Chromium needs --enable-unsafe-webgpu");
    let models = Models::fetch(ASSETS, drop).await.unwrap();
    let gpu = GpuInference::load(ASSETS, &models, FORCED_GPU_PATIENCE_MS).await.unwrap();
    models.check(&gpu).await.unwrap();
}
