//! Folds, wrinkles and cuts: the grooves that cross ridges.

use std::f32::consts::FRAC_PI_2;

use glam::Vec2;
use hoverprint_raster::{Plane, ramp};

use crate::Dice;
use crate::master::{HEIGHT_PX, ORIGIN, WIDTH_PX};

/// The mean and deviation of y for a pad's wrinkles.
const PAD: [f32; 2] = [35.0, 75.0];
/// Creases go on below the master, over the middle phalanx.
const BELOW_MASTER_PX: usize = 200;

pub struct Creases(Plane<u8>);

impl Creases {
    /// A finger's lasting creases, some of which a capture misses, and passing ones of its own.
    pub fn new(anatomy_seed: u64, joint_y_px: f32, severity: f32, dice: &mut Dice) -> Self {
        let mut creases = Self(Plane::filled(WIDTH_PX, HEIGHT_PX + BELOW_MASTER_PX, 0));
        let mut anatomy = Dice::branch(anatomy_seed, 1);
        for _ in 0..anatomy.sometimes(0.6, 14.0) as usize {
            let depth = dice.sometimes(0.7, 1.6).min(1.0);
            creases.wrinkle(&mut anatomy, PAD, 110.0, 1.5, depth);
        }
        for _ in 0..1 + anatomy.below(5) {
            let middle = Vec2::new(anatomy.normal(20.0), joint_y_px + anatomy.normal(14.0));
            let (angle, radius) = (anatomy.normal(0.07), anatomy.between(1.2, 3.2));
            creases.carve(middle, angle, 260.0, radius, dice.between(0.6, 1.0), &mut anatomy);
        }
        let mut passing = Dice::new(dice.seed());
        for _ in 0..dice.sometimes(0.6, 16.0 * severity) as usize {
            creases.wrinkle(&mut passing, PAD, 120.0, 1.6, dice.between(0.4, 1.0));
        }
        for _ in 0..dice.sometimes(0.35, 130.0 * severity) as usize {
            creases.wrinkle(&mut passing, PAD, 55.0, 1.0, dice.between(0.3, 0.9));
        }
        // Skin wrinkles most where it bends: just above the joint, and all over the next phalanx.
        for _ in 0..dice.sometimes(0.45, 45.0 * severity) as usize {
            creases.wrinkle(
                &mut passing,
                [joint_y_px - 55.0, 35.0],
                70.0,
                1.2,
                dice.between(0.4, 1.0),
            );
        }
        for _ in 0..dice.between(5.0, 70.0) as usize {
            creases.wrinkle(
                &mut passing,
                [joint_y_px + 95.0, 45.0],
                80.0,
                1.3,
                dice.between(0.4, 1.0),
            );
        }
        creases
    }

    /// From 0 on whole skin to 1 at the bottom of a crease.
    #[inline]
    pub fn depth_at(&self, skin: Vec2) -> f32 {
        self.0.sample(skin + ORIGIN) * (1.0 / 255.0)
    }

    /// Wrinkles mostly run across or along the finger.
    fn wrinkle(
        &mut self,
        dice: &mut Dice,
        [y, spread]: [f32; 2],
        length_px: f32,
        radius_px: f32,
        depth: f32,
    ) {
        let middle = Vec2::new(dice.normal(55.0), y + dice.normal(spread));
        let angle = *dice.pick(&[0.0, FRAC_PI_2]) + dice.normal(0.25) + dice.sometimes(0.15, 3.0);
        let (length, radius) = (dice.between(0.3, 1.4), dice.between(0.7, 1.4));
        self.carve(middle, angle, length * length_px, radius * radius_px, depth, dice);
    }

    fn carve(
        &mut self,
        middle: Vec2,
        angle: f32,
        length: f32,
        radius: f32,
        depth: f32,
        dice: &mut Dice,
    ) {
        let (along, curvature) = (Vec2::from_angle(angle), dice.normal(0.3) / length);
        let reach = radius as i32 + 1;
        for step in 0..length as usize {
            let distance = step as f32 - length / 2.0;
            let point = ORIGIN
                + middle
                + along.rotate(Vec2::new(distance, curvature * distance * distance));
            let taper = ramp(distance.abs() / length, 0.5, 0.3) * depth * 255.0;
            for (x, y) in (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| (x, y))) {
                let pixel = point.round() + Vec2::new(x as f32, y as f32);
                if self.0.contains(pixel) {
                    let level = taper * ramp(pixel.distance(point), radius + 0.7, radius - 0.9);
                    let value = &mut self.0[(pixel.x as usize, pixel.y as usize)];
                    *value = (*value).max(level as u8);
                }
            }
        }
    }
}
