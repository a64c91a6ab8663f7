//! A convolution of any size and stride. Each row of a patch is one run of memory.

use rten_simd::Isa;

use crate::kernel::Block;
use crate::rounded::{MAX_STEPS, Rounded, reach};
use crate::tensor::{Shape, Tensor};
use crate::weights::{Finish, Line, PANEL, Weights, headroom};

pub(crate) struct Direct {
    /// `[panel, row, pair of the run]`.
    taps: Vec<Line>,
    finish: Finish,
    max_steps: f32,
    side: usize,
    stride: usize,
    output: Shape,
}

impl Direct {
    pub fn new(weights: &Weights, input: Shape, output: Shape) -> Self {
        let Weights { side, stride, .. } = *weights;
        let (mut taps, run) = (Vec::new(), side * input.channels);
        for (panel, row) in (0..weights.panels()).flat_map(|at| (0..side).map(move |y| (at, y))) {
            let tap = |at: usize| {
                let channel = if at < run { at % input.channels } else { weights.inputs };
                (channel, row * side + at / input.channels)
            };
            taps.extend((0..run).step_by(2).map(|at| weights.line(panel, [tap(at), tap(at + 1)])));
        }
        let panels = taps.chunks_exact(side * run.div_ceil(2));
        let max_steps = panels.map(headroom).fold(MAX_STEPS, f32::min);
        Self { taps, finish: weights.finish(), max_steps, side, stride, output }
    }

    #[inline(always)]
    pub fn run<I: Isa, const VECTORS: usize, const ROWS: usize>(
        &self,
        isa: I,
        input: &Tensor,
    ) -> Tensor {
        let (margin, Shape { height, width, channels }) = (self.side / 2, input.shape);
        let unit = reach(&input.values)[0] / self.max_steps;
        let input = Rounded::new(input, unit, margin, [height + 2 * margin, width + 2 * margin]);
        let mut output = Tensor::stale(self.output);
        let mut sources = Vec::with_capacity(self.output.height * self.output.width);
        for y in 0..self.output.height {
            sources.extend(
                (0..self.output.width)
                    .map(|x| self.stride * (y * input.shape.row_len() + x * channels)),
            );
        }

        let (blocks, rest) = sources.as_chunks::<ROWS>();
        let (whole, tail) = output.values.split_at_mut(blocks.len() * ROWS * self.output.channels);
        self.fill::<I, VECTORS, ROWS>(isa, (&input, unit), blocks, whole);
        self.fill::<I, VECTORS, 1>(isa, (&input, unit), rest.as_chunks().0, tail);
        output
    }

    /// Each of `blocks` has the starts of its pixels' patches.
    #[inline(always)]
    fn fill<I: Isa, const VECTORS: usize, const ROWS: usize>(
        &self,
        isa: I,
        (input, unit): (&Rounded, f32),
        blocks: &[[usize; ROWS]],
        output: &mut [f32],
    ) {
        let (steps, channels) = (&*input.steps, self.output.channels);
        let pairs = (self.side * input.shape.channels).div_ceil(2);
        for (starts, target) in blocks.iter().zip(output.chunks_exact_mut(ROWS * channels)) {
            for (panel, taps) in self.taps.chunks_exact(self.side * pairs).enumerate() {
                let mut block = Block::<I, VECTORS, ROWS>::new(isa);
                for row in 0..self.side {
                    let steps = &steps[row * input.shape.row_len()..];
                    block.add(isa, steps, starts, &taps[row * pairs..][..pairs]);
                }
                block.finish(isa, (&self.finish, unit), panel * PANEL, target, channels);
            }
        }
    }
}
