use glam::Vec2;

use crate::Dice;

/// Where the outline ends. This defines the middle of the pad: 28 ridges below the tip.
pub const TIP_Y_PX: f32 = -168.0;

/// A finger's outline, in *finger coordinates*: skin coordinates as a camera sees them from the
/// front, so the two agree in the middle of the pad and part towards the edges.
#[derive(Clone, Copy)]
pub struct Shape {
    pub half_width_px: f32,
    /// Where the distal phalanx ends.
    pub joint_y_px: f32,
    pub(super) cap_length_px: f32,
    /// From 0 for an elliptic tip to 1 for a square one.
    pub(super) squareness: f32,
    taper: f32,
    pinch: f32,
    bend: f32,
}

impl Shape {
    pub fn of(anatomy_seed: u64) -> Self {
        let dice = &mut Dice::branch(anatomy_seed, 0);
        let half_width_px = dice.between(95.0, 135.0);
        Self {
            half_width_px,
            joint_y_px: TIP_Y_PX + half_width_px * dice.between(2.4, 3.5),
            cap_length_px: half_width_px * dice.between(0.95, 1.7),
            squareness: dice.between(-0.1, 0.45),
            taper: dice.between(0.0, 0.16),
            pinch: dice.between(0.0, 0.06),
            bend: dice.normal(1.2e-4),
        }
    }

    /// A flat-topped slab, for the palm.
    pub(super) fn slab(half_width_px: f32) -> Self {
        let cap_length_px = 0.4 * half_width_px;
        Self {
            half_width_px,
            joint_y_px: 1e4,
            cap_length_px,
            squareness: 0.7,
            taper: 0.0,
            pinch: 0.0,
            bend: 0.0,
        }
    }

    pub(super) fn cap_y_px(&self) -> f32 {
        TIP_Y_PX + self.cap_length_px
    }

    /// Signed distance to the nearest joint's crease.
    #[inline]
    pub(super) fn past_joint_px(&self, y: f32) -> f32 {
        let (past, phalanx) = (y - self.joint_y_px, 0.85 * (self.joint_y_px - TIP_Y_PX));
        past - phalanx * ((past / phalanx + 0.5) as i32).clamp(0, 2) as f32
    }

    /// The way from the finger's axis to `point`, with the outline at length one, and that length.
    #[inline]
    pub(super) fn outward(&self, point: Vec2) -> (Vec2, f32) {
        let near_joint = 1.0 / (1.0 + (self.past_joint_px(point.y) / 45.0).powi(2));
        let growth = self.taper * point.y / (200.0 + 0.5 * point.y.abs()) - self.pinch * near_joint;
        let axis = self.bend * point.y.clamp(0.0, 300.0) * point.y;
        let across = (point.x - axis) / (self.half_width_px * (1.0 + growth));
        let outward = Vec2::new(across, (point.y - self.cap_y_px()).min(0.0) / self.cap_length_px);
        let squared = outward * outward;
        let corner = self.squareness * squared.min(Vec2::ONE).element_product();
        (outward, (squared.element_sum() - corner).sqrt())
    }
}
