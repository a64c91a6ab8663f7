//! From features to evidence, and from evidence to a false-match rate. Training writes the file.

use std::sync::{LazyLock, PoisonError, RwLock};

use hoverprint_template::{DescriptorSpace, Kind};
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
    space: DescriptorSpace,
    fused: Calibration,
    minutiae_only: Calibration,
}

static SHIPPED: LazyLock<File> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../models/calibration.json")).expect("tests read it")
});
/// A calibration is a fact about its space, so one list serves the whole process.
static ADDED: RwLock<Vec<(DescriptorSpace, &Calibration)>> = RwLock::new(Vec::new());

/// Makes [`crate::compare`] use the descriptors of other weights than the shipped ones, given the
/// `calibration.json` that training wrote beside them. Returns the space that it is for.
pub fn add_calibration(json: &[u8]) -> Result<DescriptorSpace, serde_json::Error> {
    let File { space, fused, .. } = serde_json::from_slice(json)?;
    let rises = |curve: &Vec<[f32; 2]>| {
        curve.len() > 1 && curve.is_sorted_by(|a, b| a[0] < b[0] && a[1] <= b[1])
    };
    if !fused.curves.iter().all(rises) {
        return Err(serde::de::Error::custom("a calibration curve does not rise"));
    }
    ADDED.write().unwrap_or_else(PoisonError::into_inner).push((space, Box::leak(fused.into())));
    Ok(space)
}

impl Calibration {
    pub fn of_space(space: DescriptorSpace) -> Option<&'static Self> {
        let added = ADDED.read().unwrap_or_else(PoisonError::into_inner);
        let added = added.iter().rev().find(|(known, _)| *known == space).map(|(_, found)| *found);
        added.or((space == SHIPPED.space).then_some(&SHIPPED.fused))
    }

    pub fn minutiae_only() -> &'static Self {
        &SHIPPED.minutiae_only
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
        if !evidence.is_registered() {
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
