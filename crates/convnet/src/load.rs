//! Reads the plain ONNX that training exports, and refuses any other.

use std::cell::Ref;
use std::collections::HashMap;

use rten_onnx::onnx::{DataType, GraphProto, ModelProto, NodeProto};

use crate::weights::{PANEL, Weights};
use crate::{Convolution, Direct, Error, Model, Shape, Step, Winograd};

impl Model {
    /// For inputs of `[channels, height, width]`.
    pub fn load(onnx: &[u8], [channels, height, width]: [usize; 3]) -> Result<Self, Error> {
        let file =
            ModelProto::parse_buf(onnx).map_err(|error| Error(format!("not ONNX: {error}")))?;
        let graph = file.graph.ok_or(Error("the ONNX file has no graph".into()))?;
        let input = Shape { height, width, channels };
        let mut model = Self { input, steps: Vec::new(), output_channels: channels };
        // By name: a result's index, its padded shape and its true channels.
        let mut results = HashMap::from([("input", (0, input, channels))]);
        let mut nodes = graph.node.iter().filter(|node| !is_dequantiser(node)).peekable();
        while let Some(node) = nodes.next() {
            let operator = node.op_type.as_deref().unwrap_or_default();
            let unsupported = || Error(format!("this form of {operator} is not supported"));
            let operand =
                |at: usize| node.input.get(at).and_then(|name| results.get(name.as_str()).copied());
            let (first, shape, mut channels) = operand(0).ok_or_else(unsupported)?;
            let relu = nodes.next_if(|next| {
                operator == "Conv"
                    && next.op_type.as_deref() == Some("Relu")
                    && next.input == node.output
            });
            let (step, shape) = match (operator, operand(1)) {
                ("Conv", _) => {
                    let weights =
                        weights(&graph, node, channels, relu.is_some()).ok_or_else(unsupported)?;
                    channels = weights.bias.len();
                    convolution(&weights, shape)
                }
                ("Add", Some((second, other, _))) if other == shape => (Step::Add(second), shape),
                ("Resize", _) if is_doubling(&graph, node) => (Step::Double, shape.doubled()),
                ("GlobalAveragePool", _) => (Step::Average, shape.averaged()),
                _ => return Err(unsupported()),
            };
            model.steps.push((step, first));
            model.output_channels = channels;
            let name = relu.unwrap_or(node).output.first().ok_or_else(unsupported)?;
            results.insert(name, (model.steps.len(), shape, channels));
        }
        Ok(model)
    }
}

fn convolution(weights: &Weights, input: Shape) -> (Step, Shape) {
    let [height, width] = [input.height, input.width].map(|side| side.div_ceil(weights.stride));
    let output = Shape { height, width, channels: weights.panels() * PANEL };
    let convolution = if Winograd::suits(weights, input) {
        Convolution::Winograd(Winograd::new(weights, input, output))
    } else {
        Convolution::Direct(Direct::new(weights, input, output))
    };
    (Step::Convolve(convolution), output)
}

/// A square, odd kernel with a bias, padded by half its side.
fn weights(graph: &GraphProto, node: &NodeProto, inputs: usize, has_relu: bool) -> Option<Weights> {
    let attribute = |name: &str| {
        node.attribute.iter().find(|attribute| attribute.name.as_deref() == Some(name))
    };
    let square = |name| match attribute(name)?.ints.as_slice() {
        [first, rest @ ..] if rest.iter().all(|other| other == first) => {
            u8::try_from(*first).ok().map(usize::from)
        }
        _ => None,
    };
    let (side, stride, margin) = (square("kernel_shape")?, square("strides")?, square("pads")?);
    let ((taps, scales), bias) =
        (kernels(graph, node.input.get(1)?)?, floats(graph, node.input.get(2)?)?);
    let is_plain = node.attribute.len() == 3 && side == 2 * margin + 1 && stride > 0;
    let fits = !bias.is_empty()
        && scales.len() == bias.len()
        && taps.len() == bias.len() * inputs * side * side;
    (is_plain && fits).then_some(Weights { taps, scales, bias, inputs, side, stride, has_relu })
}

fn is_doubling(graph: &GraphProto, node: &NodeProto) -> bool {
    let scales = node.input.get(2).and_then(|name| floats(graph, name));
    let is_nearest =
        node.attribute.iter().any(|attribute| attribute.s.as_deref() == Some("nearest"));
    is_nearest && scales.is_some_and(|scales| scales == [1.0, 1.0, 2.0, 2.0])
}

fn is_dequantiser(node: &NodeProto) -> bool {
    node.op_type.as_deref() == Some("DequantizeLinear")
}

/// Kernels are stored as signed bytes, with one scale for each output channel.
fn kernels(graph: &GraphProto, name: &str) -> Option<(Vec<i8>, Vec<f32>)> {
    let node = graph.node.iter().find(|node| is_dequantiser(node) && node.output == [name])?;
    let [steps, scales, _zeros] = node.input.as_slice() else { return None };
    let steps = bytes(graph, steps, DataType::INT8)?;
    Some((bytemuck::cast_slice(&steps).to_vec(), floats(graph, scales)?))
}

fn floats(graph: &GraphProto, name: &str) -> Option<Vec<f32>> {
    let bytes = bytes(graph, name, DataType::FLOAT)?;
    Some(bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect())
}

fn bytes<'a>(graph: &'a GraphProto, name: &str, data_type: DataType) -> Option<Ref<'a, Vec<u8>>> {
    let tensor = graph.initializer.iter().find(|tensor| tensor.name.as_deref() == Some(name))?;
    Some(tensor.raw_data.as_ref().filter(|_| tensor.data_type == Some(data_type))?.borrow())
}
