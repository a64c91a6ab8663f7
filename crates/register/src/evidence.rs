//! How well two prints agree under a warp, as the log-odds of one finger against two.

use std::f32::consts::LN_10;

use glam::{IVec2, Vec2};
use hoverprint_extract::cell_at;
use hoverprint_template::CELL_PX;
use multiversion::multiversion;

use crate::grid::Grid;
use crate::parameters::*;
use crate::ridges::RidgeEvidence;
use crate::view::View;
use crate::warp::Warp;

/// A soft histogram of the distances between the cells that overlap, by their weights.
pub(crate) struct CellEvidence(pub [f32; DISTANCE_KNOTS]);

impl CellEvidence {
    pub fn new(view: &View, print: &Grid, warp: &Warp) -> Self {
        let mut histogram = [0.0; DISTANCE_KNOTS];
        for cell in view.grid.cells() {
            let (descriptor, weight) = view.grid.get(cell);
            let (bits, trust) = distance_at(descriptor, print, warp.apply(view.place(cell)));
            let knot =
                ((bits - FIRST_KNOT_BITS) / KNOT_BITS).clamp(0.0, DISTANCE_KNOTS as f32 - 1.001);
            histogram[knot as usize] += weight * trust * (1.0 - knot.fract());
            histogram[knot as usize + 1] += weight * trust * knot.fract();
        }
        Self(histogram)
    }
}

/// The differing bits and the print's weight, interpolated between the four cells around a point.
#[multiversion(targets("x86_64+avx2+popcnt+fma"))]
fn distance_at(descriptor: u64, print: &Grid, point: Vec2) -> (f32, f32) {
    let place = cell_at(point, CELL_PX);
    let (mut bits, mut trust) = (0.0, 0.0);
    for corner in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|step| place.floor() + step) {
        let cell: IVec2 = corner.as_ivec2();
        let share = (1.0 - (corner - place).abs()).element_product() * print.weight(cell);
        if share > 0.0 {
            bits += share * (descriptor ^ print.get(cell).0).count_ones() as f32;
            trust += share;
        }
    }
    (bits / (trust + 1e-9), trust)
}

pub(crate) fn dense_odds(cells: &CellEvidence) -> f32 {
    DENSE_BIAS + dot(&cells.0, &DENSE_CELL_WEIGHTS)
}

pub(crate) fn full_odds(cells: &CellEvidence, ridges: &RidgeEvidence) -> f32 {
    FULL_BIAS + dot(&cells.0, &FULL_CELL_WEIGHTS) + dot(ridges, &FULL_RIDGE_WEIGHTS)
}

/// 10·log₁₀(1 + odds), which is never negative and keeps the order of long odds.
pub(crate) fn score(log_odds: f32) -> f32 {
    (log_odds.max(0.0) + (-log_odds.abs()).exp().ln_1p()) * 10.0 / LN_10
}

fn dot<const N: usize>(values: &[f32; N], weights: &[f32; N]) -> f32 {
    values.iter().zip(weights).map(|(value, weight)| value * weight).sum()
}
