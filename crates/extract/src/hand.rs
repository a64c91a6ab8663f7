use glam::Vec2;
use hoverprint_template::FingerPosition::{self, *};

use crate::Fingertip;

/// Sorts fingertips across the hand and, when four stand side by side, names them: the little
/// finger ends behind the index and is thinner, and the ring finger ends behind the middle one.
pub(crate) fn name_fingers(mut tips: Vec<Fingertip>) -> Vec<(Fingertip, FingerPosition)> {
    let up = tips.iter().map(|tip| tip.direction).sum::<Vec2>().normalize_or(Vec2::NEG_Y);
    tips.sort_by(|a, b| up.perp_dot(a.centre).total_cmp(&up.perp_dot(b.centre)));
    let positions = match tips.as_slice() {
        [leftmost, left, right, rightmost] => {
            let ahead = (leftmost.centre + left.centre - right.centre - rightmost.centre).dot(up);
            let lead = (ahead + 2.0 * (leftmost.width_px - rightmost.width_px)) / left.width_px;
            // A palm that faces the camera, fingers up, has a left hand's index on the left.
            match lead {
                0.3.. => vec![LeftIndex, LeftMiddle, LeftRing, LeftLittle],
                ..-0.3 => vec![RightLittle, RightRing, RightMiddle, RightIndex],
                _ => Vec::new(),
            }
        }
        _ => Vec::new(),
    };
    tips.into_iter().zip(positions.into_iter().chain(std::iter::repeat(Unknown))).collect()
}
