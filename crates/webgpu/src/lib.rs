//! "Load a model, run a tensor" on WebGPU. The extraction worker imports this as a wasm module of
//! its own, and only after it has found an adapter: wonnx panics when there is none.

use std::collections::HashMap;
use std::rc::Rc;

use js_sys::{Float32Array, Promise};
use wasm_bindgen::prelude::*;
use wonnx::Session;
use wonnx::utils::OutputTensor;

/// An ONNX graph with one input named `input` and one output named `output`.
#[wasm_bindgen]
pub struct Model(Rc<Session>);

#[wasm_bindgen]
pub async fn load(onnx: Vec<u8>) -> Result<Model, JsError> {
    Ok(Model(Rc::new(Session::from_bytes(&onnx).await?)))
}

#[wasm_bindgen]
impl Model {
    /// Resolves to a `Float32Array`, and rejects when the device is lost.
    pub fn run(&self, input: Vec<f32>) -> Promise {
        let session = Rc::clone(&self.0);
        wasm_bindgen_futures::future_to_promise(async move {
            let inputs = HashMap::from([("input".to_owned(), input.as_slice().into())]);
            match session.run(&inputs).await.map_err(JsError::from)?.remove("output") {
                Some(OutputTensor::F32(values)) => Ok(Float32Array::from(values.as_slice()).into()),
                _ => Err(JsError::new("the model has no float output named `output`").into()),
            }
        })
    }
}
