//! From two templates to a registration and a calibrated score.
//!
//! Dense cells find how one print lies on the other. Under that warp, cells, minutiae and the
//! embedding each give evidence, and their sum becomes a score: −10·log₁₀ of the share of impostor
//! pairs that reach it. Nothing here does I/O.

mod calibration;
mod constellation;
mod dense;
pub mod features;
mod fusion;
mod hamming;
mod minutiae;
mod parameters;
mod rigid;
mod warp;

use glam::Vec2;
use hoverprint_template::Template;
use serde::Serialize;

pub use calibration::add_calibration;
pub use hamming::{nearest, shortlist};

use calibration::Calibration;
use features::Measurement;

/// One false match in 10,000 comparisons.
pub const DEFAULT_THRESHOLD: f32 = 40.0;

pub struct Comparison {
    /// −10·log₁₀ of the false-match rate, over all fingers.
    pub score: f32,
    /// The fingers that were paired, best first.
    pub fingers: Vec<FingerComparison>,
}

pub struct FingerComparison {
    pub probe_finger: usize,
    pub reference_finger: usize,
    pub score: f32,
    pub evidence: Evidence,
    /// The minutiae that correspond, on the probe's canvas and on the reference's.
    pub points: Vec<[Vec2; 2]>,
}

/// What each matcher adds to the log-odds of a match.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Evidence {
    pub embedding: f32,
    pub dense: f32,
    pub minutiae: f32,
    /// Falls as the warp grows less plausible.
    pub warp: f32,
}

impl Evidence {
    /// Fingers that do not register have only the embedding's evidence.
    pub fn is_registered(&self) -> bool {
        self.warp != 0.0
    }
}

/// Pairs the fingers of two templates and fuses their scores. Templates of different descriptor
/// spaces, or of a space that has no calibration, are compared by minutiae alone.
pub fn compare(probe: &Template, reference: &Template) -> Comparison {
    let fused = Calibration::of_space(probe.space).filter(|_| probe.space == reference.space);
    let (shares_space, calibration) =
        (fused.is_some(), fused.unwrap_or(Calibration::minutiae_only()));
    let pairs = fusion::possible_pairs(probe, reference).into_iter().map(
        |[probe_finger, reference_finger]| {
            let fingers = [&probe.fingers[probe_finger], &reference.fingers[reference_finger]];
            let Measurement { features, points } = features::measure(fingers, shares_space);
            let evidence = calibration.weigh(&features);
            let score = calibration.score(&evidence, [probe.kind, reference.kind]);
            FingerComparison { probe_finger, reference_finger, score, evidence, points }
        },
    );
    fusion::fuse(pairs.collect())
}

/// The score that keeps the chance of any false match among `comparisons` below the rate.
pub fn threshold_for(false_match_rate: f64, comparisons: usize) -> f32 {
    (-10.0 * (false_match_rate / comparisons.max(1) as f64).log10()) as f32
}
