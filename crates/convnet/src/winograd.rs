//! A 3×3 convolution as F(4×4, 3×3), after Lavin and Gray, "Fast Algorithms for Convolutional
//! Neural Networks": 36 products give 16 outputs, where the direct way needs 144.
//!
//! Weights and inputs are transformed as whole numbers, so the only error is the input's rounding.
#![allow(clippy::needless_range_loop, reason = "see the kernel module")]

use rten_simd::Isa;
use rten_simd::ops::{BitOps, NumOps};

use crate::buffer::Buffer;
use crate::kernel::{Block, Finisher};
use crate::rounded::{MAX_STEPS, Rounded, reach};
use crate::tensor::{Shape, Tensor};
use crate::weights::{Finish, Line, PANEL, Weights, headroom};

const TILE: usize = 4;
const SPAN: usize = 6;
const POINTS: usize = SPAN * SPAN;
/// Tiles that are transformed together: a multiple of every block's rows, within the L2 cache.
const BATCH: usize = 24;
/// The paper's G, as whole rows and the factor of each.
const G: [[i16; 3]; SPAN] = [[1, 0, 0], [1, 1, 1], [1, -1, 1], [1, 2, 4], [1, -2, 4], [0, 0, 1]];
const G_FACTORS: [f32; SPAN] = [0.25, -1.0 / 6.0, -1.0 / 6.0, 1.0 / 24.0, 1.0 / 24.0, 1.0];
/// The sizes of each row of Bᵀ, summed, as a share of the largest such sum.
const GROWTH: [f32; SPAN] = [1.0, 1.0, 1.0, 0.6, 0.6, 1.0];
/// A transformed input is at most these multiples of the inputs' [`reach`], added.
const GAINS: [f32; 2] = [68.0, 32.0];

/// As many channels as every instruction set can take at once.
type Lanes = [i16; PANEL];

pub(crate) struct Winograd {
    /// `[point, panel, pair of inputs]`.
    taps: Vec<Line>,
    finish: Finish,
    max_steps: f32,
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
        let pairs = input.channels / 2;
        let count = weights.panels() * pairs;
        let mut taps = vec![Line::default(); POINTS * count];
        for index in 0..count {
            let (panel, even) = (index / pairs, index % pairs * 2);
            let tap = |place| weights.line(panel, [(even, place), (even + 1, place)]);
            let rows =
                [0, 3, 6].map(|start| spread_taps([0, 1, 2].map(|column| tap(start + column))));
            for x in 0..SPAN {
                for (y, line) in spread_taps(rows.map(|row| row[x])).into_iter().enumerate() {
                    taps[(y * SPAN + x) * count + index] = line;
                }
            }
        }
        let limits = taps.chunks_exact(pairs).enumerate().map(|(index, lines)| {
            let point = index / weights.panels();
            headroom(lines) / (GROWTH[point / SPAN] * GROWTH[point % SPAN])
        });
        let max_steps = limits.fold(MAX_STEPS, f32::min) - GAINS[0];
        Self { taps, finish: weights.finish(), max_steps, output }
    }

    #[inline(always)]
    pub fn run<I: Isa, const VECTORS: usize, const ROWS: usize>(
        &self,
        isa: I,
        input: &Tensor,
    ) -> Tensor {
        let (across, down) = (self.output.width.div_ceil(TILE), self.output.height.div_ceil(TILE));
        let [wider, other] = reach(&input.values);
        let unit = (GAINS[0] * wider + GAINS[1] * other) / self.max_steps;
        let input = Rounded::new(input, unit, 1, [down * TILE + 2, across * TILE + 2]);
        let mut output = Tensor::stale(self.output);
        let (inputs, outputs) = (input.shape.channels, self.output.channels);
        // The extra line keeps the 36 points out of one cache set.
        let (spread_step, product_step) = (BATCH * inputs + 2 * PANEL, BATCH * outputs + PANEL);
        let (mut spread, mut products) =
            (Buffer::stale(POINTS * spread_step), Buffer::stale(POINTS * product_step));
        let (spread, products) = (&mut *spread, &mut *products);

        for first in (0..across * down).step_by(BATCH) {
            let count = BATCH.min(across * down - first);
            let corner =
                |tile: usize| ((first + tile) % across * TILE, (first + tile) / across * TILE);
            for tile in 0..count {
                spread_tile(&input, corner(tile), &mut spread[tile * inputs..], spread_step);
            }
            for (point, taps) in self.taps.chunks_exact(self.taps.len() / POINTS).enumerate() {
                let factor = G_FACTORS[point / SPAN] * G_FACTORS[point % SPAN];
                let steps = &spread[point * spread_step..];
                for (panel, taps) in taps.chunks_exact(inputs / 2).enumerate() {
                    for tile in (0..count).step_by(ROWS) {
                        let starts = std::array::from_fn(|row| (tile + row) * inputs);
                        let mut block = Block::<I, VECTORS, ROWS>::new(isa);
                        block.add(isa, steps, &starts, taps);
                        let start = point * product_step + tile * outputs + panel * PANEL;
                        block.store(isa, factor, &mut products[start..], outputs);
                    }
                }
            }
            for tile in 0..count {
                let products = (&products[tile * outputs..], product_step);
                self.gather_tile(isa, products, unit, corner(tile), &mut output.values);
            }
        }
        output
    }

    #[inline(always)]
    fn gather_tile<I: Isa>(
        &self,
        isa: I,
        (products, step): (&[f32], usize),
        unit: f32,
        (left, top): (usize, usize),
        output: &mut [f32],
    ) {
        let (ops, Shape { height, width, channels }) = (isa.f32(), self.output);
        for channel in (0..channels).step_by(ops.len()) {
            let finisher = Finisher::new(isa, &self.finish, unit, channel);
            let mut rows = [[ops.zero(); SPAN]; TILE];
            for x in 0..SPAN {
                let mut column = [ops.zero(); SPAN];
                for y in 0..SPAN {
                    column[y] = ops.load(&products[(y * SPAN + x) * step + channel..]);
                }
                let column = gather(isa, column);
                for y in 0..TILE {
                    rows[y][x] = column[y];
                }
            }
            for y in 0..TILE.min(height - top) {
                let row = gather(isa, rows[y]);
                for x in 0..TILE.min(width - left) {
                    let target = &mut output[((top + y) * width + left + x) * channels + channel..];
                    ops.store(finisher.value(isa, row[x]), target);
                }
            }
        }
    }
}

