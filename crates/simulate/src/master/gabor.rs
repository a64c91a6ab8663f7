//! Grows ridges from seeds by repeated Gabor filtering, as SFinGe does. Minutiae form by
//! themselves where fronts meet or ridges diverge.

use std::f32::consts::{PI, TAU};
use std::sync::LazyLock;

use glam::{Vec2, Vec4};
use hoverprint_raster::Plane;
use multiversion::multiversion;

use super::{Flow, HEIGHT_PX, ORIGIN, WIDTH_PX};
use crate::{Dice, Noise};

const RADIUS: usize = 6;
/// A kernel's row, padded to a whole number of SIMD registers.
const LANES: usize = 16;
const ANGLES: usize = 48;
const PERIODS: usize = 12;
const SHORTEST_PERIOD_PX: f32 = 4.4;
const PERIOD_RATIO: f32 = 1.065;
const ROUNDS: usize = 14;
/// Above one, so that faint ridges strengthen until they clip.
const GROWTH: f32 = 2.2;

type Kernel = [[f32; LANES]; 2 * RADIUS + 1];

/// An even and an odd kernel for each period and angle, with unit gain.
static BANK: LazyLock<Vec<[Kernel; 2]>> = LazyLock::new(|| {
    let pair = |index: usize| {
        let period = SHORTEST_PERIOD_PX * PERIOD_RATIO.powi((index / ANGLES) as i32);
        [f32::cos, f32::sin].map(|wave| kernel(normal_of(index), period, wave))
    };
    (0..PERIODS * ANGLES).map(pair).collect()
});

fn normal_of(kernel_index: usize) -> Vec2 {
    Vec2::from_angle((kernel_index % ANGLES) as f32 * PI / ANGLES as f32).perp()
}

fn kernel(normal: Vec2, period_px: f32, wave: fn(f32) -> f32) -> Kernel {
    let side = 2 * RADIUS + 1;
    let offset = |point: Vec2| point - RADIUS as f32;
    let spread = 2.0 * (0.43 * period_px).min(3.0).powi(2);
    let bell = Plane::from_fn(side, side, |point| (-offset(point).length_squared() / spread).exp());
    let wave = Plane::from_fn(side, side, |at| wave(TAU * offset(at).dot(normal) / period_px));
    let bias = bell.zip(&wave, |bell, wave| bell * wave).mean() / bell.mean();
    let taps = bell.zip(&wave, |bell, wave| bell * (wave - bias));
    let gain = taps.zip(&wave, |tap, wave| tap * wave).values.iter().sum::<f32>();
    let tap = |x, y| if x < side { taps[(x, y)] / gain } else { 0.0 };
    std::array::from_fn(|y| std::array::from_fn(|x| tap(x, y)))
}

/// Spots from which ridges spread. More of them give more minutiae.
pub(super) fn scatter_seeds(dice: &mut Dice) -> Plane {
    let mut seeds = Plane::filled(WIDTH_PX, HEIGHT_PX, 0.0);
    for _ in 0..dice.log_between(45.0, 200.0) as usize {
        seeds[(dice.below(WIDTH_PX), dice.below(HEIGHT_PX))] = 60.0 * dice.sign();
    }
    seeds
}

/// The kernel that suits each pixel of a master.
pub(super) struct Filters(Plane<u16>);

impl Filters {
    /// `wobble` scales the small departures from the flow that living ridges show.
    pub fn following(flow: &Flow, wobble: f32, dice: &mut Dice) -> Self {
        let noise = Noise::new(dice, 16.0);
        Self(Plane::from_fn(WIDTH_PX, HEIGHT_PX, |point| {
            let (skin, jitter) = (point - ORIGIN, noise.at(point) * wobble);
            let angle = flow.doubled_at(skin).to_angle() / 2.0 + 0.05 * jitter.x;
            let angle = ((angle / PI + 1.0) * ANGLES as f32 + 0.5) as usize % ANGLES;
            let period = (flow.period_at(skin) / SHORTEST_PERIOD_PX).log(PERIOD_RATIO);
            let period = ((period + 0.5 * jitter.y + 0.5) as usize).min(PERIODS - 1);
            (period * ANGLES + angle) as u16
        }))
    }

    /// `guide` may correct the field before each round.
    pub fn grow(&self, mut field: Plane, guide: impl Fn(&mut Plane)) -> Plane {
        for _ in 0..ROUNDS {
            guide(&mut field);
            field = self.apply(&field, 0).map(|height| (height * GROWTH).clamp(-1.0, 1.0));
        }
        self.apply(&field, 0).zip(&field, |smooth, clipped| 0.6 * smooth + 0.3 * clipped)
    }

    /// The ridges' phase as a vector, rising along [`Self::normal_at`].
    pub fn phase(&self, field: &Plane) -> Plane<Vec2> {
        self.apply(field, 0).zip(&self.apply(field, 1), |even, odd| Vec2::new(even, -odd))
    }

    pub fn normal_at(&self, pixel: (usize, usize)) -> Vec2 {
        normal_of(self.0[pixel].into())
    }

    fn apply(&self, field: &Plane, parity: usize) -> Plane {
        let mut padded = Plane::filled(WIDTH_PX + LANES, HEIGHT_PX + 2 * RADIUS, 0.0);
        for (y, row) in field.values.chunks_exact(WIDTH_PX).enumerate() {
            padded.values[(y + RADIUS) * padded.width + RADIUS..][..WIDTH_PX].copy_from_slice(row);
        }
        convolve(&padded, &self.0, parity)
    }
}

/// Sums in the same order on every processor, so that a seed gives the same finger everywhere.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn convolve(padded: &Plane, kernels: &Plane<u16>, parity: usize) -> Plane {
    let (bank, mut result) = (BANK.as_slice(), Plane::filled(WIDTH_PX, HEIGHT_PX, 0.0));
    for (y, (targets, kernels)) in result
        .values
        .chunks_exact_mut(WIDTH_PX)
        .zip(kernels.values.chunks_exact(WIDTH_PX))
        .enumerate()
    {
        let rows: [&[f32; WIDTH_PX + LANES]; 2 * RADIUS + 1] =
            std::array::from_fn(|row| &padded.values.as_chunks().0[y + row]);
        for x in 0..WIDTH_PX {
            let mut sums = [0.0; LANES];
            for (row, taps) in rows.iter().zip(&bank[usize::from(kernels[x])][parity]) {
                for lane in 0..LANES {
                    sums[lane] += taps[lane] * row[x + lane];
                }
            }
            targets[x] = sums
                .as_chunks()
                .0
                .iter()
                .map(|quad| Vec4::from_array(*quad))
                .sum::<Vec4>()
                .element_sum();
        }
    }
    result
}
