//! A 3×3 convolution as F(4×4, 3×3), after Lavin and Gray, "Fast Algorithms for Convolutional
//! Neural Networks": 36 products give 16 outputs, where the direct way needs 144.
#![allow(clippy::needless_range_loop, reason = "see the kernel module")]

use rten_simd::Isa;
use rten_simd::ops::{BitOps, NumOps};

use crate::kernel::{Block, Line, PANEL, Weights};
use crate::tensor::{Shape, Tensor};

const TILE: usize = 4;
const SPAN: usize = 6;
const POINTS: usize = SPAN * SPAN;
/// Tiles that are transformed together: a multiple of every block's rows, within the L2 cache.
const BATCH: usize = 24;

pub(crate) struct Winograd {
    /// `[point, panel, input]`.
    taps: Vec<Line>,
    bias: Vec<Line>,
    floor: f32,
    output: Shape,
}

impl Winograd {
    /// On a smaller map, reading four times the weights costs more than it saves.
    pub fn suits(weights: &Weights, input: Shape) -> bool {
        (weights.side, weights.stride) == (3, 1)
            && input.channels.is_multiple_of(PANEL)
            && input.height * input.width >= 128
    }

    pub fn new(weights: &Weights, input: Shape, output: Shape) -> Self {
        let count = weights.panels() * input.channels;
        let mut taps = vec![Line::default(); POINTS * count];
        for index in 0..count {
            let tap =
                |place| weights.taps_at(index / input.channels, index % input.channels, place);
            let rows =
                [0, 3, 6].map(|start| spread_taps([0, 1, 2].map(|column| tap(start + column))));
            for x in 0..SPAN {
                for (y, line) in spread_taps(rows.map(|row| row[x])).into_iter().enumerate() {
                    taps[(y * SPAN + x) * count + index] = line;
                }
            }
        }
        Self { taps, bias: weights.bias_lines(), floor: weights.floor, output }
    }

    #[inline(always)]
    pub fn run<I: Isa, const VECTORS: usize, const ROWS: usize>(
        &self,
        isa: I,
        input: &Tensor,
    ) -> Tensor {
        let (across, down) = (self.output.width.div_ceil(TILE), self.output.height.div_ceil(TILE));
        let input = input.padded(1, down * TILE + 2, across * TILE + 2);
        let mut output = Tensor::zeros(self.output);
        let (inputs, outputs) = (input.shape.channels, self.output.channels);
        // The extra line keeps the 36 points out of one cache set.
        let (spread_step, product_step) = (BATCH * inputs + PANEL, BATCH * outputs + PANEL);
        let (mut spread, mut products) =
            (vec![0.0; POINTS * spread_step], vec![0.0; POINTS * product_step]);

        for first in (0..across * down).step_by(BATCH) {
            let count = BATCH.min(across * down - first);
            let corner =
                |tile: usize| ((first + tile) % across * TILE, (first + tile) / across * TILE);
            for tile in 0..count {
                spread_tile(isa, &input, corner(tile), &mut spread[tile * inputs..], spread_step);
            }
            for (index, taps) in self.taps.chunks_exact(inputs).enumerate() {
                let (point, panel) = (index / self.bias.len(), index % self.bias.len());
                for tile in (0..count).step_by(ROWS) {
                    let tiles: [usize; ROWS] = std::array::from_fn(|row| tile + row);
                    let mut block = Block::<I, VECTORS, ROWS>::new(isa, &Line::default());
                    block.add(
                        isa,
                        &spread[point * spread_step..],
                        &tiles.map(|tile| tile * inputs),
                        taps,
                    );
                    let target = &mut products[point * product_step + panel * PANEL..];
                    block.store(isa, f32::NEG_INFINITY, target, &tiles.map(|tile| tile * outputs));
                }
            }
            for tile in 0..count {
                self.gather_tile(
                    isa,
                    &products[tile * outputs..],
                    product_step,
                    corner(tile),
                    &mut output,
                );
            }
        }
        output
    }

