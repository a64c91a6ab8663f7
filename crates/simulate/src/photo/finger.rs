use glam::{Affine2, Vec2, Vec4Swizzles};
use hoverprint_raster::ramp;

use super::Shape;
use crate::{Dice, Master, Noise};

/// A finger in a picture. A camera's picture is a mirror image of the skin, so for a real frame
/// `finger_from_image` has a negative determinant.
#[derive(Clone)]
pub struct PlacedFinger<'a> {
    pub master: &'a Master,
    pub shape: Shape,
    pub finger_from_image: Affine2,
    /// How strongly the skin curves away at the edges: 0 is flat and 1 a round cylinder.
    pub roundness: f32,
    /// The piece of skin that faces the camera, which roll and pitch move.
    pub facing: Vec2,
    /// A palm has skin but no print.
    pub is_palm: bool,
    perspective: Vec2,
    stretch: Noise,
    stretch_px: f32,
}

/// What one pixel shows of a finger.
#[derive(Clone, Copy)]
pub struct Hit {
    /// In finger coordinates.
    pub point: Vec2,
    pub skin: Vec2,
    /// The skin that a rigid finger seen from afar would show here.
    pub unrolled: Vec2,
    /// 0 on the finger's axis, 1 on its outline.
    pub radius: f32,
    pub(super) outward: Vec2,
    /// The share of the pixel that the finger covers.
    pub(super) cover: f32,
}

impl<'a> PlacedFinger<'a> {
    pub fn new(
        master: &'a Master,
        finger_from_image: Affine2,
        severity: f32,
        dice: &mut Dice,
    ) -> Self {
        Self {
            master,
            shape: Shape::of(master.anatomy_seed),
            finger_from_image,
            roundness: dice.between(0.55, 0.95),
            facing: dice.normal_2d(5.0 + 17.0 * severity),
            is_palm: false,
            perspective: dice.normal_2d(2.5e-4 * severity),
            stretch: Noise::new(dice, 150.0),
            stretch_px: dice.between(0.3, 1.0 + 2.0 * severity),
        }
    }

    /// Skin pixels for each pixel of the image.
    pub fn coarseness(&self) -> f32 {
        self.finger_from_image.matrix2.determinant().abs().sqrt()
    }

    #[inline]
    pub(super) fn radius_at(&self, pixel: Vec2, offset: Vec2) -> f32 {
        self.shape.outward(self.finger_from_image.transform_point2(pixel) + offset).1
    }

    #[inline]
    pub fn hit(&self, pixel: Vec2) -> Option<Hit> {
        let point = self.finger_from_image.transform_point2(pixel);
        if point.x.abs() > 2.0 * self.shape.half_width_px {
            return None;
        }
        let (outward, radius) = self.shape.outward(point);
        if radius >= 1.0 {
            return None;
        }
        // The series of asin(r) / r, less one: arc length against its projection.
        let squared = radius * radius;
        let excess = self.roundness * squared * (0.167 + squared * (0.075 + 0.2 * squared.powi(3)));
        let unrolled =
            point + excess * Vec2::new(point.x, (point.y - self.shape.cap_y_px()).min(0.0));
        let leaning = unrolled * (1.0 + self.perspective.dot(point).clamp(-0.2, 0.2));
        let skin = leaning + self.facing + self.stretch.at(point).xy() * self.stretch_px;
        let cover = ramp((1.0 - radius) * self.shape.half_width_px, 0.0, 1.5 * self.coarseness());
        Some(Hit { point, skin, unrolled, radius, outward, cover })
    }
}
