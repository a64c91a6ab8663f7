//! How well a finger will match, and why it will not.

use hoverprint_raster::{Plane, ramp};
use hoverprint_template::{CELL_PX, Kind};

use crate::align::Pose;
use crate::parameters::*;
use crate::unwarp::Canvas;
use crate::{ExtractError, Flaw, cell_centre};

/// From 0 to 100: the area whose descriptors the network expects to find their mates.
pub(crate) fn quality(reliability: &Plane, pose: &Pose) -> u8 {
    if pose.scale < ALIASING_SCALE {
        return 0;
    }
    let [none, full] = QUALITY_RELIABILITY;
    let area: f32 = reliability.values.iter().map(|&trust| trust * ramp(trust, none, full)).sum();
    (100.0 * area / FULL_QUALITY_CELLS).min(100.0) as u8
}

/// The likeliest cause of a low quality.
pub(crate) fn diagnose(pose: &Pose, canvas: &Canvas) -> ExtractError {
    if pose.kind == Kind::Contact {
        return ExtractError::NoPrint;
    }
    let on_finger = canvas.mask.pixels().filter(|(_, mask)| *mask > 0.5);
    let levels: Vec<f32> =
        on_finger.map(|(cell, _)| canvas.levels.sample(cell_centre(cell, CELL_PX))).collect();
    let count = levels.len() as f32;
    if levels.is_empty() {
        ExtractError::NoFinger
    } else if canvas.in_frame < CUT_OFF_SHARE {
        Flaw::CutOff.into()
    } else if levels.iter().sum::<f32>() < DARK_LEVEL * count {
        Flaw::Dark.into()
    } else if pose.scale < TOO_FAR_SCALE {
        Flaw::TooFar.into()
    } else if levels.iter().filter(|&&level| level > GLARE_LEVEL).count() as f32
        > GLARE_SHARE * count
    {
        Flaw::Glare.into()
    } else {
        Flaw::Blurred.into()
    }
}
