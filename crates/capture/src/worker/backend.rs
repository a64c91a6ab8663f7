//! Decides where the networks run.

use std::cell::RefCell;
use std::rc::Rc;

use hoverprint_extract::{CpuInference, Inference, InferenceError, Network};
use hoverprint_template::DescriptorSpace;

use super::Models;
use super::gpu::{self, Adapter, GpuInference};
use super::partner::Partner;
use crate::Problem;
use crate::js::now_ms;
use crate::parameters::{FORCED_GPU_PATIENCE_MS, GPU_PATIENCE_MS};
use crate::protocol::BackendChoice;

/// The GPU while it works, and the CPU from its first failure on.
pub struct Backend {
    pub cpu: CpuInference,
    pub partner: Rc<Partner>,
    gpu: RefCell<Option<Rc<GpuInference>>>,
}

impl Backend {
    /// Also gives the reason, if the GPU is not used.
    pub async fn start(
        assets: &str,
        choice: BackendChoice,
        report: impl Fn(f64),
    ) -> Result<(Self, Option<String>), Problem> {
        let models = Models::fetch(assets, report).await?;
        let cpu = models.on_cpu()?;
        let (gpu, refusal) = match trusted_gpu(assets, &models, &cpu, choice).await {
            Ok(gpu) => (Some(Rc::new(gpu)), None),
            Err(InferenceError(reason)) => (None, Some(reason)),
        };
        Ok((Self { cpu, partner: Partner::new(assets), gpu: RefCell::new(gpu) }, refusal))
    }

    pub fn is_on_cpu(&self) -> bool {
        self.gpu.borrow().is_none()
    }

    pub fn name(&self) -> &'static str {
        if self.is_on_cpu() { "cpu" } else { "webgpu" }
    }
}

impl Inference for Backend {
    fn space(&self) -> DescriptorSpace {
        self.cpu.space()
    }

    async fn run(&self, network: Network, input: Vec<f32>) -> Result<Vec<f32>, InferenceError> {
        let gpu = self.gpu.borrow().clone();
        if let Some(gpu) = gpu {
            match gpu.run(network, input.clone()).await {
                Ok(output) => return Ok(output),
                Err(_) => drop(self.gpu.take()),
            }
        }
        self.cpu.run(network, input).await
    }
}

async fn trusted_gpu(
    assets: &str,
    models: &Models,
    cpu: &CpuInference,
    choice: BackendChoice,
) -> Result<GpuInference, InferenceError> {
    let refuse = |reason: &str| Err(InferenceError(reason.to_owned()));
    if choice == BackendChoice::Cpu {
        return refuse("the CPU was asked for");
    }
    let forced = choice == BackendChoice::Webgpu;
    match gpu::adapter().await {
        Adapter::Absent => return refuse("the browser offers no GPU"),
        Adapter::Software if !forced => return refuse("the GPU is emulated"),
        _ => {}
    }
    let patience_ms = if forced { FORCED_GPU_PATIENCE_MS } else { GPU_PATIENCE_MS };
    let gpu = GpuInference::load(assets, models, patience_ms).await?;
    // Some Adreno GPUs are right on their first inference only. That one also compiles shaders.
    models.check(&gpu).await?;
    let gpu_ms = timed_check(models, &gpu).await?;
    if !forced {
        models.check(cpu).await?;
        if timed_check(models, cpu).await? <= gpu_ms {
            return refuse("the CPU is faster");
        }
    }
    Ok(gpu)
}

async fn timed_check(models: &Models, inference: &impl Inference) -> Result<f64, InferenceError> {
    let started_ms = now_ms();
    models.check(inference).await?;
    Ok(now_ms() - started_ms)
}
