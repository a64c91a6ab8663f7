//! The ridges themselves, once the warp is right to within one of them: their phase moves it the
//! last pixel, and shows whether they stay in step, as only those of one finger do.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2, Vec4, Vec4Swizzles};
use hoverprint_raster::Plane;
use hoverprint_template::{CELL_PX, RIDGE_PERIOD_PX};

const RADIANS_A_PIXEL: f32 = TAU / RIDGE_PERIOD_PX;

/// The summed correlation of the ridges; then its size whatever the phase, within each cell and
/// across its neighbours.
pub(crate) type RidgeEvidence = [f32; 3];

/// For each cell, the latent's correlation with the print's ridges, and with those ridges moved a
/// quarter of their period, as a vector across them.
pub(crate) struct Phases([Plane; 3]);

impl Phases {
    /// `latent` is warped onto the print, with its first cell on the print's cell `corner`.
    pub fn new(latent: &Plane, print: &Plane, corner: IVec2, weights: &Plane) -> Self {
        let [left, top] = corner.to_array().map(|cell| cell as usize * CELL_PX);
        let mut sums = weights.map(|_| Vec4::ZERO);
        let row = |y: usize| &print.values[y.min(print.height - 1) * print.width..][..print.width];
        for (y, ours) in latent.values.chunks_exact(latent.width).enumerate() {
            let (above, level, below) = (row((top + y).max(1) - 1), row(top + y), row(top + y + 1));
            for (column, run) in ours.chunks_exact(CELL_PX).enumerate() {
                let products = run.iter().zip(left + column * CELL_PX..).map(|(&value, x)| {
                    let across = level[(x + 1).min(print.width - 1)] - level[x.max(1) - 1];
                    Vec4::new(level[x], across, below[x] - above[x], value) * value
                });
                sums[(column, y / CELL_PX)] += products.sum::<Vec4>();
            }
        }
        let slope = 2.0 * RADIANS_A_PIXEL.sin();
        let cells = sums.zip(weights, |sum, weight| {
            sum.xyz() * (weight / (CELL_PX * CELL_PX) as f32) / glam::Vec3::new(1.0, slope, slope)
        });
        Self([0, 1, 2].map(|part| cells.map(|cell| cell[part])))
    }

    /// For each cell, judged over those around it: how far the latent must move, and how sure that is.
    pub fn pulls(&self, sigma_cells: f32) -> Plane<(Vec2, f32)> {
        let [in_step, x, y] = self.0.each_ref().map(|plane| plane.blurred(sigma_cells));
        in_step.zip(&x.zip(&y, Vec2::new), |in_step, across| {
            let lag_px = across.length().atan2(in_step) / RADIANS_A_PIXEL;
            (across.normalize_or_zero() * lag_px, across.extend(in_step).length())
        })
    }

    pub fn evidence(&self) -> RidgeEvidence {
        let coherence = |sigma| self.pulls(sigma).values.iter().map(|(_, sure)| sure).sum();
        [self.0[0].values.iter().sum(), coherence(0.0), coherence(0.8)]
    }
}
