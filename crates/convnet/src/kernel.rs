//! The innermost loop: a few rows of activations times one panel of weights.
//!
//! Closures and iterator adapters are avoided around SIMD operations, because one that is not
//! inlined loses the instruction set that was chosen at run time.
#![allow(clippy::needless_range_loop)]

use rten_simd::Isa;
use rten_simd::ops::{BitOps, NumOps};

/// Output channels are computed this many at a time, and padded to a multiple of it.
pub(crate) const PANEL: usize = 16;

/// One input's weights for the output channels of a panel, on a cache line of their own.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Line(pub [f32; PANEL]);

/// A convolution as ONNX stores it, with its ReLU.
pub(crate) struct Weights {
    /// `[output, input, row, column]`.
    pub taps: Vec<f32>,
    pub bias: Vec<f32>,
    pub inputs: usize,
    pub side: usize,
    pub stride: usize,
    /// Zero for a ReLU, else minus infinity.
    pub floor: f32,
}

impl Weights {
    pub fn panels(&self) -> usize {
        self.bias.len().div_ceil(PANEL)
    }

    /// Zero in padded channels.
    pub fn taps_at(&self, panel: usize, input: usize, place: usize) -> Line {
        self.line(panel, |output| {
            if input < self.inputs {
                self.taps[(output * self.inputs + input) * self.side * self.side + place]
            } else {
                0.0
            }
        })
    }

    pub fn bias_lines(&self) -> Vec<Line> {
        (0..self.panels()).map(|panel| self.line(panel, |output| self.bias[output])).collect()
    }

    fn line(&self, panel: usize, value_of: impl Fn(usize) -> f32) -> Line {
        let outputs: [usize; PANEL] = std::array::from_fn(|lane| panel * PANEL + lane);
        Line(outputs.map(|output| if output < self.bias.len() { value_of(output) } else { 0.0 }))
    }
}

/// The sums of `ROWS` pixels for one panel, held in registers.
pub(crate) struct Block<I: Isa, const VECTORS: usize, const ROWS: usize>([[I::F32; VECTORS]; ROWS]);

impl<I: Isa, const VECTORS: usize, const ROWS: usize> Block<I, VECTORS, ROWS> {
    #[inline(always)]
    pub fn new(isa: I, start: &Line) -> Self {
        Self([isa.f32().load_many::<VECTORS>(&start.0); ROWS])
    }

    /// Adds `values[start + n] * weights[n]` over all `n`, for each row's start.
    #[inline(always)]
    pub fn add(&mut self, isa: I, values: &[f32], starts: &[usize; ROWS], weights: &[Line]) {
        let ops = isa.f32();
        let mut rows = [&values[..weights.len()]; ROWS];
        for row in 0..ROWS {
            rows[row] = &values[starts[row]..][..weights.len()];
        }
        for index in 0..weights.len() {
            let line = ops.load_many::<VECTORS>(&weights[index].0);
            for row in 0..ROWS {
                let value = ops.splat(rows[row][index]);
                for vector in 0..VECTORS {
                    self.0[row][vector] = ops.mul_add(value, line[vector], self.0[row][vector]);
                }
            }
        }
    }

    #[inline(always)]
    pub fn store(&self, isa: I, floor: f32, target: &mut [f32], starts: &[usize; ROWS]) {
        let ops = isa.f32();
        for row in 0..ROWS {
            let target = &mut target[starts[row]..][..PANEL];
            for vector in 0..VECTORS {
                ops.store(
                    ops.max(self.0[row][vector], ops.splat(floor)),
                    &mut target[vector * ops.len()..],
                );
            }
        }
    }
}
