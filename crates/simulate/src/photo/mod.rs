//! Fingers before a camera.

mod backdrop;
mod camera;
mod finger;
mod hand;
mod shading;
mod shape;

use glam::{Vec2, Vec3};
use hoverprint_raster::{Plane, ramp};

pub use backdrop::backdrop;
pub use camera::Camera;
pub use finger::{Hit, PlacedFinger};
pub use hand::{add_palm, four_fingers};
pub use shape::{Shape, TIP_Y_PX};

use crate::Dice;
use shading::{Lighting, Skin};

/// Fingers, from the furthest to the nearest.
pub struct Scene<'a> {
    pub fingers: Vec<PlacedFinger<'a>>,
    /// From 0 for the lightest skin to 1 for the darkest.
    pub skin_tone: f32,
    pub severity: f32,
}

impl Scene<'_> {
    /// The finger that a pixel shows, and where on it.
    pub fn hit(&self, pixel: Vec2) -> Option<(usize, Hit)> {
        let mut nearest_first = self.fingers.iter().enumerate().rev();
        nearest_first.find_map(|(index, finger)| Some((index, finger.hit(pixel)?)))
    }

    /// Paints the fingers over `backdrop`, as a flawless camera would see them.
    pub fn paint(&self, mut backdrop: Plane<Vec3>, dice: &mut Dice) -> Plane<Vec3> {
        let lighting = Lighting::random(self.skin_tone, self.severity, dice);
        let skins: Vec<Skin> =
            self.fingers.iter().map(|finger| Skin::new(finger, self.severity, dice)).collect();
        let (shadow, shadow_offset) = (dice.sometimes(0.4, 1.3).min(0.9), dice.normal_2d(25.0));
        let shadow_edge = 1.0 - dice.log_between(0.03, 0.4);
        for (y, row) in backdrop.values.chunks_exact_mut(backdrop.width).enumerate() {
            for (x, colour) in row.iter_mut().enumerate() {
                let pixel = Vec2::new(x as f32, y as f32);
                let hit = self.hit(pixel);
                if shadow > 0.0 && hit.is_none_or(|(_, hit)| hit.cover < 1.0) {
                    let radii =
                        self.fingers.iter().map(|finger| finger.radius_at(pixel, shadow_offset));
                    *colour *= 1.0 - shadow * ramp(radii.fold(2.0, f32::min), 1.1, shadow_edge);
                }
                if let Some((index, hit)) = hit {
                    let behind = if self.fingers[..index]
                        .iter()
                        .any(|other| hit.cover < 1.0 && other.hit(pixel).is_some())
                    {
                        None
                    } else {
                        Some(*colour)
                    };
                    let skin = lighting.shade(&self.fingers[index], &skins[index], &hit);
                    *colour = behind.map_or(skin, |behind| behind.lerp(skin, hit.cover));
                }
            }
        }
        backdrop
    }
}

pub fn luma(picture: &Plane<Vec3>) -> Plane {
    picture.map(|colour| colour.dot(Vec3::new(0.299, 0.587, 0.114)))
}

pub fn channels(picture: &Plane<Vec3>) -> [Plane; 3] {
    [0, 1, 2].map(|channel| picture.map(|colour| colour[channel]))
}