    #[inline(always)]
    fn gather_tile<I: Isa>(
        &self,
        isa: I,
        products: &[f32],
        step: usize,
        (left, top): (usize, usize),
        output: &mut Tensor,
    ) {
        let (ops, Shape { height, width, channels }) = (isa.f32(), self.output);
        for channel in (0..channels).step_by(ops.len()) {
            let bias = ops.load(&self.bias[channel / PANEL].0[channel % PANEL..]);
            let mut rows = [[bias; SPAN]; TILE];
            for x in 0..SPAN {
                let column =
                    gather(isa, load_six(isa, &products[x * step + channel..], SPAN * step));
                for y in 0..TILE {
                    rows[y][x] = column[y];
                }
            }
            for y in 0..TILE.min(height - top) {
                let row = gather(isa, rows[y]);
                for x in 0..TILE.min(width - left) {
                    let target =
                        &mut output.values[((top + y) * width + left + x) * channels + channel..];
                    ops.store(ops.max(ops.add(row[x], bias), ops.splat(self.floor)), target);
                }
            }
        }
    }
}

#[inline(always)]
fn spread_tile<I: Isa>(
    isa: I,
    input: &Tensor,
    (left, top): (usize, usize),
    target: &mut [f32],
    step: usize,
) {
    let (ops, shape) = (isa.f32(), input.shape);
    for channel in (0..shape.channels).step_by(ops.len()) {
        let mut rows = [[ops.zero(); SPAN]; SPAN];
        for x in 0..SPAN {
            let source = &input.values[(top * shape.width + left + x) * shape.channels + channel..];
            let column = spread(isa, load_six(isa, source, shape.row_len()));
            for y in 0..SPAN {
                rows[y][x] = column[y];
            }
        }
        for y in 0..SPAN {
            let row = spread(isa, rows[y]);
            for x in 0..SPAN {
                ops.store(row[x], &mut target[(y * SPAN + x) * step + channel..]);
            }
        }
    }
}

#[inline(always)]
fn load_six<I: Isa>(isa: I, values: &[f32], step: usize) -> [I::F32; SPAN] {
    let mut six = [isa.f32().zero(); SPAN];
    for index in 0..SPAN {
        six[index] = isa.f32().load(&values[index * step..]);
    }
    six
}

/// The paper's G.
fn spread_taps([a, b, c]: [Line; 3]) -> [Line; SPAN] {
    [
        [6.0, 0.0, 0.0],
        [-4.0, -4.0, -4.0],
        [-4.0, 4.0, -4.0],
        [1.0, 2.0, 4.0],
        [1.0, -2.0, 4.0],
        [0.0, 0.0, 24.0],
    ]
    .map(|[p, q, r]: [f32; 3]| {
        Line(std::array::from_fn(|lane| {
            (p * a.0[lane] + q * b.0[lane] + r * c.0[lane]) * (1.0 / 24.0)
        }))
    })
}

/// The paper's Bᵀ.
#[inline(always)]
fn spread<I: Isa>(isa: I, [a, b, c, d, e, f]: [I::F32; SPAN]) -> [I::F32; SPAN] {
    let ops = isa.f32();
    let (four, minus_four, minus_five) = (ops.splat(4.0), ops.splat(-4.0), ops.splat(-5.0));
    let (even, odd) = (ops.mul_add(minus_four, c, e), ops.mul_add(minus_four, b, d));
    let (near_even, near_odd) = (ops.sub(e, c), ops.mul(ops.splat(2.0), ops.sub(d, b)));
    [
        ops.mul_add(four, a, ops.mul_add(minus_five, c, e)),
        ops.add(even, odd),
        ops.sub(even, odd),
        ops.add(near_even, near_odd),
        ops.sub(near_even, near_odd),
        ops.mul_add(four, b, ops.mul_add(minus_five, d, f)),
    ]
}

/// The paper's Aᵀ.
#[inline(always)]
fn gather<I: Isa>(isa: I, [a, b, c, d, e, f]: [I::F32; SPAN]) -> [I::F32; TILE] {
    let ops = isa.f32();
    let (sum, difference, far_sum, far_difference) =
        (ops.add(b, c), ops.sub(b, c), ops.add(d, e), ops.sub(d, e));
    [
        ops.add(ops.add(a, sum), far_sum),
        ops.mul_add(ops.splat(2.0), far_difference, difference),
        ops.mul_add(ops.splat(4.0), far_sum, sum),
        ops.mul_add(ops.splat(8.0), far_difference, ops.add(difference, f)),
    ]
}
