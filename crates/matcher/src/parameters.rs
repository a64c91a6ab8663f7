//! Every tuning constant of matching. Distances between descriptors are differing bits, of 64.

/// Alignment leaves two prints of one finger within this of each other.
pub const MAX_SCALE_RATIO: f32 = 1.4;
pub const MAX_TURN_COS: f32 = 0.7;

/// Pairs of this many of the best correspondences propose a similarity transform.
pub const PROPOSERS: usize = 24;
/// This many of the best vote on each.
pub const VOTERS: usize = 64;
/// With less support a pair is hopeless, and is given up at once.
pub const MIN_SUPPORT: f32 = 0.0;
/// Two closer correspondences say too little of scale and angle.
pub const MIN_BASELINE_PX: f32 = 24.0;
/// A correspondence supports a transform that puts it this near.
pub const INLIER_PX: f32 = 16.0;
/// Nearest neighbours this far apart are no better than chance.
pub const CHANCE_BITS: f32 = 21.0;

/// Each round of elastic refinement looks one cell around, then smooths over this many cells.
pub const SMOOTHING_CELLS: [f32; 3] = [3.5, 2.8, 2.2];
/// A neighbour's pull falls by e for this many more differing bits.
pub const PULL_BITS: f32 = 2.5;
/// The pull of staying put, against cells of weight one that match perfectly.
pub const STIFFNESS: f32 = 0.02;

/// How far mates stray under a dense warp, and under an affine one.
pub const MINUTIA_DEVIATION_PX: f32 = 4.0;
pub const AFFINE_MINUTIA_DEVIATION_PX: f32 = 5.5;
pub const MINUTIA_DEVIATION_RAD: f32 = 0.25;
/// Without cells: the neighbours that describe a minutia, and the pairs tried as anchors.
pub const NEIGHBOURS: usize = 7;
pub const ANCHORS: usize = 6;
/// Without cells, a print is taken to reach this far beyond its minutiae.
pub const MINUTIA_REACH_PX: f32 = 26.0;

/// A person's fingers resemble each other, so each further one counts for less than a fresh test.
pub const FURTHER_FINGER_SHARE: f32 = 0.8;
