//! What is measured of two registered fingers. Training fits a weight to each number.

use glam::{Affine2, Vec2};
use hoverprint_template::{Descriptors, Embedding, Finger};
use serde::{Deserialize, Serialize};

use crate::constellation;
use crate::dense::{self, Grid};
use crate::minutiae::{Point, pair};
pub use crate::warp::Warp;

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
    /// overlap without a pair, and the number that lie there. Without cells, the
    /// constellation's evidence.
    pub minutiae: [f32; 4],
    /// The squares of the logarithm of the scale, of the angle and of the shear; the mean stretch;
    /// the support of the rough transform; and one if there is a warp at all.
    pub warp: [f32; 6],
}

#[derive(Default)]
pub struct Measurement {
    pub features: Features,
    pub points: Vec<[Vec2; 2]>,
}

/// How one finger's canvas lies on another's, by their cells.
pub fn register(probe: &Descriptors, reference: &Descriptors) -> Option<Warp> {
    let (affine, _) = dense::roughly(&probe.cells, &reference.cells)?;
    Some(dense::precisely(&Grid::new(&probe.cells), &Grid::new(&reference.cells), affine))
}

/// Registers a probe on a reference, and measures how well they agree.
pub fn measure(fingers: [&Finger; 2], shares_space: bool) -> Measurement {
    let minutiae = || fingers.map(|finger| finger.minutiae.iter().map(Point::from).collect());
    let mut measurement = Measurement::default();
    match fingers.map(|finger| finger.descriptors.as_ref().filter(|_| shares_space)) {
        [Some(probe), Some(reference)] => measurement.add_cells(probe, reference, minutiae),
        _ => measurement.add_constellation(&minutiae()),
    }
    measurement
}

impl Measurement {
    fn add_cells(
        &mut self,
        probe: &Descriptors,
        reference: &Descriptors,
        minutiae: impl Fn() -> [Vec<Point>; 2],
    ) {
        let differing = probe.embedding.distance(&reference.embedding) as f32;
        self.features.embedding = [1.0 - 2.0 * differing / Embedding::BITS as f32];
        let Some((affine, support)) = dense::roughly(&probe.cells, &reference.cells) else {
            return;
        };
        let grids = [Grid::new(&probe.cells), Grid::new(&reference.cells)];
        let warp = dense::precisely(&grids[0], &grids[1], affine);
        let (histograms, stretch_px) = dense::agreement(&grids[0], &grids[1], &warp);
        self.features.dense = histograms;
        self.features.warp = warp_features(&affine, stretch_px, support);
        self.add_minutiae(&minutiae(), &warp, |side, point| grids[side].weight_at(point));
    }

    fn add_constellation(&mut self, [probe, reference]: &[Vec<Point>; 2]) {
        let Some(found) = constellation::register(probe, reference) else { return };
        let similarity = Affine2::from_cols(found.turn, found.turn.perp(), Vec2::ZERO);
        self.features.warp = warp_features(&similarity, 0.0, 0.0);
        self.features.minutiae = found.evidence;
        self.points = found.points;
    }

    /// `clarity` tells how surely a side would show a minutia at a point of its canvas.
    fn add_minutiae(
        &mut self,
        [probe, reference]: &[Vec<Point>; 2],
        warp: &Warp,
        clarity: impl Fn(usize, Vec2) -> f32,
    ) {
        let pairing = pair(probe, reference, warp);
        let probe_from_reference = warp.affine.inverse();
        let sides = [(0, probe), (1, reference)].into_iter();
        let (mut unpaired, mut present) = (0.0, 0.0);
        for (side, point) in
            sides.flat_map(|(side, points)| points.iter().map(move |point| (side, point)))
        {
            let across = if side == 0 {
                warp.apply(point.place)
            } else {
                probe_from_reference.transform_point2(point.place)
            };
            let link =
                pairing.links.iter().find(|link| [link.probe, link.reference][side] == point.place);
            let visible = clarity(1 - side, across);
            unpaired += visible
                * point.confidence.powi(2)
                * (1.0 - link.map_or(0.0, |link| link.weight.sqrt()));
            present += visible;
        }
        let paired = pairing.links.iter().map(|link| link.weight).sum();
        self.features.minutiae = [paired, pairing.confident, unpaired, present];
        self.points = pairing.links.iter().map(|link| [link.probe, link.reference]).collect();
    }
}

fn warp_features(affine: &Affine2, stretch_px: f32, support: f32) -> [f32; 6] {
    let turn = (affine.x_axis - affine.y_axis.perp()) / 2.0;
    let shear = (affine.x_axis + affine.y_axis.perp()) / 2.0;
    [
        turn.length().max(0.1).ln().powi(2),
        turn.to_angle().powi(2),
        shear.length_squared(),
        stretch_px,
        support,
        1.0,
    ]
}
