//! Every tuning constant of matching. Distances between descriptors are differing bits, of 64.

/// Alignment leaves two prints of one finger within this of each other.
pub const MAX_SCALE_RATIO: f32 = 1.4;
pub const MAX_TURN_COS: f32 = 0.7;

/// Pairs of this many of the best correspondences propose a similarity transform.
pub const PROPOSERS: usize = 24;
/// This many of the best vote on each.
pub const VOTERS: usize = 64;
/// With less support a pair is given up at once: five impostors in six, and few mates that would pass.
pub const MIN_SUPPORT: f32 = 1.0;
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

/// How far mates stray under a dense warp.
pub const MINUTIA_DEVIATION_PX: f32 = 4.0;
pub const MINUTIA_DEVIATION_RAD: f32 = 0.25;

/// Matching without cells. Chosen on training prints, against our minutiae and NBIS's.
pub mod constellation {
    /// The neighbours that describe a minutia: a multiple of four.
    pub const NEIGHBOURS: usize = 8;
    /// A neighbour's mate lies within this, and this share of its distance, and this turn.
    pub const STAR_REACH_PX: f32 = 7.0;
    pub const STAR_REACH_SHARE: f32 = 0.25;
    pub const STAR_REACH_RAD: f32 = 0.7;
    /// The pairs that are grown, and how far their directions may differ.
    pub const ANCHORS: usize = 20;
    pub const MAX_ANCHOR_TURN_COS: f32 = 0.4;

    /// Deviations of the warp. A record is at true scale and a canvas is not, so the first is wide.
    pub const TURN_DEVIATION: f32 = 0.17;
    pub const SHEAR_DEVIATION: f32 = 0.025;
    pub const STRETCH_PX: f32 = 5.0;
    pub const STRETCH_REACH_PX: f32 = 90.0;
    /// Deviations of a minutia's place and direction under the true warp.
    pub const JITTER_PX: f32 = 3.1;
    pub const TWIST_RAD: f32 = 0.24;
    /// A mate is sought within this many deviations of its place, and within this turn.
    pub const GATE: f32 = 3.2;
    pub const MAX_TWIST_COS: f32 = 0.75;

    /// The log-odds of a perfect pair, before rarity; and the least that growth goes on for.
    pub const PAIR_LOG_ODDS: f32 = 7.0;
    pub const MIN_PAIR_LOG_ODDS: f32 = -1.0;
    /// Rarity is confidence over the count of minutiae within this reach, each above its floor.
    pub const CROWD_PX: f32 = 36.0;
    pub const CROWD_FLOOR: f32 = 2.0;
    pub const DOUBT_FLOOR: f32 = 0.6;
    /// Minutiae this near and this parallel can stand in for each other. Skin seldom has more such
    /// rivals than this, and a forged carpet does, so rarity falls steeply beyond.
    pub const RIVAL_PX: f32 = 60.0;
    pub const RIVAL_COS: f32 = 0.9;
    pub const USUAL_RIVALS: f32 = 6.0;
    pub const RIVALRY_POWER: i32 = 4;
    /// Confidences are raised to this mean, and each to this floor.
    pub const MIN_MEAN_CONFIDENCE: f32 = 0.5;
    pub const MIN_CONFIDENCE: f32 = 0.3;

    /// What a sure minutia without a mate takes from an anchor's log-odds.
    pub const MISS_COST: f32 = 0.2;
    /// A print is taken to fade out over this, on both sides of its outermost minutiae.
    pub const OUTLINE_EDGE_PX: f32 = 10.0;
    /// Minutiae this near share a ridge direction, and clash fully when they cross at this angle.
    pub const CLASH_PX: f32 = 30.0;
    pub const CLASH_RAD: f32 = 0.316;
}

/// A person's fingers resemble each other, so each further one counts for less than a fresh test.
pub const FURTHER_FINGER_SHARE: f32 = 0.8;
