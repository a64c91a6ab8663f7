//! A convolution of any size and stride. Each row of a patch is one run of memory.

use rten_simd::Isa;

use crate::kernel::{Block, Line, PANEL, Weights};
use crate::tensor::{Shape, Tensor};

pub(crate) struct Direct {
    /// `[panel, row, column, input]`.
    taps: Vec<Line>,
    bias: Vec<Line>,
    side: usize,
    stride: usize,
    floor: f32,
    output: Shape,
}

impl Direct {
    pub fn new(weights: &Weights, input: Shape, output: Shape) -> Self {
        let mut taps = Vec::new();
        for panel in 0..weights.panels() {
            for place in 0..weights.side * weights.side {
                taps.extend((0..input.channels).map(|input| weights.taps_at(panel, input, place)));
            }
        }
        let Weights { side, stride, floor, .. } = *weights;
        Self { taps, bias: weights.bias_lines(), side, stride, floor, output }
    }

    #[inline(always)]
    pub fn run<I: Isa, const VECTORS: usize, const ROWS: usize>(
        &self,
        isa: I,
        input: &Tensor,
    ) -> Tensor {
        let (margin, Shape { height, width, channels }) = (self.side / 2, input.shape);
        let padded =
            (margin > 0).then(|| input.padded(margin, height + 2 * margin, width + 2 * margin));
        let input = padded.as_ref().unwrap_or(input);
        let mut output = Tensor::zeros(self.output);
        let mut sources = Vec::with_capacity(self.output.height * self.output.width);
        for y in 0..self.output.height {
            sources.extend(
                (0..self.output.width)
                    .map(|x| self.stride * (y * input.shape.row_len() + x * channels)),
            );
        }

        let run = self.side * channels;
        for first in (0..sources.len()).step_by(ROWS) {
            // The last block repeats its last pixel.
            let pixels: [usize; ROWS] =
                std::array::from_fn(|row| (first + row).min(sources.len() - 1));
            let (from, to) = (
                pixels.map(|pixel| sources[pixel]),
                pixels.map(|pixel| pixel * self.output.channels),
            );
            for (panel, taps) in self.taps.chunks_exact(self.side * run).enumerate() {
                let mut block = Block::<I, VECTORS, ROWS>::new(isa, &self.bias[panel]);
                for row in 0..self.side {
                    block.add(
                        isa,
                        &input.values[row * input.shape.row_len()..],
                        &from,
                        &taps[row * run..][..run],
                    );
                }
                block.store(isa, self.floor, &mut output.values[panel * PANEL..], &to);
            }
        }
        output
    }
}
