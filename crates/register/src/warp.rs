//! From the latent's sheet to the print's.

use glam::{Affine2, Vec2};

use crate::pairs::Pair;
use crate::parameters::TURN_PRIOR_PX;
use crate::spline::Spline;

#[derive(Clone)]
pub(crate) struct Warp {
    /// A rotation and a shift, with what scale the stated resolutions leave.
    pub rigid: Affine2,
    pub spline: Spline,
}

impl Warp {
    /// By least squares.
    pub fn rigid(pairs: &[Pair]) -> Self {
        let total: f32 = pairs.iter().map(|pair| pair.weight).sum();
        let mean = |of: &dyn Fn(&Pair) -> Vec2| {
            pairs.iter().map(|pair| of(pair) * (pair.weight / total)).sum::<Vec2>()
        };
        let (from, to) = (mean(&|pair| pair.latent), mean(&|pair| pair.print));
        let prior = TURN_PRIOR_PX.powi(2);
        let cross = mean(&|pair| {
            let (arm, other) = (pair.latent - from, pair.print - to);
            Vec2::new(arm.dot(other), arm.perp_dot(other)) + pair.turn * prior
        });
        let spread = mean(&|pair| (pair.latent - from) * (pair.latent - from)).element_sum();
        let turn = cross / (spread + prior);
        let rigid = Affine2::from_cols(turn, turn.perp(), to - turn.rotate(from));
        Self { rigid, spline: Spline::flat(rigid) }
    }

    pub fn elastic(pairs: &[Pair]) -> Self {
        let Self { rigid, spline: flat } = Self::rigid(pairs);
        Self { rigid, spline: Spline::fit(pairs, rigid).unwrap_or(flat) }
    }

    /// The rotation and scale, as a complex number.
    pub fn turn(&self) -> Vec2 {
        self.rigid.x_axis
    }

    pub fn apply(&self, point: Vec2) -> Vec2 {
        self.spline.apply(point)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TURN: Vec2 = Vec2::new(-0.6, 0.8);

    fn pairs(points: impl Iterator<Item = Vec2>, place: impl Fn(Vec2) -> Vec2) -> Vec<Pair> {
        points
            .map(|latent| Pair { latent, print: place(latent), turn: TURN, weight: 0.5 })
            .collect()
    }

    #[test]
    fn the_spline_follows_a_stretch_past_a_stray_pair_and_can_be_undone() {
        let place = |point: Vec2| TURN.rotate(point) + (point / 60.0).map(f32::sin) * 5.0 + 300.0;
        let grid = (0..400).map(|at| Vec2::new((at % 20) as f32, (at / 20) as f32) * 16.0);
        let mut pairs = pairs(grid, place);
        pairs[210].print += 15.0;
        let (rigid, elastic) = (Warp::rigid(&pairs), Warp::elastic(&pairs));
        let worst = |warp: &Warp| {
            let misses =
                pairs.iter().map(|pair| warp.apply(pair.latent).distance(place(pair.latent)));
            misses.fold(0.0, f32::max)
        };
        assert!(worst(&rigid) > 5.0 && worst(&elastic) < 1.5, "{}", worst(&elastic));
        assert!(
            elastic.spline.undo(elastic.apply(Vec2::splat(99.0))).distance(Vec2::splat(99.0))
                < 0.05
        );
    }

    #[test]
    fn points_in_one_line_or_one_place_give_the_rigid_transform() {
        for step in [0.0, 5.0, 16.0] {
            let line = (0..9).map(|at| Vec2::new(0.6, 0.8) * step * at as f32);
            let warp = Warp::elastic(&pairs(line, |point| TURN.rotate(point)));
            assert!(warp.apply(Vec2::X * 50.0).distance(TURN * 50.0) < 0.1);
        }
    }
}
