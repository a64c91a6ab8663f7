use glam::Vec2;
use hoverprint_raster::Plane;
use hoverprint_template::{CELL_PX, DescriptorSpace, Embedding};

use crate::parameters::{ALIGN_STRIDE_PX, CANVAS_PX, CROP_PX, SEGMENT_STRIDE_PX, THUMBNAIL_PX};
use crate::{align, describe, segment};

/// One ONNX file, `models/<name>.onnx`, with one input, `input`, and one output, `output`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Network {
    Segmenter,
    Aligner,
    Describer,
    Embedder,
}

impl Network {
    pub const ALL: [Self; 4] = [Self::Segmenter, Self::Aligner, Self::Describer, Self::Embedder];

    pub fn name(self) -> &'static str {
        ["segmenter", "aligner", "describer", "embedder"][self as usize]
    }

    /// Batch, channels, height, width.
    pub fn input_shape(self) -> [usize; 4] {
        match self {
            Self::Segmenter => [1, 3, THUMBNAIL_PX, THUMBNAIL_PX],
            Self::Aligner => [1, 2, CROP_PX[1], CROP_PX[0]],
            Self::Describer => [1, 1, CANVAS_PX[1], CANVAS_PX[0]],
            Self::Embedder => Self::Describer.output_shape(),
        }
    }

    /// Batch, channels, height, width.
    pub fn output_shape(self) -> [usize; 4] {
        let (channels, stride) = match self {
            Self::Segmenter => (segment::CHANNELS, SEGMENT_STRIDE_PX),
            Self::Aligner => (align::CHANNELS, ALIGN_STRIDE_PX),
            Self::Describer => (describe::CHANNELS, CELL_PX),
            Self::Embedder => return [1, Embedding::BITS as usize, 1, 1],
        };
        let [.., height, width] = self.input_shape();
        [1, channels, height / stride, width / stride]
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("a network failed: {0}")]
pub struct InferenceError(pub String);

/// Runs the networks. It is async because WebGPU is; native code blocks on it.
#[allow(async_fn_in_trait, reason = "browser futures cannot be Send")]
pub trait Inference {
    async fn run(&self, network: Network, input: Vec<f32>) -> Result<Vec<f32>, InferenceError>;

    /// The space that templates are marked with. A backend with other weights than the shipped
    /// ones must say so here.
    fn space(&self) -> DescriptorSpace {
        crate::DESCRIPTOR_SPACE
    }

    /// How far outputs may lie from PyTorch's, as a share of their root mean square.
    fn tolerance(&self) -> f32 {
        1e-3
    }
}

/// A network's output: one plane for each channel.
pub struct Maps(pub Vec<Plane>);

impl Maps {
    pub(crate) async fn infer(
        inference: &impl Inference,
        network: Network,
        input: Vec<f32>,
    ) -> Result<Self, InferenceError> {
        let output = inference.run(network, input).await?;
        let [_, channels, height, width] = network.output_shape();
        if output.len() != channels * height * width
            || !output.iter().all(|value| value.is_finite())
        {
            return Err(InferenceError(format!("the {} gave a malformed output", network.name())));
        }
        let plane = |values: &[f32]| Plane { width, height, values: values.to_vec() };
        Ok(Self(output.chunks_exact(width * height).map(plane).collect()))
    }

    pub(crate) fn value(&self, channel: usize, cell: usize) -> f32 {
        self.0[channel].values[cell]
    }

    /// This channel and the next.
    pub(crate) fn vector(&self, channel: usize, cell: usize) -> Vec2 {
        Vec2::new(self.value(channel, cell), self.value(channel + 1, cell))
    }

    pub(crate) fn probabilities(&self, channel: usize) -> Plane {
        self.0[channel].map(|logit| 1.0 / (1.0 + (-logit).exp()))
    }
}

/// The input pixel in the middle of an output cell.
pub fn cell_centre(cell: Vec2, stride_px: usize) -> Vec2 {
    (cell + 0.5) * stride_px as f32 - 0.5
}

/// The inverse of [`cell_centre`].
pub fn cell_at(pixel: Vec2, stride_px: usize) -> Vec2 {
    (pixel + 0.5) / stride_px as f32 - 0.5
}
