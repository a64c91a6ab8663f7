//! Every tuning constant of extraction. Sizes are width and height.

/// The segmenter sees the whole picture at this size. A finger whose ridges a 12 MP photo
/// resolves is still 8 px wide.
pub const THUMBNAIL_PX: usize = 192;
pub const SEGMENT_STRIDE_PX: usize = 4;
/// The aligner's view: a little more than the canvas, so that it can correct a poor first guess.
pub const CROP_PX: [usize; 2] = [192, 256];
/// Crop pixels for each canvas pixel. Ridges are 4.5 px apart, which leaves room above Nyquist.
pub const CROP_ZOOM: f32 = 0.75;
pub const ALIGN_STRIDE_PX: usize = 8;
/// 37 by 53 ridges: the whole pad of a finger.
pub const CANVAS_PX: [usize; 2] = [224, 320];
/// An average finger's width on the canvas. It gives the first guess of a photo's scale.
pub const FINGER_WIDTH_PX: f32 = 230.0;

/// A smaller picture cannot hold enough ridges.
pub const MIN_SIDE_PX: u32 = 64;
/// Twice the pixels of a 50 MP phone photo.
pub const MAX_PIXELS: u64 = 110_000_000;
pub const PPI_RANGE: std::ops::RangeInclusive<f32> = 200.0..=4000.0;
pub const DEFAULT_PPI: f32 = 500.0;

/// A fingertip's votes must cover this share of the square of its width; a whole one covers 1.4.
pub const MIN_FINGERTIP_COVER: f32 = 0.25;
/// A hand, with the thumb.
pub const MAX_FINGERTIPS: usize = 5;

/// The aligner looks again when it changed the scale's logarithm or the angle by more than these.
pub const SETTLED_LOG_SCALE: f32 = 0.12;
pub const SETTLED_ANGLE_RAD: f32 = 0.2;
pub const MAX_ALIGN_ROUNDS: usize = 3;

pub const CLAHE_TILE_PX: usize = 32;
/// No grey level's count may exceed the mean by more than this factor.
pub const CLAHE_CLIP: f32 = 4.0;

/// With the minutiae, these keep a finger under 6 KB.
pub const MAX_CELLS: usize = 620;
pub const MAX_MINUTIAE: usize = 96;
/// Cells that the describer trusts less are dropped.
pub const MIN_CELL_RELIABILITY: f32 = 0.08;
pub const MIN_MINUTIA_PROBABILITY: f32 = 0.25;
/// Two detections closer than this are one minutia.
pub const MINUTIA_SPACING_PX: f32 = 5.0;

/// The summed reliability of a finger's cells that counts as quality 100.
pub const FULL_QUALITY_CELLS: f32 = 700.0;
/// A cell starts to count at the first and counts fully from the second, so that a faint trust in
/// a whole canvas of noise does not add up.
pub const QUALITY_RELIABILITY: [f32; 2] = [0.2, 0.4];
/// Picture pixels for each canvas pixel, below which ridges are under 2 px apart, and what looks
/// like them is moiré.
pub const ALIASING_SCALE: f32 = 0.33;
/// Fingers below this quality are refused: most such training fingers miss their mates.
pub const MIN_QUALITY: u8 = 12;
/// Picture pixels for each canvas pixel, below which ridges are under 4.5 px apart.
pub const TOO_FAR_SCALE: f32 = 0.75;
/// A finger with a lower mean grey level is dark.
pub const DARK_LEVEL: f32 = 45.0;
/// A finger has glare when this share of it is above the grey level.
pub const GLARE_SHARE: f32 = 0.2;
pub const GLARE_LEVEL: f32 = 235.0;
/// A finger is cut off when less of the canvas than this lies in the picture.
pub const CUT_OFF_SHARE: f32 = 0.6;
