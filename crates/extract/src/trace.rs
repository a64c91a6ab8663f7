//! The one hook through which callers time the stages and see their results.

use glam::{Vec2, Vec3};
use hoverprint_raster::Plane;
use hoverprint_template::{CELL_PX, Minutia};
use image::{Rgb, RgbImage};

use crate::cell_at;
use crate::parameters::SEGMENT_STRIDE_PX;
use crate::segment::{self, Segmentation};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Segment,
    Align,
    /// Resampling and enhancement.
    Unwarp,
    Describe,
    Embed,
}

impl Stage {
    pub const ALL: [Self; 5] =
        [Self::Segment, Self::Align, Self::Unwarp, Self::Describe, Self::Embed];

    pub fn name(self) -> &'static str {
        ["segment", "align", "unwarp", "describe", "embed"][self as usize]
    }
}

pub trait Trace {
    /// Every stage after segmentation runs once for each finger.
    fn stage_done(&mut self, _stage: Stage) {}

    fn wants_pictures(&self) -> bool {
        false
    }

    /// Names are `segmented`, then `finger-1-crop`, `-unwarped`, `-enhanced` and `-features`.
    fn picture(&mut self, _name: &str, _picture: RgbImage) {}
}

impl Trace for () {}

const MARK: Vec3 = Vec3::new(255.0, 30.0, 60.0);
const TINT: Vec3 = Vec3::new(0.0, 200.0, 170.0);

pub(crate) fn show(
    trace: &mut impl Trace,
    name: std::fmt::Arguments,
    draw: impl FnOnce() -> Plane<Vec3>,
) {
    if trace.wants_pictures() {
        let drawing = draw();
        let pixel = |x, y| Rgb(drawing[(x as usize, y as usize)].as_u8vec3().to_array());
        trace.picture(
            &name.to_string(),
            RgbImage::from_fn(drawing.width as u32, drawing.height as u32, pixel),
        );
    }
}

/// The thumbnail with the phalanges tinted, and a line from each pad's middle to its tip.
pub(crate) fn draw_segmentation(segmentation: &Segmentation, picture_size: Vec2) -> Plane<Vec3> {
    let Segmentation { thumbnail, phalanx, fingertips, .. } = segmentation;
    let margin = segment::margin(thumbnail);
    let mut drawing =
        tinted(thumbnail, |pixel| phalanx.sample(cell_at(pixel + margin, SEGMENT_STRIDE_PX)));
    let scale = thumbnail.size().x / picture_size.x;
    for tip in fingertips {
        draw_pointer(&mut drawing, tip.centre * scale, tip.direction * tip.width_px * scale * 0.73);
    }
    drawing
}

pub(crate) fn draw_enhanced(enhanced: &Plane) -> Plane<Vec3> {
    enhanced.map(|value| Vec3::splat(140.0 + 70.0 * value))
}

/// The enhanced print, tinted where its cells are reliable, with its minutiae.
pub(crate) fn draw_features(
    enhanced: &Plane,
    reliability: &Plane,
    minutiae: &[Minutia],
) -> Plane<Vec3> {
    let mut drawing =
        tinted(&draw_enhanced(enhanced), |pixel| reliability.sample(cell_at(pixel, CELL_PX)));
    for minutia in minutiae {
        let point = Vec2::new(minutia.x_px.into(), minutia.y_px.into());
        draw_pointer(&mut drawing, point, Vec2::from_angle(minutia.direction_rad()) * 9.0);
    }
    drawing
}

fn tinted(picture: &Plane<Vec3>, strength_at: impl Fn(Vec2) -> f32) -> Plane<Vec3> {
    let strength = Plane::from_fn(picture.width, picture.height, strength_at);
    picture.zip(&strength, |colour, strength| colour.lerp(TINT, 0.35 * strength))
}

/// A small ring with a tail.
fn draw_pointer(drawing: &mut Plane<Vec3>, centre: Vec2, tail: Vec2) {
    let ring = (0..16).map(|step| Vec2::from_angle(step as f32 * 0.4) * 2.3);
    let line = (0..tail.length() as usize).map(|step| tail.normalize() * step as f32);
    for point in ring.chain(line).map(|offset| (centre + offset).round()) {
        if drawing.contains(point) {
            drawing[(point.x as usize, point.y as usize)] = MARK;
        }
    }
}
