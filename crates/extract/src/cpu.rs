use hoverprint_convnet::Model;
use hoverprint_template::DescriptorSpace;

use crate::{Inference, InferenceError, Network};

/// Runs the networks with SIMD, on the calling thread.
pub struct CpuInference {
    models: Vec<Model>,
    space: DescriptorSpace,
}

impl CpuInference {
    /// With the shipped weights.
    #[cfg(feature = "bundled")]
    pub fn bundled() -> Self {
        let files: [&[u8]; 4] = [
            include_bytes!("../../../models/segmenter.onnx"),
            include_bytes!("../../../models/aligner.onnx"),
            include_bytes!("../../../models/describer.onnx"),
            include_bytes!("../../../models/embedder.onnx"),
        ];
        Self::load(|network| files[network as usize]).expect("tests load these weights")
    }

    /// From the bytes of each network's ONNX file.
    pub fn load<File: AsRef<[u8]>>(
        mut file_of: impl FnMut(Network) -> File,
    ) -> Result<Self, InferenceError> {
        let (mut models, mut checksum) = (Vec::new(), crc32fast::Hasher::new());
        for network in Network::ALL {
            let file = file_of(network);
            if matches!(network, Network::Describer | Network::Embedder) {
                checksum.update(file.as_ref());
            }
            let [_, shape @ ..] = network.input_shape();
            models
                .push(Model::load(file.as_ref(), shape).map_err(|error| failure(network, error))?);
        }
        Ok(Self { models, space: DescriptorSpace(checksum.finalize().max(1)) })
    }
}

impl Inference for CpuInference {
    fn space(&self) -> DescriptorSpace {
        self.space
    }

    /// Activations are rounded to integers.
    fn tolerance(&self) -> f32 {
        0.02
    }

    async fn run(&self, network: Network, input: Vec<f32>) -> Result<Vec<f32>, InferenceError> {
        self.models[network as usize].run(&input).map_err(|error| failure(network, error))
    }
}

fn failure(network: Network, error: hoverprint_convnet::Error) -> InferenceError {
    InferenceError(format!("{}: {error}", network.name()))
}