#[inline(always)]
fn spread_tile(input: &Rounded, (left, top): (usize, usize), target: &mut [i16], step: usize) {
    let (source, _) = input.steps.as_chunks::<PANEL>();
    let (target, _) = target.as_chunks_mut::<PANEL>();
    let (panels, width, step) = (input.shape.channels / PANEL, input.shape.width, step / PANEL);
    for panel in 0..panels {
        let mut rows = [[[0; PANEL]; SPAN]; SPAN];
        for x in 0..SPAN {
            let mut column = [[0; PANEL]; SPAN];
            for y in 0..SPAN {
                column[y] = source[((top + y) * width + left + x) * panels + panel];
            }
            let column = spread(column);
            for y in 0..SPAN {
                rows[y][x] = column[y];
            }
        }
        for y in 0..SPAN {
            let row = spread(rows[y]);
            for x in 0..SPAN {
                target[(y * SPAN + x) * step + panel] = row[x];
            }
        }
    }
}

fn spread_taps([a, b, c]: [Line; 3]) -> [Line; SPAN] {
    G.map(|[p, q, r]| {
        Line(std::array::from_fn(|lane| p * a.0[lane] + q * b.0[lane] + r * c.0[lane]))
    })
}

/// The paper's Bᵀ.
#[inline(always)]
fn spread(six: [Lanes; SPAN]) -> [Lanes; SPAN] {
    let mut result = [[0; PANEL]; SPAN];
    for lane in 0..PANEL {
        let (a, b, c) = (six[0][lane], six[1][lane], six[2][lane]);
        let (d, e, f) = (six[3][lane], six[4][lane], six[5][lane]);
        let (even, odd, near_even, near_odd) = (e - 4 * c, d - 4 * b, e - c, 2 * (d - b));
        result[0][lane] = 4 * (a - c) + near_even;
        result[1][lane] = even + odd;
        result[2][lane] = even - odd;
        result[3][lane] = near_even + near_odd;
        result[4][lane] = near_even - near_odd;
        result[5][lane] = f - d - 2 * near_odd;
    }
    result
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
