use glam::{Vec2, Vec4};
use hoverprint_raster::ramp;

use crate::parameters::constellation::OUTLINE_EDGE_PX;

/// The octagon around a finger's minutiae, which is all that tells where its print was clear.
pub(super) struct Outline {
    low: Vec4,
    high: Vec4,
}

fn along_four_axes(point: Vec2) -> Vec4 {
    let diagonal = Vec2::splat(std::f32::consts::FRAC_1_SQRT_2).rotate(point);
    Vec4::new(point.x, point.y, diagonal.x, diagonal.y)
}

impl Outline {
    pub fn around(places: impl Iterator<Item = Vec2>) -> Self {
        let (low, high) = places
            .map(along_four_axes)
            .fold((Vec4::MAX, Vec4::MIN), |(low, high), place| (low.min(place), high.max(place)));
        Self { low, high }
    }

    /// From 0 outside to 1 well inside.
    pub fn covers(&self, place: Vec2) -> f32 {
        let place = along_four_axes(place);
        let depth_px = (place - self.low).min(self.high - place).min_element();
        ramp(depth_px, -OUTLINE_EDGE_PX, OUTLINE_EDGE_PX)
    }
}
