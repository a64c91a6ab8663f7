//! Where the probe's minutiae land on the reference, given the pairs so far: a Gaussian process
//! over complex numbers, whose prior is a similarity, a slight shear and a smooth stretch.

use glam::Vec2;

use super::anchors::conjugate;
use crate::minutiae::Point;
use crate::parameters::constellation::*;

pub(super) struct Skin {
    /// The probe's minutiae, from the anchor.
    arms: Vec<Vec2>,
    /// The expected place of each minutia, and last the expected rotation and scale.
    means: Vec<Vec2>,
    /// Along each axis, with a minutia's own jitter.
    pub variances_px2: Vec<f32>,
    /// The Cholesky factor of the covariance: a column, as long as `means`, for each pair.
    factor: Vec<Vec2>,
}

impl Skin {
    /// Turned by `turn` and moved so that `from` lands near `to`.
    pub fn new(probe: &[Point], from: Vec2, to: Vec2, turn: Vec2) -> Self {
        let arms: Vec<_> = probe.iter().map(|point| point.place - from).collect();
        let means = arms.iter().map(|arm| to + turn.rotate(*arm)).chain([turn]).collect();
        let variance = |&arm| covariance(arm, arm).x + JITTER_PX.powi(2);
        Self { variances_px2: arms.iter().map(variance).collect(), arms, means, factor: Vec::new() }
    }

    pub fn place(&self, index: usize) -> Vec2 {
        self.means[index]
    }

    pub fn turn(&self) -> Vec2 {
        self.means[self.arms.len()]
    }

    /// Learns that the minutia of this index was found at `place`.
    pub fn pin(&mut self, index: usize, place: Vec2) {
        let (arm, length, start) = (self.arms[index], self.means.len(), self.factor.len());
        self.factor.extend(self.arms.iter().map(|&other| covariance(other, arm)));
        self.factor.push(TURN_DEVIATION.powi(2) * conjugate(arm));
        let (earlier, column) = self.factor.split_at_mut(start);
        for earlier in earlier.chunks_exact(length) {
            let share = conjugate(earlier[index]);
            column
                .iter_mut()
                .zip(earlier)
                .for_each(|(value, known)| *value -= share.rotate(*known));
        }
        let gain = self.variances_px2[index].sqrt().recip();
        let surprise = (place - self.means[index]) * gain;
        for (value, mean) in column.iter_mut().zip(&mut self.means) {
            *value *= gain;
            *mean += surprise.rotate(*value);
        }
        for (variance, value) in self.variances_px2.iter_mut().zip(column) {
            *variance = (*variance - value.length_squared()).max(JITTER_PX.powi(2));
        }
    }
}

#[inline]
fn covariance(a: Vec2, b: Vec2) -> Vec2 {
    /// Anything much wider than the jitter leaves the shift to the first pair.
    const SHIFT_PX: f32 = 30.0;
    let product = a.rotate(conjugate(b));
    let stretch = STRETCH_PX / (1.0 + a.distance_squared(b) / STRETCH_REACH_PX.powi(2));
    TURN_DEVIATION.powi(2) * product
        + SHEAR_DEVIATION.powi(2) * conjugate(product)
        + Vec2::X * (SHIFT_PX.powi(2) + stretch * stretch)
}
