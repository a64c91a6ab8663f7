//! The thin-plate spline that unrolls a curved finger. Points are canvas pixels from its middle.

use std::sync::LazyLock;

use glam::Vec2;
use nalgebra::{DMatrix, DVector};

const SIDE: usize = 4;
pub const CONTROL_POINTS: usize = SIDE * SIDE;
/// The outermost control points.
const REACH_PX: Vec2 = Vec2::new(105.0, 150.0);
const TERMS: usize = CONTROL_POINTS + 3;

/// Turns the control points' displacements into the weights of [`terms`].
static WEIGHTS_FROM_DISPLACEMENTS: LazyLock<DMatrix<f32>> = LazyLock::new(|| {
    let system = DMatrix::from_fn(TERMS, TERMS, |row, column| match row.min(column) {
        control @ ..CONTROL_POINTS => terms(control_point(control))[row.max(column)],
        _ => 0.0,
    });
    let inverse = system.try_inverse().expect("the control points are not on one line");
    inverse.columns(0, CONTROL_POINTS).into_owned()
});

fn control_point(index: usize) -> Vec2 {
    let place = Vec2::new((index % SIDE) as f32, (index / SIDE) as f32);
    (place / (SIDE - 1) as f32 * 2.0 - 1.0) * REACH_PX
}

/// The radial kernel of each control point, then the affine part.
fn terms(point: Vec2) -> DVector<f32> {
    let radial = (0..CONTROL_POINTS).map(|index| {
        let squared = ((point - control_point(index)) / REACH_PX.y).length_squared();
        squared * (squared + 1e-9).ln()
    });
    DVector::from_iterator(TERMS, radial.chain((point / REACH_PX.y).extend(1.0).to_array()))
}

/// How far each control point moves, row by row.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spline(pub [Vec2; CONTROL_POINTS]);

impl Spline {
    /// A function from a point to its displacement.
    pub fn field(&self) -> impl Fn(Vec2) -> Vec2 {
        let weights: [Vec2; TERMS] = std::array::from_fn(|term| {
            WEIGHTS_FROM_DISPLACEMENTS
                .row(term)
                .iter()
                .zip(self.0)
                .map(|(share, moved)| share * moved)
                .sum()
        });
        let is_flat = self.0 == Self::default().0;
        move |point| {
            if is_flat {
                Vec2::ZERO
            } else {
                terms(point).iter().zip(weights).map(|(term, weight)| term * weight).sum()
            }
        }
    }

    /// The least-squares fit to pairs of a point and its displacement.
    pub fn fit(samples: &[[Vec2; 2]]) -> Self {
        // Holds control points that no sample is near.
        const STIFFNESS: f32 = 0.02;
        let terms: Vec<_> = samples.iter().map(|[point, _]| terms(*point)).collect();
        let shares = WEIGHTS_FROM_DISPLACEMENTS.tr_mul(&DMatrix::from_columns(&terms));
        let targets = DMatrix::from_fn(samples.len(), 2, |sample, axis| samples[sample][1][axis]);
        let normal = &shares * shares.transpose()
            + DMatrix::identity(CONTROL_POINTS, CONTROL_POINTS) * STIFFNESS;
        let solved =
            normal.cholesky().expect("stiffness keeps it positive").solve(&(shares * targets));
        Self(std::array::from_fn(|index| Vec2::new(solved[(index, 0)], solved[(index, 1)])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spline_passes_through_its_control_points_and_fitting_finds_them() {
        let spline = Spline(std::array::from_fn(|index| Vec2::from_angle(index as f32) * 9.0));
        let grid = (0..400)
            .map(|at| (Vec2::new((at % 20) as f32, (at / 20) as f32) / 9.5 - 1.0) * REACH_PX);
        let samples: Vec<_> = grid.map(|point| [point, spline.field()(point)]).collect();
        let fitted = Spline::fit(&samples);
        for (index, displacement) in spline.0.into_iter().enumerate() {
            assert!(spline.field()(control_point(index)).distance(displacement) < 0.01);
            assert!(fitted.0[index].distance(displacement) < 0.3);
        }
    }
}
