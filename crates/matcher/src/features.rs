//! What is measured of two registered fingers. Training fits a weight to each number.

use glam::{Affine2, Vec2};
use hoverprint_template::{Embedding, Finger};
use serde::{Deserialize, Serialize};

use crate::constellation;
use crate::dense::{self, Grid};
use crate::minutiae::{Point, pair};
use crate::parameters::{AFFINE_MINUTIA_DEVIATION_PX, MINUTIA_DEVIATION_PX, MINUTIA_REACH_PX};
use crate::warp::Warp;

/// The histogram of distances between cells has a knot every few differing bits.
pub(crate) const DISTANCE_KNOTS: usize = 7;
pub(crate) const FIRST_KNOT_BITS: f32 = 8.0;
pub(crate) const DISTANCE_KNOT_BITS: f32 = 4.0;

/// All zero but the embedding when the fingers do not register.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Features {
    /// The cosine between the embeddings.
    pub embedding: [f32; 1],
    /// Histograms of distances, for doubtful and for reliable cells.
    pub dense: [[f32; DISTANCE_KNOTS]; 2],
    /// The likeness of pairs, that times their confidence, and the confidence that lies in the
    /// overlap without a pair.
    pub minutiae: [f32; 3],
    /// The squares of the logarithm of the scale, of the angle and of the shear; the mean stretch;
    /// and one if there is a warp at all.
    pub warp: [f32; 5],
}

#[derive(Default)]
pub struct Measurement {
    pub features: Features,
    pub points: Vec<[Vec2; 2]>,
}

/// Registers a probe on a reference, and measures how well they agree.
pub fn measure(fingers: [&Finger; 2], shares_space: bool) -> Measurement {
    let minutiae =
        fingers.map(|finger| finger.minutiae.iter().map(Point::from).collect::<Vec<_>>());
    let mut measurement = Measurement::default();
    if let (true, [Some(probe), Some(reference)]) =
        (shares_space, fingers.map(|finger| finger.descriptors.as_ref()))
    {
        let differing = probe.embedding.distance(&reference.embedding) as f32;
        measurement.features.embedding = [1.0 - 2.0 * differing / Embedding::BITS as f32];
        let grids = [Grid::new(&probe.cells), Grid::new(&reference.cells)];
        if let Some(warp) = dense::register(&grids[0], &grids[1]) {
            let (histograms, stretch_px) = dense::agreement(&grids[0], &grids[1], &warp);
            measurement.features.dense = histograms;
            measurement.features.warp = warp_features(&warp.affine, stretch_px);
            measurement.add_minutiae(&minutiae, &warp, MINUTIA_DEVIATION_PX, |side, point| {
                grids[side].weight_at(point)
            });
        }
    } else if let Some(warp) = constellation::register(&minutiae[0], &minutiae[1]) {
        let covers = |side: usize, point: Vec2| {
            minutiae[side].iter().any(|other| other.place.distance(point) < MINUTIA_REACH_PX)
        };
        measurement.features.warp = warp_features(&warp.affine, 0.0);
        measurement.add_minutiae(&minutiae, &warp, AFFINE_MINUTIA_DEVIATION_PX, |side, point| {
            covers(side, point).into()
        });
    }
    measurement
}

impl Measurement {
    /// `clarity` tells how surely a side would show a minutia at a point of its canvas.
    fn add_minutiae(
        &mut self,
        [probe, reference]: &[Vec<Point>; 2],
        warp: &Warp,
        deviation_px: f32,
        clarity: impl Fn(usize, Vec2) -> f32,
    ) {
        let pairing = pair(probe, reference, warp, deviation_px);
        let probe_from_reference = warp.affine.inverse();
        let unpaired = |point: &Point, side: usize| {
            let link =
                pairing.links.iter().find(|link| [link.probe, link.reference][side] == point.place);
            point.confidence.powi(2) * (1.0 - link.map_or(0.0, |link| link.weight.sqrt()))
        };
        let missed: f32 = probe
            .iter()
            .map(|point| unpaired(point, 0) * clarity(1, warp.apply(point.place)))
            .sum();
        let surplus: f32 = reference
            .iter()
            .map(|point| {
                unpaired(point, 1) * clarity(0, probe_from_reference.transform_point2(point.place))
            })
            .sum();
        self.features.minutiae = [
            pairing.links.iter().map(|link| link.weight).sum(),
            pairing.confident,
            missed + surplus,
        ];
        self.points = pairing.links.iter().map(|link| [link.probe, link.reference]).collect();
    }
}

fn warp_features(affine: &Affine2, stretch_px: f32) -> [f32; 5] {
    let turn = (affine.x_axis - affine.y_axis.perp()) / 2.0;
    let shear = (affine.x_axis + affine.y_axis.perp()) / 2.0;
    [
        turn.length().max(0.1).ln().powi(2),
        turn.to_angle().powi(2),
        shear.length_squared(),
        stretch_px,
        1.0,
    ]
}
