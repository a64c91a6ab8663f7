//! The spatial transformer: from a rough pose to the scale, pose and spline that turn a finger
//! into a flat, upright print at the standard ridge period.

use glam::{Affine2, Vec2};
use hoverprint_raster::Plane;
use hoverprint_template::{Kind, NOMINAL_CANVAS_PPI};

use crate::enhance::{enhance, unenhanced};
use crate::parameters::*;
use crate::spline::{CONTROL_POINTS, Spline};
use crate::{
    ExtractError, Fingertip, Inference, Maps, Network, Picture, cell_at, cell_centre, unwarp,
};

const MASK: usize = 0;
/// Every cell votes; these two channels are the logits of its say in scale and in all else.
const SCALE_ATTENTION: usize = 1;
const POSE_ATTENTION: usize = 2;
const LOG_SCALE: usize = 3;
const ROTATION: usize = 4;
/// From the cell to the middle of the pad.
const OFFSET: usize = 6;
const SPLINE: usize = 8;
pub(crate) const CHANNELS: usize = SPLINE + 2 * CONTROL_POINTS;
/// The network's units, which keep its outputs near one.
pub const LOG_SCALE_UNIT: f32 = 0.25;
pub const OFFSET_UNIT_PX: f32 = 64.0;
pub const SPLINE_UNIT_PX: f32 = 16.0;

/// Where a finger is. *Upright coordinates* are canvas pixels from the middle of the pad.
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    pub centre: Vec2,
    pub angle_rad: f32,
    /// Picture pixels for each canvas pixel.
    pub scale: f32,
    pub kind: Kind,
}

impl Pose {
    pub fn of_fingertip(tip: &Fingertip) -> Self {
        let (angle_rad, scale) =
            (Vec2::NEG_Y.angle_to(tip.direction), tip.width_px / FINGER_WIDTH_PX);
        Self { centre: tip.centre, angle_rad, scale, kind: Kind::Photo }
    }

    /// Upright, around the part of a scan that has texture.
    pub fn of_print(picture: &Picture, ppi: f32) -> Self {
        let small = picture.thumbnail(THUMBNAIL_PX).map(|colour| colour.y);
        let detail = small.zip(&small.blurred(1.5), |level, mean| (level - mean).abs());
        let centre = detail.blurred(3.0).map(|detail| detail * detail).centroid();
        let centre = centre * picture.size() / small.size();
        Self { centre, angle_rad: 0.0, scale: ppi / NOMINAL_CANVAS_PPI, kind: Kind::Contact }
    }

    /// A photo is the mirror image of a print.
    fn handedness(&self) -> f32 {
        if self.kind == Kind::Photo { -1.0 } else { 1.0 }
    }

    pub fn picture_from_upright(&self) -> Affine2 {
        let scale = Vec2::new(self.handedness(), 1.0) * self.scale;
        Affine2::from_scale_angle_translation(scale, self.angle_rad, self.centre)
    }

    fn picture_from_crop(&self) -> Affine2 {
        let middle = (Vec2::new(CROP_PX[0] as f32, CROP_PX[1] as f32) - 1.0) / 2.0;
        self.picture_from_upright()
            * Affine2::from_scale(Vec2::splat(1.0 / CROP_ZOOM))
            * Affine2::from_translation(-middle)
    }
}

pub struct Alignment {
    pub pose: Pose,
    pub spline: Spline,
    /// What the network last saw.
    pub crop: Plane,
    mask: Plane,
    crop_from_picture: Affine2,
}

impl Alignment {
    /// How surely a point of the picture shows this finger's skin.
    pub fn mask_at(&self, point: Vec2) -> f32 {
        self.mask.sample(cell_at(self.crop_from_picture.transform_point2(point), ALIGN_STRIDE_PX))
    }
}

/// Corrects `pose`, and looks again from there while the correction is large.
pub async fn align(
    inference: &impl Inference,
    picture: &Picture,
    mut pose: Pose,
) -> Result<Alignment, ExtractError> {
    let mut round = 1;
    loop {
        let picture_from_crop = pose.picture_from_crop();
        let crop = unwarp::view(picture, picture_from_crop, CROP_PX);
        let maps =
            Maps::infer(inference, Network::Aligner, network_input(&crop, pose.kind)).await?;

        let say = softmax(&maps.0[POSE_ATTENTION]);
        let poll = |channel| {
            say.values
                .iter()
                .enumerate()
                .map(|(cell, say)| maps.vector(channel, cell) * *say)
                .sum::<Vec2>()
        };
        let scale_votes =
            softmax(&maps.0[SCALE_ATTENTION]).zip(&maps.0[LOG_SCALE], |say, vote| say * vote);
        let log_scale = (scale_votes.values.iter().sum::<f32>() * LOG_SCALE_UNIT).clamp(-0.7, 0.7);
        let turn_rad = poll(ROTATION).to_angle();
        let centre = cell_centre(say.centroid(), ALIGN_STRIDE_PX) + poll(OFFSET) * OFFSET_UNIT_PX;

        pose.centre = picture_from_crop.transform_point2(centre);
        pose.angle_rad += turn_rad * pose.handedness();
        pose.scale *= log_scale.exp();
        let settled = log_scale.abs() < SETTLED_LOG_SCALE && turn_rad.abs() < SETTLED_ANGLE_RAD;
        if settled || round == MAX_ALIGN_ROUNDS {
            let spline = match pose.kind {
                Kind::Photo => {
                    Spline(std::array::from_fn(|point| poll(SPLINE + 2 * point) * SPLINE_UNIT_PX))
                }
                Kind::Contact => Spline::default(),
            };
            let (mask, crop_from_picture) = (maps.probabilities(MASK), picture_from_crop.inverse());
            return Ok(Alignment { pose, spline, crop, mask, crop_from_picture });
        }
        round += 1;
    }
}

/// `[2, 256, 192]`: the enhanced crop for its ridges, and the plain one for the finger's outline.
pub fn network_input(crop: &Plane, kind: Kind) -> Vec<f32> {
    [enhance(crop, kind).values, unenhanced(crop).values].concat()
}

fn softmax(logits: &Plane) -> Plane {
    let highest = logits.values.iter().copied().fold(f32::MIN, f32::max);
    let weights = logits.map(|logit| (logit - highest).exp());
    let total: f32 = weights.values.iter().sum();
    weights.map(|weight| weight / total)
}
