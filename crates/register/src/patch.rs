//! Patch alignment and matching. The network is Siamese: the describer has seen both images, a
//! correlation layer compares two patches of its output, and a regressor reads dx, dy and dθ there.

use glam::{IVec2, Vec2};
use hoverprint_convnet::Model;
use hoverprint_template::CELL_PX;
use multiversion::multiversion;

use crate::grid::Grid;
use crate::parameters::{CHANCE_BITS, HALF_PATCH_WEIGHT};

/// Cells from a patch's middle to its edge, and the furthest shift that is correlated.
pub(crate) const PATCH_REACH: usize = 2;
pub(crate) const SHIFT_REACH: usize = 2;
const PATCH_SIDE: usize = 2 * PATCH_REACH + 1;
const SHIFT_SIDE: usize = 2 * SHIFT_REACH + 1;
const SHIFTS: usize = SHIFT_SIDE * SHIFT_SIDE;
/// The regressor's input: shift, row, column.
pub const CORRELATION_SHAPE: [usize; 3] = [SHIFTS, PATCH_SIDE, PATCH_SIDE];
/// The regressor's units, which keep its outputs near one.
pub const SHIFT_UNIT_PX: f32 = CELL_PX as f32;
pub const TURN_UNIT_RAD: f32 = 0.25;

/// A patch around a cell of a grid.
pub type Patch<'a> = (&'a Grid, IVec2);

/// How each cell of the latent's patch resembles the print's cells around the same place.
pub struct Correlation {
    /// `[shift][cell]`
    pub values: [[f32; PATCH_SIDE * PATCH_SIDE]; SHIFTS],
    weights: [f32; SHIFTS],
}

#[inline(always)]
fn likeness(a: u64, b: u64) -> f32 {
    1.0 - (a ^ b).count_ones() as f32 * (1.0 / CHANCE_BITS)
}

#[inline(always)]
fn offset(index: usize, reach: usize) -> IVec2 {
    let side = 2 * reach + 1;
    IVec2::new((index % side) as i32, (index / side) as i32) - reach as i32
}

#[multiversion(targets("x86_64+avx2+popcnt+fma"))]
pub fn correlate(latent: Patch, print: Patch) -> Correlation {
    let mut correlation =
        Correlation { values: [[0.0; PATCH_SIDE * PATCH_SIDE]; SHIFTS], weights: [0.0; SHIFTS] };
    for cell in 0..PATCH_SIDE * PATCH_SIDE {
        let (descriptor, weight) = latent.0.get(latent.1 + offset(cell, PATCH_REACH));
        for first in (0..SHIFTS).step_by(SHIFT_SIDE).filter(|_| weight > 0.0) {
            let start = print.1 + offset(cell, PATCH_REACH) + offset(first, SHIFT_REACH);
            let (others, weights) = print.0.run::<SHIFT_SIDE>(start);
            for step in 0..SHIFT_SIDE {
                let both = weight * weights[step];
                correlation.values[first + step][cell] = both * likeness(descriptor, others[step]);
                correlation.weights[first + step] += both;
            }
        }
    }
    correlation
}

/// From 0 for unrelated patches to 1 for equal, clear ones.
#[multiversion(targets("x86_64+avx2+popcnt+fma"))]
pub(crate) fn similarity(latent: Patch, print: Patch) -> f32 {
    let (mut sum, mut total) = (0.0, HALF_PATCH_WEIGHT);
    for first in (0..PATCH_SIDE * PATCH_SIDE).step_by(PATCH_SIDE) {
        let (ours, our_weights) = latent.0.run::<PATCH_SIDE>(latent.1 + offset(first, PATCH_REACH));
        let (others, weights) = print.0.run::<PATCH_SIDE>(print.1 + offset(first, PATCH_REACH));
        for step in 0..PATCH_SIDE {
            let both = our_weights[step] * weights[step];
            sum += both * likeness(ours[step], others[step]);
            total += both;
        }
    }
    sum / total
}

impl Correlation {
    /// Each shift of the print's patch, with the [`similarity`] that it gives.
    pub(crate) fn similarities(&self) -> impl Iterator<Item = (IVec2, f32)> {
        self.values.iter().zip(self.weights).enumerate().map(|(shift, (values, weight))| {
            (offset(shift, SHIFT_REACH), values.iter().sum::<f32>() / (weight + HALF_PATCH_WEIGHT))
        })
    }
}

pub(crate) struct PatchAligner(Model);

impl PatchAligner {
    pub fn bundled() -> Self {
        let file = include_bytes!("../../../models/patch_aligner.onnx");
        Self(Model::load(file, CORRELATION_SHAPE).expect("tests load these weights"))
    }

    /// Where the middle of the latent's patch lies, from the middle of the print's, and the turn
    /// that it needs, as a unit complex number.
    pub fn align(&self, latent: Patch, print: Patch) -> (Vec2, Vec2) {
        let correlation = correlate(latent, print);
        let output = self.0.run(correlation.values.as_flattened()).expect("the shape is fixed");
        (Vec2::from_slice(&output) * SHIFT_UNIT_PX, Vec2::from_angle(output[2] * TURN_UNIT_RAD))
    }
}
