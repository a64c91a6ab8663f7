//! The headless API's wasm module for Node, which `npm/node.js` loads. Node has no image decoder,
//! so this has the command line's.

use futures::FutureExt;
use hoverprint_capture::headless::{compared, extracted, option};
use hoverprint_capture::worker::Models;
use hoverprint_capture::{Problem, js};
use hoverprint_extract::{CpuInference, Options, Picture, extract};
use hoverprint_template::Template;
use js_sys::{Function, Uint8Array};
use wasm_bindgen::prelude::*;

fn main() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen]
pub struct Pipeline(CpuInference);

#[wasm_bindgen]
impl Pipeline {
    /// `read` gives the bytes of a file of `models/`, by its name.
    pub async fn load(read: Function) -> Result<Self, Problem> {
        let models = Models::read(async |name| {
            let file = js::settled(read.call1(&JsValue::NULL, &name.into())).await;
            Ok(Uint8Array::new(&file.map_err(js::problem("load-failed"))?).to_vec())
        });
        Ok(Self(models.await?.on_cpu()?))
    }

    #[wasm_bindgen(js_name = extractFile)]
    pub fn extract_file(&self, file: &[u8], options: &JsValue) -> Result<JsValue, Problem> {
        self.extract(&Picture::decode(file)?, options)
    }

    #[wasm_bindgen(js_name = extractPixels)]
    pub fn extract_pixels(
        &self,
        width: u32,
        height: u32,
        rgba: Vec<u8>,
        options: &JsValue,
    ) -> Result<JsValue, Problem> {
        self.extract(&Picture::from_rgba(width, height, rgba)?, options)
    }

    pub fn compare(&self, a: &[u8], b: &[u8], options: &JsValue) -> Result<JsValue, Problem> {
        let comparison = hoverprint_matcher::compare(&Template::decode(a)?, &Template::decode(b)?);
        compared(comparison.score, options)
    }

    fn extract(&self, picture: &Picture, options: &JsValue) -> Result<JsValue, Problem> {
        let options = Options { kind: option(options, "kind")?, ..Options::default() };
        let template = extract(&self.0, picture, &options, &mut ()).now_or_never();
        extracted(&template.expect("the CPU never waits")?.encode()?, "cpu")
    }
}
