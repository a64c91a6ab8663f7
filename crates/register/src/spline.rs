//! The smoothing thin-plate spline that follows the skin's stretch.

use glam::{Affine2, Mat2, Vec2};
use nalgebra::DMatrix;

use crate::pairs::Pair;
use crate::parameters::*;

/// Keeps the equations well conditioned.
const UNIT_PX: f32 = 64.0;

/// Takes `p` to `affine·p + Σ weight·r²·ln r`, where `r = |p − control| / unit_px`.
#[derive(Clone, serde::Serialize)]
pub struct Spline {
    #[serde(serialize_with = "crate::registration::rows")]
    pub affine: Affine2,
    pub unit_px: f32,
    pub controls: Vec<Vec2>,
    pub weights: Vec<Vec2>,
}

impl Spline {
    pub(crate) fn flat(affine: Affine2) -> Self {
        Self { affine, unit_px: UNIT_PX, controls: Vec::new(), weights: Vec::new() }
    }

    /// Fitted twice, the second time with less regard for the pairs that it missed. Points in one
    /// line have no spline.
    pub(crate) fn fit(pairs: &[Pair], rigid: Affine2) -> Option<Self> {
        let shape = Self { controls: spread_out(pairs), ..Self::flat(rigid) };
        let terms = pairs.iter().flat_map(|pair| shape.terms(pair.latent));
        let terms = DMatrix::from_iterator(shape.controls.len() + 3, pairs.len(), terms);
        let first = shape.solve(pairs, &terms, |pair| pair.weight)?;
        shape.solve(pairs, &terms, |pair| {
            let miss = first.apply(pair.latent).distance(pair.print) / OUTLIER_PX;
            pair.weight / (1.0 + miss.powi(4))
        })
    }

    pub fn apply(&self, point: Vec2) -> Vec2 {
        let bends =
            self.weights.iter().zip(self.kernels(point)).map(|(weight, bend)| weight * bend);
        self.affine.transform_point2(point) + bends.sum::<Vec2>()
    }

    /// The stretch is small and smooth, so two steps undo it.
    pub fn undo(&self, point: Vec2) -> Vec2 {
        let back = self.affine.inverse();
        let step = |guess: Vec2, _| guess + back.transform_vector2(point - self.apply(guess));
        (0..2).fold(back.transform_point2(point), step)
    }

    /// The same map, with other coordinates at each end. Neither change may shear.
    pub(crate) fn between(&self, from: Affine2, to: Affine2) -> Self {
        Self {
            affine: to * self.affine * from.inverse(),
            unit_px: self.unit_px * from.x_axis.length(),
            controls: self.controls.iter().map(|point| from.transform_point2(*point)).collect(),
            weights: self.weights.iter().map(|weight| to.transform_vector2(*weight)).collect(),
        }
    }

    fn kernels(&self, point: Vec2) -> impl Iterator<Item = f32> {
        self.controls.iter().map(move |control| {
            let squared = control.distance_squared(point) / self.unit_px.powi(2);
            0.5 * squared * (squared + 1e-9).ln()
        })
    }

    /// The kernels, then the affine part around the first control point.
    fn terms(&self, point: Vec2) -> impl Iterator<Item = f32> {
        self.kernels(point).chain(((point - self.controls[0]) / UNIT_PX).extend(1.0).to_array())
    }

    /// Least squares plus the bending energy, for what this flat spline leaves. Three more
    /// equations keep the kernels from holding an affine part.
    fn solve(
        &self,
        pairs: &[Pair],
        terms: &DMatrix<f32>,
        weight: impl Fn(&Pair) -> f32,
    ) -> Option<Self> {
        let (radial, count) = (self.controls.len(), terms.nrows());
        let mut weighted = terms.clone();
        let mut misses = DMatrix::zeros(pairs.len(), 2);
        for (index, pair) in pairs.iter().enumerate() {
            weighted.column_mut(index).scale_mut(weight(pair));
            let miss = pair.print - self.affine.transform_point2(pair.latent);
            (misses[(index, 0)], misses[(index, 1)]) = miss.into();
        }
        let mut system = (&weighted * terms.transpose()).resize(count + 3, count + 3, 0.0);
        for (row, control) in self.controls.iter().enumerate() {
            for (column, term) in self.terms(*control).enumerate() {
                if column < radial {
                    system[(row, column)] += BENDING * term;
                } else {
                    (system[(row, column + 3)], system[(column + 3, row)]) = (term, term);
                }
            }
        }
        (radial..radial + 2).for_each(|linear| system[(linear, linear)] += SHEARING);

        let solved = system.lu().solve(&(weighted * misses).resize(count + 3, 2, 0.0))?;
        let found = |term| Vec2::new(solved[(term, 0)], solved[(term, 1)]);
        let shear = Mat2::from_cols(found(radial), found(radial + 1)) / UNIT_PX;
        let affine = Affine2::from_mat2_translation(
            self.affine.matrix2 + shear,
            self.affine.translation + found(radial + 2) - shear * self.controls[0],
        );
        let weights = (0..radial).map(found).collect();
        (affine.is_finite() && affine.matrix2.determinant() > 0.0).then(|| Self {
            affine,
            weights,
            ..self.clone()
        })
    }
}

/// Points of the latent, each as far as can be from those before it.
fn spread_out(pairs: &[Pair]) -> Vec<Vec2> {
    let mut gaps = vec![f32::MAX; pairs.len()];
    let mut controls = Vec::new();
    while let Some((pair, &gap)) = pairs.iter().zip(&gaps).max_by(|a, b| a.1.total_cmp(b.1))
        && gap >= CONTROL_SPACING_PX
        && controls.len() < MAX_CONTROLS
    {
        controls.push(pair.latent);
        for (gap, other) in gaps.iter_mut().zip(pairs) {
            *gap = gap.min(other.latent.distance(pair.latent));
        }
    }
    controls
}
