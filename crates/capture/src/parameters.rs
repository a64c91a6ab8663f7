//! Every tuning constant of capture.

/// Narrower fingertips are not worth an extraction. The quality gate judges the wider ones.
pub const MIN_FINGER_WIDTH_PX: f32 = 120.0;
/// Narrower fingertips are a passer-by's: they neither wake a kiosk nor hold up the next capture.
pub const MIN_PRESENT_WIDTH_PX: f32 = 60.0;
/// A frame whose longer side is below this cannot hold a finger with its ridges.
pub const MIN_FRAME_PX: f32 = 480.0;
/// Four fingers with their ridges need about this much along the frame's longer side.
pub const MIN_HAND_FRAME_PX: f32 = 1200.0;
/// Below this mean grey level, from 0 to 1, an empty frame is blamed on the light.
pub const DARK_BRIGHTNESS: f32 = 0.1;
/// A steady fingertip stays within this many of its widths of where it came to rest.
pub const STEADY_RADIUS_WIDTHS: f32 = 0.15;
pub const STEADY_MS: f64 = 120.0;
/// A refusal is shown for this long, so that it can be read.
pub const REFUSAL_SHOWN_MS: f64 = 1500.0;
/// A steady finger that stays blurred for this many frames is inside the lens's nearest focus.
pub const OUT_OF_FOCUS_FRAMES: u32 = 3;
/// After this many blurred frames of a steady finger, a time-out is blamed on the camera.
pub const CANNOT_FOCUS_FRAMES: u32 = 10;
/// Makes up for the distance that a lens without close focus needs.
pub const OUT_OF_FOCUS_ZOOM: f64 = 2.0;
pub const CAPTURE_TIMEOUT_MS: f64 = 30_000.0;

pub const BURST_FRAMES: usize = 3;
/// No frame is started later than this after the first good one.
pub const BURST_MS: f64 = 500.0;
/// A frame of this quality, out of 100, ends the burst at once.
pub const AMPLE_QUALITY: u8 = 70;

/// The longer side of the frames used for guidance: twice the segmenter's input.
pub const GUIDANCE_PX: f64 = 512.0;
pub const MAX_FILE_BYTES: f64 = 100e6;
/// Larger pictures are scaled down to this, the largest canvas that Safari on iOS allows.
pub const WORKING_PIXELS: f64 = 4096.0 * 4096.0;

/// A worker that is silent for this long has died: one killed for its memory fires no event.
pub const WORKER_PATIENCE_MS: u32 = 120_000;
/// A GPU that takes longer than this to load or run a network is given up.
pub const GPU_PATIENCE_MS: u32 = 4_000;
/// A forced GPU may be a software adapter, which is a hundred times slower than the CPU path.
pub const FORCED_GPU_PATIENCE_MS: u32 = 600_000;
