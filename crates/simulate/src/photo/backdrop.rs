use glam::{Affine2, Vec2, Vec3, Vec4Swizzles};
use hoverprint_raster::{Plane, ramp};

use crate::{Dice, Noise};

/// A wall or a cluttered room, at times the colour of skin.
pub fn backdrop(width: usize, height: usize, dice: &mut Dice) -> Plane<Vec3> {
    let size = Vec2::new(width as f32, height as f32);
    let base = surface_colour(dice);
    let object = |dice: &mut Dice| {
        let half_sides = Vec2::new(dice.log_between(0.01, 0.8), dice.log_between(0.05, 0.8));
        let image_from_box = Affine2::from_scale_angle_translation(
            half_sides * size.x,
            dice.angle(),
            dice.within(size),
        );
        (image_from_box.inverse(), surface_colour(dice), dice.log_between(0.02, 0.6))
    };
    let objects: Vec<_> = (0..dice.sometimes(0.6, 7.0) as usize).map(|_| object(dice)).collect();
    let grain_px = size.x * dice.log_between(0.008, 0.15);
    let (light, grain) = (Noise::new(dice, size.x * 0.7), Noise::new(dice, grain_px));
    let (unevenness, roughness) = (dice.between(0.0, 0.2), dice.sometimes(0.5, 0.15));
    Plane::from_fn(width, height, |pixel| {
        let colour = objects.iter().fold(base, |behind, (box_from_image, colour, softness)| {
            let reach = box_from_image.transform_point2(pixel).abs().max_element();
            behind.lerp(*colour, ramp(reach, 1.0, 1.0 - softness))
        });
        let grain = grain.at(pixel) * roughness;
        colour * (1.0 + unevenness * light.at(pixel).x + grain.w + 0.3 * grain.xyz())
    })
}

fn surface_colour(dice: &mut Dice) -> Vec3 {
    let tint = Vec3::new(dice.normal(1.0), dice.normal(1.0), dice.normal(1.0));
    match dice.below(10) {
        0 | 1 => dice.between(0.0, 45.0) * (1.0 + 0.15 * tint),
        2..=6 => dice.between(60.0, 250.0) * (1.0 + 0.04 * tint),
        7 | 8 => dice.between(50.0, 190.0) * (1.0 + 0.27 * tint),
        _ => dice.between(0.4, 1.0) * Vec3::new(225.0, 175.0, 130.0) * (1.0 + 0.06 * tint),
    }
}
