//! "Load a model, run a tensor" on WebGPU. The extraction worker imports this as a wasm module of
//! its own, and only after it has found an adapter: wonnx panics when there is none.

use std::collections::HashMap;
use std::rc::Rc;

use js_sys::{Float32Array, Promise};
use protobuf::Message;
use wasm_bindgen::prelude::*;
use wonnx::Session;
use wonnx::onnx::{GraphProto, ModelProto, TensorProto_DataType};
use wonnx::utils::OutputTensor;

/// An ONNX graph with one input named `input` and one output named `output`.
#[wasm_bindgen]
pub struct Model(Rc<Session>);

#[wasm_bindgen]
pub async fn load(onnx: Vec<u8>) -> Result<Model, JsError> {
    let mut model = ModelProto::parse_from_bytes(&onnx)?;
    dequantise(model.mut_graph()).ok_or_else(|| JsError::new("a kernel has no stored weights"))?;
    Ok(Model(Rc::new(Session::from_model(model).await?)))
}

/// Replaces each `DequantizeLinear`, which wonnx lacks, by its result.
fn dequantise(graph: &mut GraphProto) -> Option<()> {
    let (stored, computed): (Vec<_>, Vec<_>) =
        graph.take_node().into_iter().partition(|node| node.get_op_type() == "DequantizeLinear");
    graph.set_node(computed.into());
    for node in stored {
        let mut take = |input: usize| {
            let name = node.get_input().get(input)?;
            let at = graph.get_initializer().iter().position(|tensor| tensor.get_name() == name)?;
            Some(graph.mut_initializer().remove(at))
        };
        let (mut tensor, scales, _zeros) = (take(0)?, take(1)?, take(2)?);
        let (steps, (scales, _)) = (tensor.take_raw_data(), scales.get_raw_data().as_chunks::<4>());
        let kernels = steps.chunks(steps.len().checked_div(scales.len())?).zip(scales);
        let taps = kernels.flat_map(|(kernel, scale)| {
            kernel.iter().map(|&step| f32::from(step as i8) * f32::from_le_bytes(*scale))
        });
        tensor.set_raw_data(taps.flat_map(f32::to_le_bytes).collect());
        tensor.set_data_type(TensorProto_DataType::FLOAT as i32);
        tensor.set_name(node.get_output().first()?.clone());
        graph.mut_initializer().push(tensor);
    }
    Some(())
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
