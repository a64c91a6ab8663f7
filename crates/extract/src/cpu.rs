use std::sync::Arc;

use rten::{Model, ModelOptions, RunOptions, ThreadPool, Value, op_registry};

use crate::{Inference, InferenceError, Network};

/// Runs the networks with rten's SIMD kernels, on one thread for each calling thread.
pub struct CpuInference(Vec<Model>);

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
        Self::load(|network| files[network as usize].to_vec()).expect("tests load these weights")
    }

    /// From the bytes of each network's ONNX file.
    pub fn load(mut file_of: impl FnMut(Network) -> Vec<u8>) -> Result<Self, InferenceError> {
        // Naming the operators keeps the others out of the browser's download.
        let options =
            ModelOptions::with_ops(op_registry!(Add, Conv, GlobalAveragePool, Relu, Resize));
        let models =
            Network::ALL.iter().map(|&network| options.load(file_of(network)).map_err(failure));
        Ok(Self(models.collect::<Result<_, _>>()?))
    }
}

impl Inference for CpuInference {
    async fn run(&self, network: Network, input: Vec<f32>) -> Result<Vec<f32>, InferenceError> {
        // These networks are too small to gain from threads; callers run images side by side.
        thread_local!(static POOL: Arc<ThreadPool> = ThreadPool::with_num_threads(1).into());
        let options = RunOptions::default().with_thread_pool(Some(POOL.with(Arc::clone)));
        let input = Value::from_shape(network.input_shape(), input).map_err(failure)?;
        let output =
            self.0[network as usize].run_one(input.into(), Some(options)).map_err(failure)?;
        Ok(output.into_shape_vec::<f32, 4>().map_err(failure)?.1)
    }
}

fn failure(error: impl ToString) -> InferenceError {
    InferenceError(error.to_string())
}
