//! Arranges fingers into a hand. *Hand coordinates* are the middle finger's.

use glam::{Affine2, Vec2};

use super::{PlacedFinger, Shape, TIP_Y_PX};
use crate::{Dice, Master};

/// Where fingers meet the palm.
const KNUCKLE_Y_PX: f32 = 880.0;

/// Index, middle, ring and little finger, towards positive x as in a right hand's scanned slap.
pub fn four_fingers<'a>(
    masters: [&'a Master; 4],
    hand_from_image: Affine2,
    severity: f32,
    dice: &mut Dice,
) -> Vec<PlacedFinger<'a>> {
    let setbacks_px =
        [dice.between(40.0, 240.0), 0.0, dice.between(0.0, 150.0), dice.between(220.0, 470.0)];
    let sizes = [1.0, 1.03, 0.97, 0.87];
    let half_width_px = dice.between(105.0, 125.0);
    let spacing = dice.between(1.85, 2.2);
    // Fingers held together lean on each other.
    let spread = dice.between(-0.04, 0.0) + dice.sometimes(0.3, 0.28);
    let place = |index: usize| {
        let slot = index as f32 - 1.0;
        let knuckle = Vec2::new(slot * half_width_px * spacing, KNUCKLE_Y_PX);
        let size =
            sizes[index] * half_width_px / Shape::of(masters[index].anatomy_seed).half_width_px;
        let hand_from_finger =
            Affine2::from_angle_translation(slot * spread + dice.normal(0.012), knuckle)
                * Affine2::from_translation(Vec2::Y * (setbacks_px[index] - KNUCKLE_Y_PX))
                * Affine2::from_scale(Vec2::splat(size));
        PlacedFinger::new(
            masters[index],
            hand_from_finger.inverse() * hand_from_image,
            severity,
            dice,
        )
    };
    (0..4).map(place).collect()
}

/// Covers the fingers' roots.
pub fn add_palm(fingers: &mut Vec<PlacedFinger<'_>>, hand_from_image: Affine2, dice: &mut Dice) {
    let mut palm = fingers[0].clone();
    let top = Vec2::new(dice.between(60.0, 170.0), KNUCKLE_Y_PX + dice.normal(40.0));
    palm.shape = Shape::slab(dice.between(540.0, 640.0));
    palm.finger_from_image = Affine2::from_translation(Vec2::Y * TIP_Y_PX - top) * hand_from_image;
    palm.is_palm = true;
    fingers.push(palm);
}
