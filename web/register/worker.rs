//! The latent page's wasm module, which `register-worker.js` loads.

use hoverprint_capture::Problem;
use hoverprint_capture::worker::Models;
use hoverprint_extract::Picture;
use hoverprint_register::{Against, Latent, Print, Registrar};
use wasm_bindgen::prelude::*;

fn main() {
    console_error_panic_hook::set_once();
}

/// A file, as registration reads it.
#[wasm_bindgen]
pub struct Scan(Picture);

#[wasm_bindgen]
impl Scan {
    #[wasm_bindgen(constructor)]
    pub fn new(file: &[u8]) -> Result<Scan, JsError> {
        Ok(Self(Picture::decode(file)?))
    }

    pub fn width(&self) -> f32 {
        self.0.size().x
    }

    pub fn rgba(&self) -> Vec<u8> {
        let levels = self.0.luma().to_gray().into_raw();
        levels.into_iter().flat_map(|level| [level, level, level, 255]).collect()
    }
}

#[wasm_bindgen(getter_with_clone)]
pub struct Found {
    /// As `hoverprint register --json` prints it.
    pub json: String,
    /// The latent in the print's pixels, as RGBA.
    pub warped: Vec<u8>,
}

#[wasm_bindgen]
pub struct Networks(hoverprint_extract::CpuInference);

#[wasm_bindgen]
impl Networks {
    pub async fn fetch() -> Result<Networks, JsError> {
        let loaded = Models::fetch("./", |_| {}).await.and_then(|models| models.on_cpu());
        loaded.map(Self).map_err(|Problem { detail, .. }| JsError::new(&detail))
    }

    pub fn register(
        &self,
        latent: &Scan,
        latent_ppi: f32,
        print: &Scan,
        print_ppi: f32,
    ) -> Result<Option<Found>, JsError> {
        let naming = |name| move |error| JsError::new(&format!("{name}: {error}"));
        let mark = Latent::describe(&self.0, &latent.0, latent_ppi, None, Against::Images)
            .map_err(naming("The latent"))?;
        let full = Print::describe(&self.0, &print.0, print_ppi).map_err(naming("The print"))?;
        let Some(found) = Registrar::new(&self.0).register(&mark, &full)? else { return Ok(None) };
        let warped = found.warped(&latent.0, print.0.size()).into_raw();
        Ok(Some(Found { json: serde_json::to_string(&found)?, warped }))
    }
}
