//! From features to evidence, and from evidence to a false-match rate. Training writes the file.

use std::sync::LazyLock;

use hoverprint_template::Kind;
use serde::Deserialize;

use crate::Evidence;
use crate::features::Features;

#[derive(Deserialize)]
pub(crate) struct Calibration {
    weights: Features,
    /// For none, one and two photos in the pair: rising knots of evidence and score.
    curves: [Vec<[f32; 2]>; 3],
}

#[derive(Deserialize)]
struct File {
    fused: Calibration,
    minutiae_only: Calibration,
}

impl Calibration {
    pub fn shipped(shares_space: bool) -> &'static Self {
        static FILE: LazyLock<File> = LazyLock::new(|| {
            serde_json::from_str(include_str!("../../../models/calibration.json"))
                .expect("tests read this file")
        });
        if shares_space { &FILE.fused } else { &FILE.minutiae_only }
    }

    pub fn weigh(&self, features: &Features) -> Evidence {
        let dot = |values: &[f32], weights: &[f32]| {
            values.iter().zip(weights).map(|(value, weight)| value * weight).sum()
        };
        Evidence {
            embedding: dot(&features.embedding, &self.weights.embedding),
            dense: dot(features.dense.as_flattened(), self.weights.dense.as_flattened()),
            minutiae: dot(&features.minutiae, &self.weights.minutiae),
            warp: dot(&features.warp, &self.weights.warp),
        }
    }

    /// Linear between the knots, and beyond the last two.
    pub fn score(&self, evidence: &Evidence, kinds: [Kind; 2]) -> f32 {
        // Fingers that do not register have no warp, and no claim to be alike.
        if evidence.warp == 0.0 {
            return 0.0;
        }
        let total = evidence.embedding + evidence.dense + evidence.minutiae + evidence.warp;
        let curve = &self.curves[kinds.iter().filter(|&&kind| kind == Kind::Photo).count()];
        let upper =
            curve.partition_point(|[evidence, _]| *evidence < total).clamp(1, curve.len() - 1);
        let ([low, low_score], [high, high_score]) = (curve[upper - 1], curve[upper]);
        (low_score + (high_score - low_score) * (total - low) / (high - low)).max(0.0)
    }
}
