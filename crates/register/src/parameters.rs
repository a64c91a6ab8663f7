//! Every tuning constant of registration. Lengths are pixels of a sheet, where ridges lie about 6
//! apart.

/// 6 inches: more than a palm.
pub const MAX_SHEET_PX: f32 = 2000.0;
/// Cells at a tile's edge see too little, so tiles overlap by twice this.
pub const TILE_MARGIN_CELLS: usize = 2;
/// Cells that the describer trusts less are dropped.
pub const MIN_RELIABILITY: f32 = 0.04;
/// An image with less summed weight in its cells shows no print.
pub const MIN_WEIGHT: f32 = 6.0;

/// The describer tolerates half the step between two of a latent's views.
pub const TURNS: usize = 16;
/// An ordinary template is scaled to its own ridge period, so a latent's is kept at these sizes.
pub const ZOOMS: [f32; 3] = [1.0, 0.88, 1.13];
/// The views look at the place that has the most weight within about this many cells.
pub const FOCUS_CELLS: f32 = 8.0;

/// The distance between sampled points: the paper's 24 px at 500 ppi.
pub const SAMPLING_CELLS: usize = 2;
/// Pairs of less similar patches are dropped.
pub const MIN_SIMILARITY: f32 = 0.1;
/// A pair of points is kept if it is among this many best of each of the two.
pub const MUTUAL_NEIGHBOURS: usize = 4;
/// The coarse stage aligns this many of the best pairs.
pub const COARSE_PAIRS: usize = 160;
/// The precise stage keeps this many, which bounds its graph.
pub const PRECISE_PAIRS: usize = 400;
/// The coarse stage hands on this many groups of pairs, since the largest is not always right.
pub const HYPOTHESES: usize = 4;
/// Patches of the same finger differ by fewer bits a cell, of 64.
pub const CHANCE_BITS: f32 = 30.0;
/// A patch with this much summed weight counts half.
pub const HALF_PATCH_WEIGHT: f32 = 3.0;

/// How far two pairs may disagree on the line between them: pixels, and a share of its length
/// along it and across it.
pub const SLACK_PX: f32 = 9.0;
pub const SLACK_ALONG: f32 = 0.13;
pub const SLACK_ACROSS: f32 = 0.33;
pub const POWER_ITERATIONS: usize = 12;
/// A pair joins a group if its mean affinity with the members is above this.
pub const MIN_AFFINITY: f32 = 0.3;
pub const MIN_PAIRS: usize = 3;

/// The spline's control points are at least this far apart, and at most this many.
pub const CONTROL_SPACING_PX: f32 = 28.0;
pub const MAX_CONTROLS: usize = 48;
/// The cost of bending and of shearing, against pairs of weight one that miss by a pixel.
pub const BENDING: f32 = 1.5;
pub const SHEARING: f32 = 1.5;
/// A pair that the spline misses by this much counts half in its second fit.
pub const OUTLIER_PX: f32 = 4.0;
/// The pairs' own turns count as much as points this far from their middle.
pub const TURN_PRIOR_PX: f32 = 10.0;

/// The overlap reaches as far as cells whose weights on both sides multiply to this.
pub const OVERLAP_WEIGHT: f32 = 0.2;
/// Each round moves the latent's ridges onto the print's, judged over this many cells.
pub const SNAPPING_CELLS: [f32; 3] = [2.0, 1.5, 1.2];
/// How hard ridges that correlate fully pull on the spline, where a perfect patch has weight one.
pub const SNAPPING_WEIGHT: f32 = 2.0;

/// The histogram of distances between cells has a knot every few differing bits.
pub const DISTANCE_KNOTS: usize = 7;
pub const FIRST_KNOT_BITS: f32 = 8.0;
pub const KNOT_BITS: f32 = 4.0;
/// Logistic regressions on pieces of training prints, as `docs/latents.md` describes.
pub const DENSE_BIAS: f32 = 0.0;
pub const DENSE_CELL_WEIGHTS: [f32; DISTANCE_KNOTS] = [0.16, 0.16, 0.14, 0.02, -0.13, -0.13, -0.05];
pub const FULL_BIAS: f32 = 0.2;
pub const FULL_CELL_WEIGHTS: [f32; DISTANCE_KNOTS] = [0.2, 0.2, 0.08, -0.08, -0.09, -0.09, -0.09];
pub const FULL_RIDGE_WEIGHTS: [f32; 3] = [0.04, -0.03, 0.05];

/// A search re-ranks this many images for each latent.
pub const SHORTLIST: usize = 20;
/// From this score on, two prints register.
pub const REGISTERED_SCORE: f32 = 15.0;
