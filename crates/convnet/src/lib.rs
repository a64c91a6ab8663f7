//! Runs small convolutional networks on one thread, with rten's portable SIMD and ONNX reader.
//!
//! rten's own executor keeps channels first, and spends as long gathering patches as multiplying
//! them. Here channels come last, so a patch is a few runs of memory, and 3×3 convolutions use
//! Winograd's algorithm, which needs a quarter of the multiplications. Each convolution rounds its
//! input to 16-bit integers, of which x86 multiplies twice as many as floats.

mod buffer;
mod direct;
mod dot;
mod kernel;
mod load;
mod rounded;
mod tensor;
mod weights;
mod winograd;

use std::collections::BTreeMap;

use rten_simd::{Isa, SimdOp};

use direct::Direct;
use tensor::{Shape, Tensor};
use winograd::Winograd;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub struct Model {
    input: Shape,
    /// Each with the index of its first operand: 0 is the input, and `n + 1` the result of step `n`.
    steps: Vec<(Step, usize)>,
    output_channels: usize,
}

enum Step {
    Convolve(Convolution),
    Add(usize),
    Double,
    Average,
}

enum Convolution {
    Direct(Direct),
    Winograd(Winograd),
}

impl Model {
    /// Input and output are `[channel, row, column]`.
    pub fn run(&self, input: &[f32]) -> Result<Vec<f32>, Error> {
        if input.len() != self.input.len() {
            return Err(Error(format!(
                "the input has {} values, not {}",
                input.len(),
                self.input.len()
            )));
        }
        let mut results = BTreeMap::from([(0, Tensor::from_planes(self.input, input))]);
        for (index, (step, operand)) in self.steps.iter().enumerate() {
            let source = &results[operand];
            let result = match step {
                Step::Convolve(convolution) => Convolve(convolution, source).dispatch(),
                Step::Add(other) => source.plus(&results[other]),
                Step::Double => source.doubled(),
                Step::Average => source.averaged(),
            };
            // Freed at once, memory is still in the cache for the next step.
            results.retain(|earlier, _| {
                self.steps[index + 1..].iter().any(|(step, first)| {
                    first == earlier || matches!(step, Step::Add(other) if other == earlier)
                })
            });
            results.insert(index + 1, result);
        }
        Ok(results[&self.steps.len()].to_planes(self.output_channels))
    }
}

struct Convolve<'a>(&'a Convolution, &'a Tensor);

impl SimdOp for Convolve<'_> {
    type Output = Tensor;

    /// A block's sums, `VECTORS` by `ROWS`, must fit the registers beside their operands.
    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> Tensor {
        match size_of::<I::F32>() {
            64 => self.with_blocks::<I, 1, 8>(isa),
            32 => self.with_blocks::<I, 2, 6>(isa),
            _ if cfg!(target_arch = "aarch64") => self.with_blocks::<I, 4, 4>(isa),
            _ => self.with_blocks::<I, 4, 2>(isa),
        }
    }
}

impl Convolve<'_> {
    #[inline(always)]
    fn with_blocks<I: Isa, const VECTORS: usize, const ROWS: usize>(self, isa: I) -> Tensor {
        match self.0 {
            Convolution::Direct(direct) => direct.run::<I, VECTORS, ROWS>(isa, self.1),
            Convolution::Winograd(winograd) => winograd.run::<I, VECTORS, ROWS>(isa, self.1),
        }
    }
}

#[cfg(test)]
mod tests;
